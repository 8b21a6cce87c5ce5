// Reads the settings for which onnxruntime's interface has a setter but no getter.
#include "shim.h"

// To find the thread count and the terminate flag, the shim calls the setter on options of its own,
// and sees which byte changes. So it assumes no layout, and a setting that it does not find counts
// as not given. Both lie in the first few hundred bytes.
#define FARTHEST 512

static int threads_at = -1, terminate_at = -1;

static OrtStatus *set_threads(void *options, bool on) {
  return ort->SetIntraOpNumThreads(options, on);
}

static OrtStatus *set_terminate(void *options, bool on) {
  return on ? ort->RunOptionsSetTerminate(options) : ort->RunOptionsUnsetTerminate(options);
}

// Returns the position of the first byte that follows a setter from 0 to 1, or -1.
static int find(void *options, OrtStatus *(*set)(void *, bool)) {
  const volatile char *bytes = options;
  for (int i = 0; options && i < FARTHEST; i++) {
    ort->ReleaseStatus(set(options, false));
    const char before = bytes[i];
    ort->ReleaseStatus(set(options, true));
    if (before == 0 && bytes[i] == 1) return i;
  }
  return -1;
}

void find_settings(void) {
  OrtSessionOptions *session = NULL;
  OrtRunOptions *run = NULL;
  ort->ReleaseStatus(ort->CreateSessionOptions(&session));
  ort->ReleaseStatus(ort->CreateRunOptions(&run));
  threads_at = find(session, set_threads);
  terminate_at = find(run, set_terminate);
  ort->ReleaseSessionOptions(session);
  ort->ReleaseRunOptions(run);
}

int session_threads(const OrtSessionOptions *options) {
  int threads = 0;
  if (threads_at >= 0) memcpy(&threads, (const char *)options + threads_at, sizeof threads);
  return threads;
}

const volatile bool *terminate_flag(const OrtRunOptions *options) {
  return options && terminate_at >= 0 ? (const volatile bool *)options + terminate_at : NULL;
}

// onnxruntime refuses a second initializer of the same name, so this offers one to a copy.
bool has_initializer(const OrtSessionOptions *options, const char *name) {
  float element = 0;
  OrtMemoryInfo *memory = NULL;
  OrtValue *value = NULL;
  OrtSessionOptions *copy = NULL;
  OrtStatus *status = ort->CreateCpuMemoryInfo(ALLOCATOR_DEVICE, MEMORY_DEFAULT, &memory);
  if (!status) {
    status = ort->CreateTensorWithDataAsOrtValue(memory, &element, sizeof element, NULL, 0,
                                                 ELEMENT_FLOAT, &value);
  }
  if (!status) status = ort->CloneSessionOptions(options, &copy);
  if (!status) status = ort->AddInitializer(copy, name, value);
  const bool refused = status;
  ort->ReleaseStatus(status);
  ort->ReleaseSessionOptions(copy);
  ort->ReleaseValue(value);
  ort->ReleaseMemoryInfo(memory);
  return refused;
}
