// Tells which of the other libraries the processor can run. This library itself runs on any
// processor of its architecture.
#include "binding.h"

#ifdef __x86_64__
#include <cpuid.h>

static bool all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// Returns 0 for none, 1 for AVX2, 2 for AVX-512, and 3 for AVX-512 with VNNI.
NATIVE(jint, Library, level) {
  unsigned a, b, c, d;
  if (!__get_cpuid(1, &a, &b, &c, &d) || !all(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C)) {
    return 0;
  }
  // The registers are of no use unless the operating system saves them.
  const unsigned avx_registers = 0x06, avx512_registers = 0xe6;
  unsigned saved;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if (!all(saved, avx_registers) || !__get_cpuid_count(7, 0, &a, &b, &c, &d) || !all(b, bit_AVX2)) {
    return 0;
  }
  if (!all(saved, avx512_registers) ||
      !all(b, bit_AVX512F | bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ)) {
    return 1;
  }
  return all(c, bit_AVX512VNNI) ? 3 : 2;
}
#else
// Every libc has this function. Declaring it weak lets the library use the JVM's libc without
// linking against a particular one.
extern unsigned long getauxval(unsigned long type) __attribute__((weak, visibility("default")));

// Returns 1 for NEON, and 2 for NEON with dot products.
NATIVE(jint, Library, level) {
  const unsigned long hardware_capabilities = 16, dot_products = 1ul << 20;
  return getauxval != NULL && (getauxval(hardware_capabilities) & dot_products) ? 2 : 1;
}
#endif
