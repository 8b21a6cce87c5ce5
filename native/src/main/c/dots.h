// Dot products of integers, exact in 32 bits. Each lane of a vector is a word: a pair of 16-bit
// integers, or a quad of bytes.
//
// For the unsigned bytes of quantised models, each instruction set gives:
//   left_form(quads)    unsigned quads of A as the WORDS words that dot takes, less SHIFT a byte
//   right_form(quads)   the same for B, with nothing taken off
//   dot(sum, b, a)      sum plus the dot product of each lane's quads. If PAIRS is set, it adds
//                       more: the product of each pair of neighbours within a, and within b.
// For signed integers, it gives whichever of these is quicker than float:
//   dot_pairs(sum, b, a)   sum plus the dot product of each lane's pairs
//   dot_quads(sum, b, a)   likewise for quads from -127 to 127, where SHIFT is added to each of b
#pragma once

#include "lanes.h"

// Adding this rounds a small float half to even, and leaves the integer in the lowest bits.
#define ROUNDER 0x1.8p23f

typedef uint32_t unaligned_uvec __attribute__((vector_size(4 * LANES), aligned(1), may_alias));
typedef uint32_t unaligned_word __attribute__((aligned(1), may_alias));

INLINE uvec load_words(const void *from) { return *(const unaligned_uvec *)from; }

INLINE void store_words(void *to, uvec v) { *(unaligned_uvec *)to = v; }

// Stores the lowest one or two bytes of each word, side by side. GCC's own way takes many shuffles.
INLINE void store_lowest(void *to, uvec v, int bytes) {
#if defined(EMULATED_LANES) || !defined(__x86_64__)
  typedef uint8_t ones __attribute__((vector_size(LANES), aligned(1), may_alias));
  typedef uint16_t twos __attribute__((vector_size(2 * LANES), aligned(1), may_alias));
  if (bytes == 1) *(ones *)to = __builtin_convertvector(v, ones);
  if (bytes == 2) *(twos *)to = __builtin_convertvector(v, twos);
#elif LANES == 16
  if (bytes == 1) _mm_storeu_si128(to, _mm512_cvtepi32_epi8((__m512i)v));
  if (bytes == 2) _mm256_storeu_si256(to, _mm512_cvtepi32_epi16((__m512i)v));
#else
  const __m256i low = (__m256i)(v & (bytes == 1 ? 0xFF : 0xFFFF));
  const __m128i twos =
      _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1));
  if (bytes == 1) _mm_storel_epi64(to, _mm_packus_epi16(twos, twos));
  if (bytes == 2) _mm_storeu_si128(to, twos);
#endif
}

INLINE uvec splat_word(const void *from) { return (uvec){0} + *(const unaligned_word *)from; }

INLINE uint32_t total(uvec v) {
  UNROLLED
  for (int half = LANES / 2; half > 0; half /= 2) v += (uvec)rotated((vec)v, half);
  return v[0];
}

// Keeps the compiler from regrouping a sum's terms, or from carrying a signed copy of it through a
// loop. Either makes it spill a tile.
INLINE uvec kept(uvec sum) {
#ifdef __aarch64__
  __asm__("" : "+w"(sum));
#elif !defined(EMULATED_LANES)
  __asm__("" : "+v"(sum));
#endif
  return sum;
}

#if defined(VNNI) || defined(__aarch64__)
#define PAIRS false
#define WORDS 1
#else
#define PAIRS true
#define WORDS 2
#endif

struct form {
  uvec words[WORDS];
};

#if defined(VNNI)
// AVX-VNNI and AVX-512 VNNI have the same instructions. VNNI names their encoding.
#define QUOTED(name) #name
#define ENCODING(name) "%{" QUOTED(name) "%} "
#define SHIFT 128
INLINE uvec dot_pairs(uvec sum, uvec b, uvec a) {
  __asm__(ENCODING(VNNI) "vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(b), "v"(a));
  return sum;
}
INLINE uvec dot_quads(uvec sum, uvec b, uvec a) {
  __asm__(ENCODING(VNNI) "vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(b), "v"(a));
  return sum;
}
INLINE struct form left_form(uvec quads) { return (struct form){{quads ^ 0x80808080u}}; }
INLINE struct form right_form(uvec quads) { return (struct form){{quads}}; }
INLINE uvec dot(uvec sum, struct form b, struct form a) {
  return dot_quads(sum, b.words[0], a.words[0]);
}
#elif defined(__aarch64__)
#define SHIFT 0
INLINE uvec dot_quads(uvec sum, uvec b, uvec a) {
  const int8x16_t x = (int8x16_t)b, y = (int8x16_t)a;
#ifdef __ARM_FEATURE_DOTPROD
  return (uvec)vdotq_s32((ivec)sum, x, y);
#else
  const ivec low = vpaddlq_s16(vmull_s8(vget_low_s8(x), vget_low_s8(y)));
  return sum + (uvec)vpaddq_s32(low, vpaddlq_s16(vmull_high_s8(x, y)));
#endif
}
INLINE struct form left_form(uvec quads) { return (struct form){{quads}}; }
INLINE struct form right_form(uvec quads) { return left_form(quads); }
INLINE uvec dot(uvec sum, struct form b, struct form a) {
  const uint8x16_t x = (uint8x16_t)b.words[0], y = (uint8x16_t)a.words[0];
#ifdef __ARM_FEATURE_DOTPROD
  return vdotq_u32(sum, x, y);
#else
  const uvec low = vpaddlq_u16(vmull_u8(vget_low_u8(x), vget_low_u8(y)));
  return sum + vpaddq_u32(low, vpaddlq_u16(vmull_high_u8(x, y)));
#endif
}
#else
// Without VNNI, the instruction that multiplies bytes saturates, so they are widened to 16 bits.
// Winograd's identity wins back the multiplications that this costs:
//   (b0 + a1)(b1 + a0) = a0 b0 + a1 b1 + a0 a1 + b0 b1
#define SHIFT 0
typedef uint16_t short_vec __attribute__((vector_size(4 * LANES)));

INLINE struct form left_form(uvec quads) {
  return (struct form){{quads & 0x00FF00FFu, (uvec)((short_vec)quads >> 8)}};
}
INLINE struct form right_form(uvec quads) { return left_form(quads); }
INLINE uvec dot_pairs(uvec sum, uvec b, uvec a) {
#if defined(EMULATED_LANES)
  return sum + (uvec)((ivec)(b << 16) >> 16) * (uvec)((ivec)(a << 16) >> 16) +
         (uvec)((ivec)b >> 16) * (uvec)((ivec)a >> 16);
#elif LANES == 16
  return sum + (uvec)_mm512_madd_epi16((__m512i)b, (__m512i)a);
#else
  return sum + (uvec)_mm256_madd_epi16((__m256i)b, (__m256i)a);
#endif
}
INLINE uvec dot(uvec sum, struct form b, struct form a) {
  return dot_pairs(sum, b.words[0] + a.words[1], b.words[1] + a.words[0]);
}

#endif
