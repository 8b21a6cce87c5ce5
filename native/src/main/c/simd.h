// Vectors of floats, as wide as the instruction set that the file is compiled for.
//
// Kernels are written once, on `vec` and LANES. The operators + - * / < > work on vectors, and take
// a float on either side. This file has the basic operations of each instruction set. The others
// that differ are in lanes.h (the maximum), dots.h (dot products) and arrays.c (the square root).
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
#define UNUSED __attribute__((unused))

// Unrolls a loop with a constant count, so that the arrays that it indexes become registers.
#define UNROLLED _Pragma("GCC unroll 16")

#if defined(EMULATED_LANES)
#define LANES EMULATED_LANES
#define REGISTERS 32
#elif defined(__AVX512F__)
#define LANES 16
#define REGISTERS 32
#elif defined(__AVX2__)
#define LANES 8
#define REGISTERS 16
#else
#define LANES 4
#define REGISTERS 32
#endif

#ifdef __x86_64__
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

typedef float vec __attribute__((vector_size(4 * LANES)));
typedef int32_t ivec __attribute__((vector_size(4 * LANES)));
typedef uint32_t uvec __attribute__((vector_size(4 * LANES)));
typedef float unaligned_vec __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

// The bits of an IEEE float16.
typedef uint16_t half __attribute__((may_alias));

INLINE int lesser(int a, int b) { return a < b ? a : b; }

INLINE vec load(const float *from) { return *(const unaligned_vec *)from; }

INLINE void store(float *to, vec v) { *(unaligned_vec *)to = v; }

// Subtracting zero changes no value, not even -0.
INLINE vec splat(float x) { return x - (vec){0}; }

// Takes a where the mask, the result of a comparison, is set, and b elsewhere.
INLINE vec choose(ivec mask, vec a, vec b) { return (vec)((mask & (ivec)a) | (~mask & (ivec)b)); }

INLINE vec magnitude(vec x) { return (vec)((ivec)x & INT32_MAX); }

// Each instruction set gives:
//   fused(a, b, c)           a * b + c, rounded once
//   at_most(x, high)         x or, if it is greater, high; NaN stays
//   load_part(from, n)       0 < n < LANES floats and then zeros, touching no other memory
//   store_part(to, v, n)     the same, the other way
//   load_halves(from)        LANES float16 values, widened
//   store_halves(to, v)      the same, the other way
#if defined(EMULATED_LANES)
#include "simd_emulated.h"
#elif defined(__AVX512F__)
INLINE vec fused(vec a, vec b, vec c) { return _mm512_fmadd_ps(a, b, c); }
INLINE vec at_most(vec x, float high) { return _mm512_min_ps(splat(high), x); }
INLINE vec load_part(const float *from, int n) {
  return _mm512_maskz_loadu_ps((__mmask16)((1u << n) - 1), from);
}
INLINE void store_part(float *to, vec v, int n) {
  _mm512_mask_storeu_ps(to, (__mmask16)((1u << n) - 1), v);
}
INLINE vec load_halves(const half *from) {
  return _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)from));
}
INLINE void store_halves(half *to, vec v) {
  _mm256_storeu_si256((__m256i *)to, _mm512_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
}
#elif defined(__AVX2__)
INLINE vec fused(vec a, vec b, vec c) { return _mm256_fmadd_ps(a, b, c); }
INLINE vec at_most(vec x, float high) { return _mm256_min_ps(splat(high), x); }
INLINE vec load_part(const float *from, int n) {
  return _mm256_maskload_ps(from, (__m256i)((ivec){0, 1, 2, 3, 4, 5, 6, 7} < n));
}
// A masked store is slow on AMD's processors.
INLINE void store_part(float *to, vec v, int n) {
  __m128 rest = _mm256_castps256_ps128(v);
  if (n & 4) {
    _mm_storeu_ps(to, rest);
    rest = _mm256_extractf128_ps(v, 1);
  }
  if (n & 2) {
    _mm_storel_pi((__m64 *)(to + (n & 4)), rest);
    rest = _mm_movehl_ps(rest, rest);
  }
  if (n & 1) to[n - 1] = rest[0];
}
INLINE vec load_halves(const half *from) {
  return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)from));
}
INLINE void store_halves(half *to, vec v) {
  _mm_storeu_si128((__m128i *)to, _mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
}
#else
INLINE vec fused(vec a, vec b, vec c) { return vfmaq_f32(c, a, b); }
INLINE vec at_most(vec x, float high) { return choose(x > high, splat(high), x); }
INLINE vec load_part(const float *from, int n) {
  return (vec){from[0], n > 1 ? from[1] : 0, n > 2 ? from[2] : 0, 0};
}
INLINE void store_part(float *to, vec v, int n) {
  to[0] = v[0];
  if (n > 1) to[1] = v[1];
  if (n > 2) to[2] = v[2];
}
INLINE vec load_halves(const half *from) {
  return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
}
INLINE void store_halves(half *to, vec v) { vst1_u16(to, vreinterpret_u16_f16(vcvt_f16_f32(v))); }
#endif

// Returns x or, if it is not greater, low. NaN stays.
INLINE vec at_least(vec x, float low) { return choose(x <= low, splat(low), x); }

// Loads those of a vector's floats that are among the next n, where n may be anything.
INLINE vec load_upto(const float *from, int n) {
  return __builtin_expect(n >= LANES, 1) ? load(from) : n > 0 ? load_part(from, n) : (vec){0};
}

INLINE void store_upto(float *to, vec v, int n) {
  if (__builtin_expect(n >= LANES, 1)) {
    store(to, v);
  } else if (n > 0) {
    store_part(to, v, n);
  }
}
