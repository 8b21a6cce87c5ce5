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
#define UNDERFLOW -104.0f
#define SHUT -86.9f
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

// Returns the sigmoid, or 0 below the cutoff. It is s / (s + s exp(-x)) with s = 2^-32, so that
// the divisor is finite until the result is 0. At -111 the scaled power of 2 is infinite.
INLINE vec sigmoid(vec x, float cutoff) {
  vec v = -at_most(choose(x < cutoff, splat(-111), x), SATURATION);
  vec rounded = fused(v, splat(LOG2_E), splat(ROUNDER - 32));
  vec r = fused(rounded - (ROUNDER - 32), splat(-LN2), v);
  return 0x1p-32f / fused(fused(growth(r), r, splat(1)), power_of_two(rounded), splat(0x1p-32f));
}

// A gate is never subnormal, which would slow the rest of its cell down.
INLINE vec gate(vec x) { return sigmoid(x, SHUT); }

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
