// Dot products of bytes, exact in 32 bits, on vectors that hold a quad of bytes in each lane.
//
// Each instruction set gives:
//   left_form(quads)    unsigned quads of A as the WORDS words that dot takes, less SHIFT a byte
//   right_form(quads)   the same for B, with nothing taken off
//   dot(sum, b, a)      sum plus the dot product of each lane's quads. If PAIRS is set, it adds
//                       more: the product of each pair of neighbours within a, and within b.
#pragma once

#include "simd.h"

typedef uint32_t unaligned_uvec __attribute__((vector_size(4 * LANES), aligned(1), may_alias));
typedef uint32_t unaligned_word __attribute__((aligned(1), may_alias));
typedef uint8_t narrow_vec __attribute__((vector_size(LANES), aligned(1), may_alias));

INLINE uvec load_words(const void *from) { return *(const unaligned_uvec *)from; }

INLINE void store_words(void *to, uvec v) { *(unaligned_uvec *)to = v; }

#if defined(__AVX512VNNI__) || defined(__aarch64__)
#define PAIRS false
#define WORDS 1
#else
#define PAIRS true
#define WORDS 2
#endif

struct form {
  uvec words[WORDS];
};

#if defined(__AVX512VNNI__)
#define SHIFT 128
INLINE struct form left_form(uvec quads) { return (struct form){{quads ^ 0x80808080u}}; }
INLINE struct form right_form(uvec quads) { return (struct form){{quads}}; }
INLINE uvec dot(uvec sum, struct form b, struct form a) {
  return (uvec)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)b.words[0], (__m512i)a.words[0]);
}
#elif defined(__aarch64__)
#define SHIFT 0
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
INLINE uvec dot(uvec sum, struct form b, struct form a) {
  const uvec x = b.words[0] + a.words[1], y = b.words[1] + a.words[0];
#if defined(EMULATED_LANES)
  return sum + (x & 0xFFFF) * (y & 0xFFFF) + (x >> 16) * (y >> 16);
#elif defined(__AVX512F__)
  return sum + (uvec)_mm512_madd_epi16((__m512i)x, (__m512i)y);
#else
  return sum + (uvec)_mm256_madd_epi16((__m256i)x, (__m256i)y);
#endif
}
#endif

// Keeps the compiler from regrouping a sum's terms, which makes it spill a tile.
#if defined(EMULATED_LANES)
#define IN_REGISTER(sum)
#elif defined(__aarch64__)
#define IN_REGISTER(sum) __asm__("" : "+w"(sum))
#else
#define IN_REGISTER(sum) __asm__("" : "+v"(sum))
#endif
