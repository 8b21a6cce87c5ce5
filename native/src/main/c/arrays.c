// Element-wise loops and folds, which the Java enums Op and Fold define.
#include "commands.h"
#include "curves.h"
#include "lanes.h"
#include "wide.h"

// These are in the order of the Java enums Op, ArrayKernels.Repeats and Fold.
enum op {
  FILL,
  AFFINE,
  DIVIDE_BY,
  RECIPROCAL,
  LEAK,
  CLAMP,
  LEVEL,
  ABS,
  FLUSH,
  HARD_SWISH,
  SQRT,
  SIGMOID,
  GATE,
  TANH,
  EXP,
  LOG,
  SIN,
  COS,
  ATAN,
  POWER,
  RAISE,
  TO_FLOAT16,
  TO_BFLOAT16,
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  RECTIFY,
  MAXIMUM,
  MINIMUM,
  ADD_SCALED,
  HORNER
};
enum repeats { NEITHER, FIRST, SECOND };
enum { SUM, DOT, LARGEST, SMALLEST };

#define LN2_HIGH 0x1.63p-1f
#define LN2_LOW -2.1219444e-4f
#define SQRT_HALF_BITS 0x3f3504f3
#define INFINITE __builtin_inff()

// Takes 2^k as the product of two powers, since it may be subnormal or too large for a float. At
// -176 both are 0, which gives 0 without the slow path of an underflow.
INLINE vec exponential(vec x) {
  vec v = at_most(choose(x < UNDERFLOW, splat(-176), x), OVERFLOW);
  vec rounded = fused(v, splat(LOG2_E), splat(ROUNDER + 127)), k = rounded - (ROUNDER + 127);
  vec r = fused(k, splat(-LN2_LOW), fused(k, splat(-LN2_HIGH), v));
  const uvec both = (uvec)rounded, first = both >> 1;
  return fused(growth(r), r, splat(1)) * (vec)(first << 23) * (vec)((both - first) << 23);
}

// Writes x as 2^k * m with m near 1, and ln m as 2 atanh((m - 1) / (m + 1)).
INLINE vec logarithm(vec x) {
  const ivec subnormal = x < 0x1p-126f;
  const ivec bits = (ivec)magnitude(choose(subnormal, x * 0x1p23f, x));
  const ivec exponent = (bits - SQRT_HALF_BITS) >> 23;
  vec m = (vec)(bits - exponent * (1 << 23));
  vec k = __builtin_convertvector(exponent - (subnormal & 23), vec);
  vec s = (m - 1) / (m + 1), q = s * s;
  vec p = fused(fused(q, splat(2.0f / 9), splat(2.0f / 7)), q, splat(2.0f / 5));
  p = fused(fused(p, q, splat(2.0f / 3)), q, splat(2));
  vec y = choose(x < INFINITE, p * s + k * LN2, x);
  return choose(x < 0, splat(__builtin_nanf("")), choose(x == 0, splat(-INFINITE), y));
}

INLINE vec square_root(vec x) {
#if defined(EMULATED_LANES)
  for (int lane = 0; lane < LANES; lane++) x[lane] = __builtin_sqrtf(x[lane]);
  return x;
#elif defined(__AVX512F__)
  return _mm512_sqrt_ps(x);
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(x);
#else
  return vsqrtq_f32(x);
#endif
}

INLINE vec leak(vec x, vec slope) { return choose(x < 0, x * slope, x); }

INLINE vec hard_swish(vec x) { return x * at_most(at_least(x * (1.0f / 6) + 0.5f, 0), 1); }

INLINE vec to_float16(vec x) {
  half bits[LANES];
  store_halves(bits, x);
  return load_halves(bits);
}

// Adding the even number drops the fraction, half to even.
INLINE vec level(vec x, float low, float high) {
  return at_most(choose(x > low, x, splat(low)), high) + 0x1.8p23f - 0x1.8p23f;
}

// Rounds half to even at the 16th bit. A NaN might carry into the sign, so it is left as it is.
INLINE vec to_bfloat16(vec x) {
  const uvec bits = (uvec)x;
  return choose(x != x, x, (vec)((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000u));
}

struct map {
  int op, repeats;
  float p, q;
  int rows, n;
  const float *a;
  int a_row;
  const float *b;
  int b_row;
  float *y;
  int y_row;
} PACKED;

// Sets each row of y, a vector at a time. The expression reads its operands as A and B.
#define EACH(form, expression)                                                       \
  for (int row = 0; row < rows; row++, a += a_row, b += b_row, y += y_row) {         \
    const enum repeats repeats __attribute__((unused)) = form;                       \
    const vec repeated __attribute__((unused)) = splat(form == NEITHER ? 0           \
                                                       : form == FIRST ? *a          \
                                                                       : *b);        \
    ptrdiff_t i = 0;                                                                 \
    _Pragma("GCC unroll 2") for (const int left = LANES; n - i >= LANES; i += LANES) \
        store_upto(y + i, expression, left);                                         \
    const int left = n - i;                                                          \
    if (left > 0) store_part(y + i, expression, left);                               \
  }
#define A (repeats == FIRST ? repeated : load_upto(a + i, left))
#define B (repeats == SECOND ? repeated : load_upto(b + i, left))

#define PLAIN(op, expression) \
  case op:                    \
    EACH(NEITHER, expression) break;

// An operation of which either operand may be one element for each row.
#define BROADCAST(op, expression)     \
  case op:                            \
    if (m->repeats == NEITHER) {      \
      EACH(NEITHER, expression)       \
    } else if (m->repeats == FIRST) { \
      EACH(FIRST, expression)         \
    } else {                          \
      EACH(SECOND, expression)        \
    }                                 \
    break;

void run_map(const struct map *m) {
  const float p = m->p, q = m->q, *a = m->a, *b = m->b;
  const int rows = m->rows, n = m->n;
  const ptrdiff_t a_row = m->a_row, b_row = m->b_row, y_row = m->y_row;
  float *y = m->y;
  if (m->op == ADD && n == 1) {
    // An overlap-add sums elements that lie apart, where a part of a vector is many times slower.
    for (ptrdiff_t row = 0; row < rows; row++) y[row * y_row] = a[row * a_row] + b[row * b_row];
    return;
  }
  switch ((enum op)m->op) {
    PLAIN(FILL, splat(p))
    PLAIN(AFFINE, p * A + q)
    PLAIN(DIVIDE_BY, A / p)
    PLAIN(RECIPROCAL, 1 / A)
    PLAIN(LEAK, leak(A, splat(p)))
    PLAIN(CLAMP, at_most(at_least(A, p), q))
    PLAIN(LEVEL, level(A, p, q))
    PLAIN(ABS, magnitude(A))
    PLAIN(FLUSH, flush(A))
    PLAIN(HARD_SWISH, hard_swish(A))
    PLAIN(SQRT, square_root(A))
    PLAIN(SIGMOID, sigmoid(A, UNDERFLOW))
    PLAIN(GATE, gate(A))
    PLAIN(TANH, hyperbolic_tangent(A))
    PLAIN(EXP, exponential(A))
    PLAIN(LOG, logarithm(A))
    PLAIN(SIN, sine(A, 0))
    PLAIN(COS, sine(A, 0.5))
    PLAIN(ATAN, in_double(arctangent, A, 0))
    PLAIN(POWER, power(A, p))
    PLAIN(RAISE, in_double(wide_raise, A, p))
    PLAIN(TO_FLOAT16, to_float16(A))
    PLAIN(TO_BFLOAT16, to_bfloat16(A))
    BROADCAST(ADD, A + B)
    BROADCAST(SUBTRACT, A - B)
    BROADCAST(MULTIPLY, (A) * (B))
    BROADCAST(DIVIDE, A / B)
    BROADCAST(RECTIFY, leak(A, B))
    BROADCAST(MAXIMUM, larger(A, B))
    BROADCAST(MINIMUM, smaller(A, B))
    PLAIN(ADD_SCALED, p * A + B)
    PLAIN(HORNER, ((A) * (B) + p) * B + q)
  }
}

// Sums a, or its products with b, in floats for a short stretch and in doubles from there on.
INLINE double total(const float *a, const float *b, int n) {
  enum { TOGETHER = 4, STRETCH = 32 * TOGETHER * LANES };
  double total = 0;
  for (int i = 0; i < n;) {
    const int end = i + lesser(n - i, STRETCH);
    vec sums[TOGETHER] = {{0}, {0}, {0}, {0}};
    for (; end - i >= TOGETHER * LANES; i += TOGETHER * LANES) {
      UNROLLED
      for (int v = 0; v < TOGETHER; v++) {
        const vec term = load(a + i + v * LANES);
        sums[v] = b == NULL ? sums[v] + term : fused(term, load(b + i + v * LANES), sums[v]);
      }
    }
    for (; i < end; i += LANES) {
      const vec term = load_upto(a + i, end - i);
      sums[0] = b == NULL ? sums[0] + term : fused(term, load_upto(b + i, end - i), sums[0]);
    }
    vec sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    UNROLLED
    for (int half = LANES / 2; half > 0; half /= 2) sum += rotated(sum, half);
    total += sum[0];
  }
  return total;
}

// Returns the largest of the elements times a sign.
INLINE float greatest(const float *x, int n, float sign) {
  vec best = splat(-INFINITE), other = best;
  ivec invalid = {0};
  int i = 0;
  for (; n - i >= 2 * LANES; i += 2 * LANES) {
    const vec first = sign * load(x + i), second = sign * load(x + i + LANES);
    best = raised(best, first);
    other = raised(other, second);
    invalid |= (first != first) | (second != second);
  }
  for (; i < n; i += LANES) {
    const vec next = choose(lane_numbers() < n - i, sign * load_upto(x + i, n - i), best);
    best = raised(best, next);
    invalid |= next != next;
  }
  best = raised(best, other);
  UNROLLED
  for (int half = LANES / 2; half > 0; half /= 2) {
    best = raised(best, rotated(best, half));
    invalid |= (ivec)rotated((vec)invalid, half);
  }
  return invalid[0] ? __builtin_nanf("") : best[0];
}

struct fold {
  int kind, divisor, rows, n;
  const float *a;
  int a_row;
  const float *b;
  int b_row;
  float *y;
} PACKED;

void run_fold(const struct fold *command) {
  const struct fold f = *command;
  for (ptrdiff_t i = 0; i < f.rows; i++) {
    const float *a = f.a + i * f.a_row, *b = f.b + i * f.b_row;
    const double result = f.kind == SUM       ? total(a, NULL, f.n)
                          : f.kind == DOT     ? total(a, b, f.n)
                          : f.kind == LARGEST ? greatest(a, f.n, 1)
                                              : -greatest(a, f.n, -1);
    f.y[i] = f.divisor == 1 ? result : result / f.divisor;
  }
}
