// The two functions that a compiler may call even where there is no libc, to fill or copy a
// structure. Their symbols are hidden, so they don't replace those of libc for other code.
#include <stddef.h>

void *memset(void *to, int value, size_t size) {
  volatile char *bytes = to;  // Without volatile, the loop could become a call to this function.
  for (size_t i = 0; i < size; i++) bytes[i] = (char)value;
  return to;
}

void *memcpy(void *restrict to, const void *restrict from, size_t size) {
  volatile char *bytes = to;
  for (size_t i = 0; i < size; i++) bytes[i] = ((const char *)from)[i];
  return to;
}
