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

// Returns the larger of two floats that have no sign. A NaN is the largest.
INLINE vec larger_magnitude(vec a, vec b) {
#if defined(EMULATED_LANES) || !defined(__x86_64__)
  return choose((ivec)b > (ivec)a, b, a);
#elif LANES == 16
  return (vec)_mm512_max_epi32((__m512i)a, (__m512i)b);
#else
  return (vec)_mm256_max_epi32((__m256i)a, (__m256i)b);
#endif
}

// Returns whether any lane of a comparison's result is set.
INLINE bool any(ivec mask) {
#if defined(EMULATED_LANES) || !defined(__x86_64__)
  int bits = 0;
  for (int lane = 0; lane < LANES; lane++) bits |= mask[lane];
  return bits != 0;
#elif LANES == 16
  return _mm512_movepi32_mask((__m512i)mask) != 0;
#else
  return _mm256_movemask_ps((__m256)mask) != 0;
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

// Moves each lane down by a constant number of places, and the first ones to the end.
INLINE vec rotated(vec x, int places) { return pick(x, x, lane_numbers() + places); }

// Picks every second float from two vectors, of which the second starts with the first one's last.
INLINE ivec evens(void) { return 2 * lane_numbers() - (lane_numbers() >= LANES / 2); }

// Loads a vector of floats that are 1 or 2 apart, and touches nothing beyond the last of them.
INLINE vec load_spaced(const float *from, int step) {
  return step == 1 ? load(from) : pick(load(from), load(from + LANES - 1), evens());
}

// The last vector of a run overlaps the one before it.
INLINE void copy_run(const float *from, int step, float *to, int count) {
  if (step <= 2 && count >= LANES) {
    const ptrdiff_t last = count - LANES;
    for (ptrdiff_t i = 0; i < last; i += LANES) store(to + i, load_spaced(from + i * step, step));
    store(to + last, load_spaced(from + last * step, step));
  } else if (step == 1) {
    store_part(to, load_part(from, count), count);
  } else {
    for (ptrdiff_t i = 0; i < count; i++) to[i] = from[i * step];
  }
}
