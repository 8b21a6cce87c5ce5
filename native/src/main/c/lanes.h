// Operations on vectors that the window and array kernels share.
#pragma once

#include "simd.h"

// As in Java, NaN wins, and 0 is larger than -0.
INLINE vec larger(vec a, vec b) {
  return (vec)((ivec)choose((a > b) | (a != a), a, b) & ((a != b) | (ivec)a));
}

INLINE vec smaller(vec a, vec b) { return -larger(-a, -b); }

// Returns b where it is greater than a, in one instruction. A NaN stays only if it is in a.
INLINE vec raised(vec a, vec b) {
#if defined(EMULATED_LANES) || !defined(__x86_64__)
  return choose(b > a, b, a);
#elif LANES == 16
  return _mm512_max_ps(b, a);
#else
  return _mm256_max_ps(b, a);
#endif
}

// Returns 0, 1, 2 and so on.
INLINE ivec lane_numbers(void) {
  ivec numbers = {0};
  UNROLLED
  for (int lane = 0; lane < LANES; lane++) numbers[lane] = lane;
  return numbers;
}

// Picks lanes by constant numbers, which count through a and on through b.
INLINE vec pick(vec a, vec b, ivec from) {
#ifdef __clang__
  vec picked = a;
  UNROLLED
  for (int lane = 0; lane < LANES; lane++)
    picked[lane] = (from[lane] < LANES ? a : b)[from[lane] % LANES];
  return picked;
#else
  return __builtin_shuffle(a, b, from);
#endif
}
