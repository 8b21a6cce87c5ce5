// The memory of the Java class GuardedPages. Each piece lies between two forbidden pages and
// touches one of them, so that the libraries can be tested just as they are shipped.
#include <jni.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NATIVE(result, method, ...)                                          \
  JNIEXPORT result JNICALL Java_ai_rondo_internal_jni_GuardedPages_##method( \
      JNIEnv *env __attribute__((unused)), jclass self __attribute__((unused)), __VA_ARGS__)

static size_t whole_pages(size_t bytes) {
  const size_t page = sysconf(_SC_PAGESIZE);
  return (bytes + page - 1) / page * page;
}

static char *page_of(jlong address) { return (char *)(address & -sysconf(_SC_PAGESIZE)); }

// qemu refuses to protect no bytes.
static void protect(char *first, size_t bytes, int access) {
  if (bytes > 0 && mprotect(first, whole_pages(bytes), access)) abort();
}

// Returns a buffer in which every byte is `filling`. It touches a forbidden page at one end.
NATIVE(jobject, map, jlong bytes, jboolean at_start, jint filling) {
  const size_t guard = whole_pages(1), inner = whole_pages(bytes);
  char *mapping = mmap(NULL, inner + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) abort();
  protect(mapping + guard, bytes, PROT_READ | PROT_WRITE);
  char *first = mapping + guard + (at_start ? 0 : inner - bytes);
  if (filling != 0) memset(first, filling, bytes);
  return (*env)->NewDirectByteBuffer(env, first, bytes);
}

NATIVE(void, forbid, jlong address, jlong bytes) { protect(page_of(address), bytes, PROT_NONE); }

NATIVE(void, unmap, jlong address, jlong bytes) {
  const size_t guard = whole_pages(1);
  if (munmap(page_of(address) - guard, whole_pages(bytes) + 2 * guard)) abort();
}
