// The functions that are short series in double, as in the Java class FloatFunctions. They round to
// a float within one unit in the last place.
#pragma once

#include "lanes.h"

// Half a vector of floats, and as many doubles, which fill a register.
typedef float short_floats __attribute__((vector_size(2 * LANES)));
typedef double wide __attribute__((vector_size(4 * LANES)));
typedef int64_t wide_bits __attribute__((vector_size(4 * LANES)));
typedef uint64_t unsigned_wide_bits __attribute__((vector_size(4 * LANES)));

// Added to a small double, this leaves its nearest integer in the low bits.
#define WIDE_ROUNDER 0x1.8p52
#define PI 0x1.921fb54442d18p1
#define WIDE_LN2 0x1.62e42fefa39efp-1

INLINE wide either(wide_bits mask, wide a, wide b) {
  return (wide)((mask & (wide_bits)a) | (~mask & (wide_bits)b));
}

INLINE wide wide_magnitude(wide x) { return (wide)((wide_bits)x & INT64_MAX); }

INLINE wide wide_splat(double x) { return x - (wide){0}; }

INLINE wide shifted_left(wide x, int places) { return (wide)((unsigned_wide_bits)x << places); }

INLINE wide with_sign_flipped(wide x, wide sign) {
  return (wide)((wide_bits)x ^ ((wide_bits)sign & INT64_MIN));
}

// Applies a function of doubles, which takes one more number, to each half of a vector.
INLINE vec in_double(wide function(wide, double), vec x, double number) {
  union {
    vec whole;
    short_floats halves[2];
  } v = {x};
  UNROLLED
  for (int i = 0; i < 2; i++) {
    v.halves[i] = __builtin_convertvector(
        function(__builtin_convertvector(v.halves[i], wide), number), short_floats);
  }
  return v.whole;
}

// Returns x / pi, less an even number. These parts of 1 / pi have 28 bits each, so their products
// with a float are exact, and there are enough of them for the largest.
INLINE wide half_turns(wide x, int parts) {
  static const double inverse[] = {0x517cc1bp-28,  0x727220ap-56,  0x94fe13ap-84, 0xbe8fa9ap-112,
                                   0x6ee06dbp-140, 0x14acc9ep-168, 0x21c820fp-196};
  wide turns = {0};
  for (int i = 0; i < parts; i++) {
    const wide product = x * inverse[i], size = wide_magnitude(product);
    // From 2^53 on a double is even. Below that, adding 2^53 rounds it to an even number.
    const wide rest = either(size < 0x1p53, size - (size + 0x1p53 - 0x1p53), size - size);
    turns += with_sign_flipped(rest, product);
  }
  return turns;
}

// Returns the sine of x, moved on by so many half turns.
INLINE wide wide_sine(wide x, double phase, int parts) {
  const wide turns = half_turns(x, parts), rounded = turns + phase + WIDE_ROUNDER;
  const wide r = (turns - (rounded - WIDE_ROUNDER - phase)) * PI, q = r * r;
  const wide tail = 1.0 / 362880 + q * (-1.0 / 39916800 + q * (1.0 / 6227020800));
  const wide sine = r * (1 + q * (-1.0 / 6 + q * (1.0 / 120 + q * (-1.0 / 5040 + q * tail))));
  return with_sign_flipped(sine, shifted_left(rounded, 63));
}

INLINE wide near_sine(wide x, double phase) { return wide_sine(x, phase, 3); }

INLINE wide far_sine(wide x, double phase) { return wide_sine(x, phase, 7); }

// Each angle takes the way that suits it, so that its neighbours change no bit of its result.
INLINE vec sine(vec x, double phase) {
  const ivec far = magnitude(x) > 0x1p20f;
  const vec y = choose((x == 0) & (splat(phase) == 0), x, in_double(near_sine, x, phase));
  return any(far) ? choose(far, in_double(far_sine, x, phase), y) : y;
}

// Takes the angle as a multiple of an eighth of a turn, and a rest whose tangent is under 0.42.
INLINE wide arctangent(wide x, double unused) {
  (void)unused;
  const wide a = wide_magnitude(x);
  const wide_bits steep = a > 2.414213562373095, flat = a < 0.414213562373095;
  const wide t = either(steep, wide_splat(-1), either(flat, a, a - 1)) /
                 either(steep, a, either(flat, wide_splat(1), a + 1));
  const wide q = t * t, q2 = q * q;
  const wide plus = 1 + q2 * (1.0 / 5 + q2 * (1.0 / 9 + q2 * (1.0 / 13 + q2 * (1.0 / 17))));
  const wide minus = 1.0 / 3 + q2 * (1.0 / 7 + q2 * (1.0 / 11 + q2 * (1.0 / 15 + q2 * (1.0 / 19))));
  const wide base =
      either(steep, wide_splat(PI / 2), either(flat, wide_splat(0), wide_splat(PI / 4)));
  return with_sign_flipped(base + t * (plus - q * minus), x);
}

// Returns the logarithm of |x|.
INLINE wide wide_logarithm(wide x) {
  // Zero is read as 2^-1023 and infinity as 2^1024, so their logarithms need mending.
  const wide a = wide_magnitude(x);
  const wide_bits from_root = (wide_bits)a - 0x3fe6a09e667f3bcd;
  const wide m = (wide)((wide_bits)a - (from_root & -(1ll << 52)));
  const wide k = (wide)((wide_bits)wide_splat(WIDE_ROUNDER) + (from_root >> 52)) - WIDE_ROUNDER;
  const wide s = (m - 1) / (m + 1), q = s * s, tail = 2.0 / 9 + q * (2.0 / 11 + q * (2.0 / 13));
  const wide series =
      k * WIDE_LN2 + s * (2 + q * (2.0 / 3 + q * (2.0 / 5 + q * (2.0 / 7 + q * tail))));
  return either(a == 0, wide_splat(-__builtin_inf()), either(a < __builtin_inf(), series, a));
}

INLINE wide wide_exponential(wide raw) {
  // Beyond this, the result is 0 or infinite as a float.
  const wide v = either(raw > 110, wide_splat(110), either(raw < -110, wide_splat(-110), raw));
  const wide rounded = v * (1 / WIDE_LN2) + (WIDE_ROUNDER + 1023);
  const wide r = v - (rounded - (WIDE_ROUNDER + 1023)) * WIDE_LN2, t = r * r;
  const wide even = 1 + t * (1.0 / 2 + t * (1.0 / 24 + t * (1.0 / 720 + t * (1.0 / 40320))));
  const wide odd = 1 + t * (1.0 / 6 + t * (1.0 / 120 + t * (1.0 / 5040)));
  return (even + r * odd) * shifted_left(rounded, 52);
}

// Returns |x| to a power that is finite and not 0.
INLINE wide wide_power(wide x, double exponent) {
  return wide_exponential(exponent * wide_logarithm(x));
}

INLINE wide wide_raise(wide x, double base) {
  return wide_exponential(x * wide_logarithm(wide_splat(base)));
}

// A negative number has no fractional power, and keeps its sign under an odd one.
INLINE vec power(vec x, float exponent) {
  const bool small = exponent < 0x1p24f && exponent > -0x1p24f;
  const vec y = in_double(wide_power, x, exponent);
  if (small && exponent != (int)exponent)
    return choose((x < 0) & (x > -__builtin_inff()), splat(__builtin_nanf("")), y);
  return small && (int)exponent % 2 != 0 ? (vec)((ivec)y | ((ivec)x & INT32_MIN)) : y;
}
