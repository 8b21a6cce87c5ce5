/* Calls from onnxruntime to Java: the plugin execution-provider interface. */
#include <pthread.h>

#include "shim.h"

#define LOCAL_REFERENCES 16
#define MAX_PARAMETERS 16

typedef struct {
  OrtEp api;
  jobject java; /* A SessionProvider. */
} Provider;

typedef struct {
  OrtNodeComputeInfo api;
  jobject java; /* A FusedNode. */
} FusedNode;

typedef struct {
  OrtCustomOp api;
  char name[64];
  jsize input_count, output_count;
  jint input_types[MAX_PARAMETERS], output_types[MAX_PARAMETERS];
} Placeholder;

const OrtApi *ort;
static JavaVM *vm;
static pthread_key_t attached;
static jclass provider_class;
static jmethodID create_method, claim_method, compile_method, compute_method, describe_method;
static OrtCustomOpDomain *domain; /* Lives, with its placeholders, as long as the process. */

/* Entering and leaving Java */

static void detach(UNUSED void *unused) { (*vm)->DetachCurrentThread(vm); }

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *loader, UNUSED void *reserved) {
  JNIEnv *env;
  jclass provider, node;
  bool found = (*loader)->GetEnv(loader, (void **)&env, JNI_VERSION_1_8) == JNI_OK &&
               (provider = (*env)->FindClass(env, "ai/rondo/internal/plugin/SessionProvider")) &&
               (node = (*env)->FindClass(env, "ai/rondo/internal/plugin/FusedNode")) &&
               (create_method = (*env)->GetMethodID(env, provider, "<init>", "(J)V")) &&
               (claim_method = (*env)->GetMethodID(env, provider, "claim", "(JJ)V")) &&
               (compile_method = (*env)->GetMethodID(env, provider, "compile",
                                                     "(JJ)Lai/rondo/internal/plugin/FusedNode;")) &&
               (describe_method = (*env)->GetStaticMethodID(env, provider, "describe",
                                                            "(Ljava/lang/Throwable;)[B")) &&
               (compute_method = (*env)->GetMethodID(env, node, "compute", "(J)V")) &&
               (provider_class = (*env)->NewGlobalRef(env, provider)) &&
               pthread_key_create(&attached, detach) == 0;
  vm = found ? loader : NULL;
  return found ? JNI_VERSION_1_8 : JNI_ERR;
}

/* Attaches one of onnxruntime's own threads as a daemon, until that thread ends. */
static JNIEnv *attach(void) {
  JNIEnv *env;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) == JNI_OK) return env;
  JavaVMAttachArgs thread = {JNI_VERSION_1_8, "rondo-onnxruntime", NULL};
  if ((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, &thread) != JNI_OK) return NULL;
  pthread_setspecific(attached, env);
  return env;
}

/* Opens a frame for local references, which nothing else would free on an attached thread. */
static JNIEnv *enter(void) {
  JNIEnv *env = attach();
  if (!env || (*env)->PushLocalFrame(env, LOCAL_REFERENCES) == JNI_OK) return env;
  (*env)->ExceptionClear(env);
  return NULL;
}

/* Closes the frame, and turns a pending exception into a status. */
static OrtStatus *leave(JNIEnv *env) {
  OrtStatus *status = NULL;
  jthrowable thrown = (*env)->ExceptionOccurred(env);
  if (thrown) {
    (*env)->ExceptionClear(env);
    jbyteArray text = (*env)->CallStaticObjectMethod(env, provider_class, describe_method, thrown);
    jbyte *message =
        (*env)->ExceptionCheck(env) ? NULL : (*env)->GetByteArrayElements(env, text, NULL);
    (*env)->ExceptionClear(env);
    status = message ? ort->CreateStatus(ORT_EP_FAIL, (const char *)message) : out_of_memory();
    if (message) (*env)->ReleaseByteArrayElements(env, text, message, JNI_ABORT);
  }
  (*env)->PopLocalFrame(env, NULL);
  return status;
}

/* Keeps the result of a call into Java beyond its frame, then leaves. */
static OrtStatus *leave_keeping(JNIEnv *env, jobject result, jobject *kept) {
  *kept = (*env)->ExceptionCheck(env) ? NULL : (*env)->NewGlobalRef(env, result);
  OrtStatus *status = leave(env);
  return status || *kept ? status : out_of_memory();
}

static void forget(jobject kept) {
  JNIEnv *env = kept ? attach() : NULL;
  if (env) (*env)->DeleteGlobalRef(env, kept);
}

/* A fused node */

static OrtStatus *create_state(OrtNodeComputeInfo *self, UNUSED OrtNodeComputeContext *context,
                               void **state) {
  *state = self;
  return NULL;
}

static void release_state(UNUSED OrtNodeComputeInfo *self, UNUSED void *state) {}

static OrtStatus *compute(OrtNodeComputeInfo *self, UNUSED void *state, OrtKernelContext *context) {
  JNIEnv *env = enter();
  if (!env) return out_of_memory();
  (*env)->CallVoidMethod(env, ((FusedNode *)self)->java, compute_method, HANDLE(context));
  return leave(env);
}

/* The provider of one session */

static const char *provider_name(UNUSED const OrtEp *self) { return PROVIDER_NAME; }

static OrtStatus *claim(OrtEp *self, const OrtGraph *graph, OrtEpGraphSupportInfo *support) {
  JNIEnv *env = enter();
  if (!env) return out_of_memory();
  (*env)->CallVoidMethod(env, ((Provider *)self)->java, claim_method, HANDLE(graph),
                         HANDLE(support));
  return leave(env);
}

static void release_nodes(UNUSED OrtEp *self, OrtNodeComputeInfo **nodes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (nodes[i]) forget(((FusedNode *)nodes[i])->java);
    free(nodes[i]);
    nodes[i] = NULL;
  }
}

static OrtStatus *compile_one(Provider *self, const OrtGraph *graph, const OrtNode *fused,
                              FusedNode *node) {
  JNIEnv *env = node ? enter() : NULL;
  if (!env) return out_of_memory();
  node->api = (OrtNodeComputeInfo){.ort_version_supported = ORT_API_VERSION,
                                   .CreateState = create_state,
                                   .Compute = compute,
                                   .ReleaseState = release_state};
  jobject java =
      (*env)->CallObjectMethod(env, self->java, compile_method, HANDLE(graph), HANDLE(fused));
  return leave_keeping(env, java, &node->java);
}

static OrtStatus *compile(OrtEp *self, const OrtGraph **graphs, const OrtNode **fused, size_t count,
                          OrtNodeComputeInfo **nodes, UNUSED OrtNode **context_nodes) {
  for (size_t i = 0; i < count; i++) {
    nodes[i] = calloc(1, sizeof(FusedNode));
    OrtStatus *status = compile_one((Provider *)self, graphs[i], fused[i], (FusedNode *)nodes[i]);
    if (status) {
      release_nodes(self, nodes, i + 1);
      return status;
    }
  }
  return NULL;
}

/* Placeholders, which let onnxruntime load and type the nodes of Rondo's domain */

static const Placeholder *as_placeholder(const OrtCustomOp *op) { return (const Placeholder *)op; }
static const char *op_name(const OrtCustomOp *op) { return as_placeholder(op)->name; }
static const char *op_provider(UNUSED const OrtCustomOp *op) { return PROVIDER_NAME; }
static size_t input_count(const OrtCustomOp *op) { return as_placeholder(op)->input_count; }
static size_t output_count(const OrtCustomOp *op) { return as_placeholder(op)->output_count; }
static OrtMemType memory_type(UNUSED const OrtCustomOp *op, UNUSED size_t i) {
  return OrtMemTypeDefault;
}
static int first_version(UNUSED const OrtCustomOp *op) { return 1; }
static int last_version(UNUSED const OrtCustomOp *op) { return INT32_MAX; }
static void destroy_kernel(UNUSED void *kernel) {}

static ONNXTensorElementDataType input_type(const OrtCustomOp *op, size_t i) {
  return as_placeholder(op)->input_types[i];
}

static ONNXTensorElementDataType output_type(const OrtCustomOp *op, size_t i) {
  return as_placeholder(op)->output_types[i];
}

static OrtCustomOpInputOutputCharacteristic optional(UNUSED const OrtCustomOp *op,
                                                     UNUSED size_t i) {
  return INPUT_OUTPUT_OPTIONAL;
}

static OrtStatus *no_kernel(UNUSED const OrtCustomOp *op, UNUSED const OrtApi *api,
                            UNUSED const OrtKernelInfo *info, UNUSED void **kernel) {
  return ort->CreateStatus(ORT_EP_FAIL, "Rondo did not claim a node of its own domain");
}

NATIVE(void, createDomain, jstring name) {
  const char *text = (*env)->GetStringUTFChars(env, name, NULL);
  if (!text) return;
  OrtStatus *status = ort->CreateCustomOpDomain(text, &domain);
  (*env)->ReleaseStringUTFChars(env, name, text);
  failed(env, status);
}

NATIVE(void, addPlaceholder, jstring name, jintArray inputs, jintArray outputs) {
  Placeholder made = {.api = {.version = ORT_API_VERSION,
                              .GetName = op_name,
                              .GetExecutionProviderType = op_provider,
                              .GetInputType = input_type,
                              .GetInputTypeCount = input_count,
                              .GetOutputType = output_type,
                              .GetOutputTypeCount = output_count,
                              .GetInputCharacteristic = optional,
                              .GetOutputCharacteristic = optional,
                              .GetInputMemoryType = memory_type,
                              .GetStartVersion = first_version,
                              .GetEndVersion = last_version,
                              .CreateKernelV2 = no_kernel,
                              .KernelDestroy = destroy_kernel},
                      .input_count = (*env)->GetArrayLength(env, inputs),
                      .output_count = (*env)->GetArrayLength(env, outputs)};
  if (made.input_count > MAX_PARAMETERS || made.output_count > MAX_PARAMETERS ||
      (size_t)(*env)->GetStringUTFLength(env, name) >= sizeof made.name) {
    failed(env,
           ort->CreateStatus(ORT_INVALID_ARGUMENT, "an operator is too large for a placeholder"));
    return;
  }
  (*env)->GetStringUTFRegion(env, name, 0, (*env)->GetStringLength(env, name), made.name);
  (*env)->GetIntArrayRegion(env, inputs, 0, made.input_count, made.input_types);
  (*env)->GetIntArrayRegion(env, outputs, 0, made.output_count, made.output_types);
  OrtCustomOp *op = malloc(sizeof made);
  failed(env,
         op ? ort->CustomOpDomain_Add(domain, memcpy(op, &made, sizeof made)) : out_of_memory());
}

/* The factory */

static const char *factory_name(UNUSED const OrtEpFactory *self) { return PROVIDER_NAME; }
static const char *factory_version(UNUSED const OrtEpFactory *self) { return RONDO_VERSION; }
static uint32_t vendor_id(UNUSED const OrtEpFactory *self) { return 0; }
static bool stream_aware(UNUSED const OrtEpFactory *self) { return false; }

static OrtStatus *find_devices(OrtEpFactory *self, const OrtHardwareDevice *const *hardware,
                               size_t count, OrtEpDevice **devices, size_t room, size_t *found) {
  *found = 0;
  for (size_t i = 0; i < count && room > 0; i++) {
    if (ort->HardwareDevice_Type(hardware[i]) != OrtHardwareDeviceType_CPU) continue;
    OrtStatus *status = ort->GetEpApi()->CreateEpDevice(self, hardware[i], NULL, NULL, devices);
    *found = status ? 0 : 1;
    return status;
  }
  return NULL;
}

static void release_provider(UNUSED OrtEpFactory *self, OrtEp *provider) {
  if (provider) forget(((Provider *)provider)->java);
  free(provider);
}

static OrtStatus *create_provider(UNUSED OrtEpFactory *self,
                                  UNUSED const OrtHardwareDevice *const *hardware,
                                  UNUSED const OrtKeyValuePairs *const *metadata,
                                  UNUSED size_t count, const OrtSessionOptions *options,
                                  UNUSED const OrtLogger *logger, OrtEp **result) {
  Provider *provider = calloc(1, sizeof *provider);
  JNIEnv *env = provider ? enter() : NULL;
  OrtStatus *status = env ? NULL : out_of_memory();
  if (!status) {
    jobject java = (*env)->NewObject(env, provider_class, create_method, HANDLE(options));
    status = leave_keeping(env, java, &provider->java);
  }
  if (status) {
    free(provider);
    return status;
  }
  provider->api = (OrtEp){.ort_version_supported = ORT_API_VERSION,
                          .GetName = provider_name,
                          .GetCapability = claim,
                          .Compile = compile,
                          .ReleaseNodeComputeInfos = release_nodes};
  *result = &provider->api;
  return NULL;
}

static OrtStatus *no_data_transfer(UNUSED OrtEpFactory *self, OrtDataTransferImpl **transfer) {
  *transfer = NULL;
  return NULL;
}

static OrtStatus *count_domains(UNUSED OrtEpFactory *self, size_t *count) {
  *count = domain ? 1 : 0;
  return NULL;
}

static OrtStatus *get_domains(UNUSED OrtEpFactory *self, OrtCustomOpDomain **domains, size_t room) {
  if (room > 0) domains[0] = domain;
  return NULL;
}

static OrtEpFactory factory = {.ort_version_supported = ORT_API_VERSION,
                               .GetName = factory_name,
                               .GetVendor = factory_name,
                               .GetVendorId = vendor_id,
                               .GetVersion = factory_version,
                               .GetSupportedDevices = find_devices,
                               .CreateEp = create_provider,
                               .ReleaseEp = release_provider,
                               .CreateDataTransfer = no_data_transfer,
                               .IsStreamAware = stream_aware,
                               .GetNumCustomOpDomains = count_domains,
                               .GetCustomOpDomains = get_domains};

JNIEXPORT OrtStatus *CreateEpFactories(UNUSED const char *name, const OrtApiBase *base,
                                       UNUSED const OrtLogger *logger, OrtEpFactory **factories,
                                       size_t room, size_t *count) {
  *count = 0;
  ort = base->GetApi(ORT_API_VERSION);
  if (!ort)
    return base->GetApi(1)->CreateStatus(ORT_EP_FAIL,
                                         "onnxruntime is older than the shim's headers");
  if (!vm)
    return ort->CreateStatus(ORT_EP_FAIL, "Rondo must be registered from Java, by RondoProvider");
  if (room > 0) factories[(*count)++] = &factory;
  return NULL;
}

JNIEXPORT OrtStatus *ReleaseEpFactory(UNUSED OrtEpFactory *unused) { return NULL; }
