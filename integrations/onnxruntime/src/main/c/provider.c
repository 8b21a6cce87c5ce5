// Calls from onnxruntime to Java: the interface of a plugin execution provider.
#include <pthread.h>

#include "shim.h"

#define LOCAL_REFERENCES 16

typedef struct {
  Ep table;
  jobject java;                // A SessionProvider.
  OrtSessionOptions *options;  // A copy, which stays valid while onnxruntime offers its graphs.
} Provider;

typedef struct {
  ComputeInfo table;
  jobject java;  // A FusedNode.
} FusedNode;

const Api *ort;
static JavaVM *vm;
static pthread_key_t attached;
static jmethodID create_method, claim_method, compile_method, compute_method, describe_method,
    fail_method;

// The reference is weak, so that a class loader unloads once its sessions are closed.
static jweak shim;

// Each class loader registers a copy of the library, and knows its own by this name.
static char registered_name[128];

// The terminate flag of the run that this thread has started.
static __thread const volatile bool *terminated;

// Entering and leaving Java

OrtStatus *out_of_memory(void) {
  return ort->CreateStatus(ERROR_IN_PROVIDER, "Rondo is out of memory");
}

static void detach(UNUSED void *unused) { (*vm)->DetachCurrentThread(vm); }

void connect_to_java(JNIEnv *env, jclass type) {
#define FIND(name, signature) \
  (name##_method = (*env)->GetStaticMethodID(env, type, #name, signature))
  if (FIND(create, "(J)Ljava/lang/Object;") && FIND(claim, "(Ljava/lang/Object;JJ)V") &&
      FIND(compile, "(Ljava/lang/Object;JJ)Ljava/lang/Object;") &&
      FIND(compute, "(Ljava/lang/Object;JJ)V") && FIND(describe, "(Ljava/lang/Throwable;)[B") &&
      FIND(fail, "(J)V") && (shim = (*env)->NewWeakGlobalRef(env, type)) &&
      pthread_key_create(&attached, detach) == 0) {
    (*env)->GetJavaVM(env, &vm);
  }
}

bool failed(JNIEnv *env, OrtStatus *status) {
  if (!status) return false;
  (*env)->CallStaticVoidMethod(env, shim, fail_method, HANDLE(ort->GetErrorMessage(status)));
  ort->ReleaseStatus(status);
  return true;
}

// Attaches one of onnxruntime's own threads as a daemon, until that thread ends.
static JNIEnv *attach(void) {
  JNIEnv *env;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) == JNI_OK) return env;
  JavaVMAttachArgs thread = {JNI_VERSION_1_8, "rondo-onnxruntime", NULL};
  if ((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, &thread) != JNI_OK) return NULL;
  pthread_setspecific(attached, env);
  return env;
}

// Opens a frame for local references, which nothing else would free on an attached thread.
static JNIEnv *enter(void) {
  JNIEnv *env = attach();
  if (!env || (*env)->PushLocalFrame(env, LOCAL_REFERENCES) == JNI_OK) return env;
  (*env)->ExceptionClear(env);
  return NULL;
}

// Closes the frame, and turns a pending exception into a status.
static OrtStatus *leave(JNIEnv *env) {
  OrtStatus *status = NULL;
  jthrowable thrown = (*env)->ExceptionOccurred(env);
  if (thrown) {
    (*env)->ExceptionClear(env);
    jbyteArray text = (*env)->CallStaticObjectMethod(env, shim, describe_method, thrown);
    jbyte *message =
        (*env)->ExceptionCheck(env) ? NULL : (*env)->GetByteArrayElements(env, text, NULL);
    (*env)->ExceptionClear(env);
    status =
        message ? ort->CreateStatus(ERROR_IN_PROVIDER, (const char *)message) : out_of_memory();
    if (message) (*env)->ReleaseByteArrayElements(env, text, message, JNI_ABORT);
  }
  (*env)->PopLocalFrame(env, NULL);
  return status;
}

// Keeps the result of a call into Java beyond its frame, then leaves.
static OrtStatus *leave_keeping(JNIEnv *env, jobject result, jobject *kept) {
  *kept = (*env)->ExceptionCheck(env) ? NULL : (*env)->NewGlobalRef(env, result);
  OrtStatus *status = leave(env);
  return status || *kept ? status : out_of_memory();
}

static void forget(jobject kept) {
  JNIEnv *env = kept ? attach() : NULL;
  if (env) (*env)->DeleteGlobalRef(env, kept);
}

// A fused node

static OrtStatus *create_state(OrtNodeComputeInfo *self, UNUSED OrtNodeComputeContext *context,
                               void **state) {
  *state = self;
  return NULL;
}

static void release_state(UNUSED OrtNodeComputeInfo *self, UNUSED void *state) {}

// A run that succeeds makes no local reference, so it saves the cost of a frame.
static OrtStatus *compute(OrtNodeComputeInfo *self, UNUSED void *state, OrtKernelContext *context) {
  JNIEnv *env = attach();
  if (!env) return out_of_memory();
  const jvalue arguments[] = {
      {.l = ((FusedNode *)self)->java}, {.j = HANDLE(context)}, {.j = HANDLE(terminated)}};
  (*env)->CallStaticVoidMethodA(env, shim, compute_method, arguments);
  if (!(*env)->ExceptionCheck(env)) return NULL;
  return enter() ? leave(env) : out_of_memory();
}

// The provider of one session

static const char *provider_name(UNUSED const OrtEp *self) { return PROVIDER_NAME; }

static OrtStatus *start_run(UNUSED OrtEp *self, const OrtRunOptions *options) {
  terminated = terminate_flag(options);
  return NULL;
}

static OrtStatus *end_run(UNUSED OrtEp *self, UNUSED const OrtRunOptions *options,
                          UNUSED bool waits) {
  terminated = NULL;
  return NULL;
}

static OrtStatus *claim(OrtEp *self, const OrtGraph *graph, OrtEpGraphSupportInfo *support) {
  JNIEnv *env = enter();
  if (!env) return out_of_memory();
  (*env)->CallStaticVoidMethod(env, shim, claim_method, ((Provider *)self)->java, HANDLE(graph),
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
  node->table.version = INTERFACE_VERSION;
  node->table.CreateState = create_state;
  node->table.Compute = compute;
  node->table.ReleaseState = release_state;
  jobject java = (*env)->CallStaticObjectMethod(env, shim, compile_method, self->java,
                                                HANDLE(graph), HANDLE(fused));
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

// The factory

static const char *factory_name(UNUSED const OrtEpFactory *self) { return PROVIDER_NAME; }
static const char *factory_vendor(UNUSED const OrtEpFactory *self) { return registered_name; }
static const char *factory_version(UNUSED const OrtEpFactory *self) { return RONDO_VERSION; }
static uint32_t vendor_id(UNUSED const OrtEpFactory *self) { return 0; }
static bool stream_aware(UNUSED const OrtEpFactory *self) { return false; }

static OrtStatus *find_devices(OrtEpFactory *self, const OrtHardwareDevice *const *hardware,
                               size_t count, OrtEpDevice **devices, size_t room, size_t *found) {
  *found = 0;
  for (size_t i = 0; i < count && room > 0; i++) {
    if (ort->HardwareDevice_Type(hardware[i]) != DEVICE_CPU) continue;
    OrtStatus *status = ep_api()->CreateEpDevice(self, hardware[i], NULL, NULL, devices);
    *found = status ? 0 : 1;
    return status;
  }
  return NULL;
}

static void release_provider(UNUSED OrtEpFactory *self, OrtEp *provider) {
  if (!provider) return;
  forget(((Provider *)provider)->java);
  ort->ReleaseSessionOptions(((Provider *)provider)->options);
  free(provider);
}

static OrtStatus *create_in_java(const OrtSessionOptions *options, jobject *kept) {
  JNIEnv *env = enter();
  if (!env) return out_of_memory();
  jclass loaded = (*env)->NewLocalRef(env, shim);
  if (loaded) {
    jobject java = (*env)->CallStaticObjectMethod(env, loaded, create_method, HANDLE(options));
    return leave_keeping(env, java, kept);
  }
  (*env)->PopLocalFrame(env, NULL);
  return ort->CreateStatus(ERROR_IN_PROVIDER,
                           "the class loader that added Rondo to these options has been unloaded");
}

static OrtStatus *create_provider(OrtEpFactory *self,
                                  UNUSED const OrtHardwareDevice *const *hardware,
                                  UNUSED const OrtKeyValuePairs *const *metadata,
                                  UNUSED size_t count, const OrtSessionOptions *options,
                                  UNUSED const OrtLogger *logger, OrtEp **result) {
  Provider *provider = calloc(1, sizeof *provider);
  OrtStatus *status =
      provider ? ort->CloneSessionOptions(options, &provider->options) : out_of_memory();
  if (!status) status = create_in_java(provider->options, &provider->java);
  if (status) {
    release_provider(self, (OrtEp *)provider);
    return status;
  }
  provider->table.version = INTERFACE_VERSION;
  provider->table.GetName = provider_name;
  provider->table.GetCapability = claim;
  provider->table.Compile = compile;
  provider->table.ReleaseNodeComputeInfos = release_nodes;
  provider->table.OnRunStart = start_run;
  provider->table.OnRunEnd = end_run;
  *result = (OrtEp *)provider;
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

JNIEXPORT OrtStatus *CreateEpFactories(const char *name, const ApiBase *base,
                                       UNUSED const OrtLogger *logger, OrtEpFactory **factories,
                                       size_t room, size_t *count) {
  static Factory factory;
  *count = 0;
  ort = (const Api *)base->GetApi(INTERFACE_VERSION);
  if (!ort || !vm) {
    return ((const Api *)base->GetApi(1))
        ->CreateStatus(ERROR_IN_PROVIDER, ort ? "Rondo must be registered by RondoProvider.addTo"
                                              : "onnxruntime's native library is older than 1.24");
  }
  strncpy(registered_name, name, sizeof registered_name - 1);
  find_settings();
  factory.version = INTERFACE_VERSION;
  factory.GetName = factory_name;
  factory.GetVendor = factory_vendor;
  factory.GetVendorId = vendor_id;
  factory.GetVersion = factory_version;
  factory.GetSupportedDevices = find_devices;
  factory.CreateEp = create_provider;
  factory.ReleaseEp = release_provider;
  factory.CreateDataTransfer = no_data_transfer;
  factory.IsStreamAware = stream_aware;
  factory.GetNumCustomOpDomains = count_domains;
  factory.GetCustomOpDomains = get_domains;
  if (room > 0) factories[(*count)++] = (OrtEpFactory *)&factory;
  return NULL;
}

JNIEXPORT OrtStatus *ReleaseEpFactory(UNUSED OrtEpFactory *unused) { return NULL; }
