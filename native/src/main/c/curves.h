// Sigmoid, tanh and their parts, all of which are built on the exponential. The method and the
// constants are those of the Java class FloatMath, and the operations are those of
// VectorExponential, so that the results have the same bits.
#pragma once

#include "simd.h"

#define EXP_C2 0.4999923f
#define EXP_C3 0.16667116f
#define EXP_C4 0.041890297f
#define EXP_C5 0.0083125215f
#define LOG2_E 1.442695f
#define LN2 0.6931472f
#define ROUNDER (0x1.8p23f + 127)
#define NORMAL_LIMIT 86.9f
#define OVERFLOW 89.0f
#define SATURATION 20.0f
#define TINY 0x1p-100f

// Returns 2^k, given k + ROUNDER.
INLINE vec power_of_two(vec rounded) { return (vec)((uvec)rounded << 23); }

// Returns (e^r - 1) / r, for |r| up to half of ln 2.
INLINE vec growth(vec r) {
  vec p = fused(r, splat(EXP_C5), splat(EXP_C4));
  return fused(fused(fused(p, r, splat(EXP_C3)), r, splat(EXP_C2)), r, splat(1));
}

INLINE vec sigmoid(vec x) {
  vec v = -at_most(choose(x < -NORMAL_LIMIT, splat(-OVERFLOW), x), SATURATION);
  vec rounded = fused(v, splat(LOG2_E), splat(ROUNDER));
  vec r = fused(rounded - ROUNDER, splat(-LN2), v);
  return 1 / fused(fused(growth(r), r, splat(1)), power_of_two(rounded), splat(1));
}

// Uses tanh |x| = m / (m + 2) with m = exp(2|x|) - 1, which loses no digits near 0.
INLINE vec hyperbolic_tangent(vec x) {
  vec v = at_most(magnitude(x + x), SATURATION);
  vec rounded = fused(v, splat(LOG2_E), splat(ROUNDER));
  vec r = fused(rounded - ROUNDER, splat(-LN2), v);
  vec power = power_of_two(rounded);
  vec m = fused(growth(r), r * power, power - 1);
  return (vec)((ivec)(m / (m + 2)) | ((ivec)x & INT32_MIN));
}

// Returns x, but 0 near the subnormal numbers, on which arithmetic is many times slower.
INLINE vec flush(vec x) { return (vec)((ivec)x & ~(magnitude(x) < TINY)); }
