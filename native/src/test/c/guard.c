// A JVM agent that puts guard pages around every array that native code pins, so that the libraries
// can be tested just as they are shipped. Each array is lent as a copy that touches a forbidden
// page at its end or, at random, its start. Only one thread at a time may write to an array.
//
//   java -agentpath:guard.so ...
#include <jvmti.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_LOANS 16

struct loan {
  jarray array;
  char *mapping, *elements;
  size_t mapped, bytes;
  int pins;
};

static _Thread_local struct loan loans[MOST_LOANS];
static jniNativeInterface real;

static const char *const class_names[] = {"[B", "[Z", "[S", "[C", "[I", "[F", "[J", "[D"};
static jclass classes[8];

static size_t element_bytes(JNIEnv *env, jarray array) {
  int kind = 0;
  while (!real.IsInstanceOf(env, array, classes[kind])) kind++;
  return 1u << kind / 2;
}

static void copy(JNIEnv *env, struct loan *loan, int back) {
  void *original = real.GetPrimitiveArrayCritical(env, loan->array, NULL);
  memcpy(back ? original : loan->elements, back ? loan->elements : original, loan->bytes);
  real.ReleasePrimitiveArrayCritical(env, loan->array, original, 0);
}

static void *JNICALL lend(JNIEnv *env, jarray array, jboolean *is_copy) {
  if (is_copy != NULL) *is_copy = JNI_TRUE;
  struct loan *loan = NULL;
  for (struct loan *other = loans; other < loans + MOST_LOANS; other++) {
    if (other->pins == 0) {
      loan = other;
    } else if (real.IsSameObject(env, other->array, array)) {
      other->pins++;
      return other->elements;
    }
  }
  if (loan == NULL) abort();
  const size_t page = sysconf(_SC_PAGESIZE);
  const size_t bytes = real.GetArrayLength(env, array) * element_bytes(env, array);
  const size_t inner = (bytes + page - 1) / page * page;
  char *mapping = mmap(NULL, inner + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) abort();
  if (inner > 0 && mprotect(mapping + page, inner, PROT_READ | PROT_WRITE) != 0) abort();
  char *elements = mapping + page + (rand() % 4 == 0 ? 0 : inner - bytes);
  *loan = (struct loan){array, mapping, elements, inner + 2 * page, bytes, 1};
  copy(env, loan, 0);
  return elements;
}

static void JNICALL take_back(JNIEnv *env, jarray array, void *elements, jint mode) {
  for (struct loan *loan = loans; loan < loans + MOST_LOANS; loan++) {
    if (loan->pins > 0 && loan->elements == elements) {
      if (--loan->pins > 0) return;
      if (mode != JNI_ABORT) copy(env, loan, 1);
      munmap(loan->mapping, loan->mapped);
      return;
    }
  }
  real.ReleasePrimitiveArrayCritical(env, array, elements, mode);
}

static void JNICALL start(jvmtiEnv *tool, JNIEnv *env, jthread thread) {
  (void)thread;
  for (int i = 0; i < 8; i++) {
    classes[i] = (*env)->NewGlobalRef(env, (*env)->FindClass(env, class_names[i]));
  }
  jniNativeInterface *table;
  if ((*tool)->GetJNIFunctionTable(tool, &table) != JVMTI_ERROR_NONE) abort();
  real = *table;
  table->GetPrimitiveArrayCritical = lend;
  table->ReleasePrimitiveArrayCritical = take_back;
  if ((*tool)->SetJNIFunctionTable(tool, table) != JVMTI_ERROR_NONE) abort();
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  (void)options, (void)reserved;
  jvmtiEnv *tool;
  if ((*vm)->GetEnv(vm, (void **)&tool, JVMTI_VERSION_1_0) != JNI_OK) return JNI_ERR;
  jvmtiEventCallbacks callbacks = {.VMInit = start};
  (*tool)->SetEventCallbacks(tool, &callbacks, sizeof callbacks);
  return (*tool)->SetEventNotificationMode(tool, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
}
