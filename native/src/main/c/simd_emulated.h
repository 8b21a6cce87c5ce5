// The primitives of simd.h at any multiple of eight lanes, on AVX2. It is slow, and lets tests run
// the tiles and loops of AVX-512 on a processor without it.
#pragma once

#define PIECES (LANES / 8)

union pieces {
  vec whole;
  __m256 piece[PIECES];
};

INLINE vec fused(vec a, vec b, vec c) {
  union pieces x = {a}, y = {b}, z = {c};
  for (int i = 0; i < PIECES; i++) z.piece[i] = _mm256_fmadd_ps(x.piece[i], y.piece[i], z.piece[i]);
  return z.whole;
}

INLINE vec at_most(vec x, float high) {
  union pieces y = {x};
  for (int i = 0; i < PIECES; i++) y.piece[i] = _mm256_min_ps(_mm256_set1_ps(high), y.piece[i]);
  return y.whole;
}

INLINE vec load_part(const float *from, int n) {
  vec v = {0};
  for (int i = 0; i < n; i++) v[i] = from[i];
  return v;
}

INLINE void store_part(float *to, vec v, int n) {
  for (int i = 0; i < n; i++) to[i] = v[i];
}

INLINE vec load_halves(const half *from) {
  union pieces y;
  for (int i = 0; i < PIECES; i++) {
    y.piece[i] = _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)from + i));
  }
  return y.whole;
}

INLINE void store_halves(half *to, vec v) {
  union pieces x = {v};
  for (int i = 0; i < PIECES; i++) {
    _mm_storeu_si128((__m128i *)to + i, _mm256_cvtps_ph(x.piece[i], _MM_FROUND_TO_NEAREST_INT));
  }
}
