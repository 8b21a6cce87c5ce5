// Tells which of the other libraries the processor can run. This library itself runs on any
// processor of its architecture.
#include "binding.h"

#ifdef __x86_64__
#include <cpuid.h>

static bool all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// In the order of the variants in the Java class Library.
enum { AVX2 = 1, AVX_VNNI = 2, AVX512 = 4, AVX512_VNNI = 8 };

// Returns a bit for each variant that can run.
NATIVE(jint, runnable) {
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
  int variants = AVX2;
  if (all(saved, avx512_registers) &&
      all(b, bit_AVX512F | bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ)) {
    variants |= all(c, bit_AVX512VNNI) ? AVX512 | AVX512_VNNI : AVX512;
  }
  const unsigned last_subleaf = a, avx_vnni = 1u << 4;
  if (last_subleaf >= 1 && __get_cpuid_count(7, 1, &a, &b, &c, &d) && all(a, avx_vnni)) {
    variants |= AVX_VNNI;
  }
  return variants;
}
#else
// Every libc has this function. Declaring it weak lets the library use the JVM's libc without
// linking against a particular one.
extern unsigned long getauxval(unsigned long type) __attribute__((weak, visibility("default")));

// Returns one bit for NEON, and the next for its dot products.
NATIVE(jint, runnable) {
  const unsigned long hardware_capabilities = 16, dot_products = 1ul << 20;
  return getauxval != NULL && (getauxval(hardware_capabilities) & dot_products) ? 3 : 1;
}
#endif

BIND(METHOD(runnable, "()I"))
