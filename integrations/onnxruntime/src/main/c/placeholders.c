// Operators without kernels, which let onnxruntime load and type the nodes of Rondo's domain.
#include "shim.h"

#define MAX_PARAMETERS 16

typedef struct {
  CustomOp table;
  char name[64];
  jsize input_count, output_count;
  jint input_types[MAX_PARAMETERS], output_types[MAX_PARAMETERS];
} Placeholder;

OrtCustomOpDomain *domain;

static const Placeholder *of(const OrtCustomOp *op) { return (const Placeholder *)op; }
static const char *name_of(const OrtCustomOp *op) { return of(op)->name; }
static const char *provider_of(UNUSED const OrtCustomOp *op) { return PROVIDER_NAME; }
static size_t input_count(const OrtCustomOp *op) { return of(op)->input_count; }
static size_t output_count(const OrtCustomOp *op) { return of(op)->output_count; }
static unsigned input_type(const OrtCustomOp *op, size_t i) { return of(op)->input_types[i]; }
static unsigned output_type(const OrtCustomOp *op, size_t i) { return of(op)->output_types[i]; }
static int memory_type(UNUSED const OrtCustomOp *op, UNUSED size_t i) { return MEMORY_DEFAULT; }
static unsigned optional(UNUSED const OrtCustomOp *op, UNUSED size_t i) {
  return PARAMETER_OPTIONAL;
}
static int first_version(UNUSED const OrtCustomOp *op) { return 1; }
static int last_version(UNUSED const OrtCustomOp *op) { return INT32_MAX; }
static void destroy_kernel(UNUSED void *kernel) {}

static OrtStatus *no_kernel(UNUSED const OrtCustomOp *op, UNUSED const OrtApi *api,
                            UNUSED const OrtKernelInfo *info, UNUSED void **kernel) {
  return ort->CreateStatus(ERROR_IN_PROVIDER, "Rondo did not claim a node of its own domain");
}

OrtStatus *add_placeholder(JNIEnv *env, const char *name, jintArray inputs, jintArray outputs) {
  Placeholder made = {.input_count = (*env)->GetArrayLength(env, inputs),
                      .output_count = (*env)->GetArrayLength(env, outputs)};
  if (made.input_count > MAX_PARAMETERS || made.output_count > MAX_PARAMETERS ||
      strlen(name) >= sizeof made.name) {
    return ort->CreateStatus(ERROR_IN_PROVIDER, "an operator is too large for a placeholder");
  }
  strcpy(made.name, name);
  (*env)->GetIntArrayRegion(env, inputs, 0, made.input_count, made.input_types);
  (*env)->GetIntArrayRegion(env, outputs, 0, made.output_count, made.output_types);
  made.table.version = INTERFACE_VERSION;
  made.table.GetName = name_of;
  made.table.GetExecutionProviderType = provider_of;
  made.table.GetInputType = input_type;
  made.table.GetInputTypeCount = input_count;
  made.table.GetOutputType = output_type;
  made.table.GetOutputTypeCount = output_count;
  made.table.GetInputCharacteristic = optional;
  made.table.GetOutputCharacteristic = optional;
  made.table.GetInputMemoryType = memory_type;
  made.table.GetStartVersion = first_version;
  made.table.GetEndVersion = last_version;
  made.table.CreateKernelV2 = no_kernel;
  made.table.KernelDestroy = destroy_kernel;
  OrtCustomOp *op = malloc(sizeof made);
  return op ? ort->CustomOpDomain_Add(domain, memcpy(op, &made, sizeof made)) : out_of_memory();
}
