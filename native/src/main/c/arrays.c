// Element-wise loops, which the Java interface ArrayKernels describes. The arithmetic rounds as
// Java's does, so that short runs can stay there. A null operand stands for the result's array.
#include "binding.h"
#include "curves.h"
#include "lanes.h"

// These are in the order of the enums in NativeArrayCalls.
enum unary {
  AFFINE,
  DIVIDE_BY,
  LEAK,
  CLAMP,
  ABS,
  FLUSH,
  HARD_SWISH,
  SQRT,
  SIGMOID,
  TANH,
  EXP,
  LOG
};
enum binary { ADD, SUBTRACT, MULTIPLY, DIVIDE, RECTIFY, MAXIMUM, MINIMUM, ADD_SCALED };

#define LN2_HIGH 0x1.63p-1f
#define LN2_LOW -2.1219444e-4f
#define SQRT_HALF_BITS 0x3f3504f3
#define INFINITE __builtin_inff()

// Sets y[i] for each i below n, a vector at a time. The expression loads its operands with AT.
#define EACH(expression)                                                             \
  {                                                                                  \
    ptrdiff_t i = 0;                                                                 \
    _Pragma("GCC unroll 4") for (const int left = LANES; n - i >= LANES; i += LANES) \
        store_upto(y + i, expression, left);                                         \
    const int left = n - i;                                                          \
    if (left > 0) store_part(y + i, expression, left);                               \
  }
#define AT(array) load_upto(array + i, left)

// Scaling by 2 * 2^(k - 1) reaches the finite results whose 2^k is not.
INLINE vec exponential(vec x) {
  vec v = at_most(choose(x < -NORMAL_LIMIT, splat(-NORMAL_LIMIT - 0.5f), x), OVERFLOW);
  vec rounded = fused(v, splat(LOG2_E), splat(ROUNDER - 1)), k = rounded - (ROUNDER - 1);
  vec r = fused(k, splat(-LN2_LOW), fused(k, splat(-LN2_HIGH), v));
  return 2 * fused(growth(r), r, splat(1)) * power_of_two(rounded);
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

static void unary(enum unary kind, float p, float q, const float *x, float *y, int n) {
  switch (kind) {
    case AFFINE:
      EACH(p * AT(x) + q) break;
    case DIVIDE_BY:
      EACH(AT(x) / p) break;
    case LEAK:
      EACH(leak(AT(x), splat(p))) break;
    case CLAMP:
      EACH(at_most(at_least(AT(x), p), q)) break;
    case ABS:
      EACH(magnitude(AT(x))) break;
    case FLUSH:
      EACH(flush(AT(x))) break;
    case HARD_SWISH:
      EACH(hard_swish(AT(x))) break;
    case SQRT:
      EACH(square_root(AT(x))) break;
    case SIGMOID:
      EACH(sigmoid(AT(x))) break;
    case TANH:
      EACH(hyperbolic_tangent(AT(x))) break;
    case EXP:
      EACH(exponential(AT(x))) break;
    case LOG:
      EACH(logarithm(AT(x))) break;
  }
}

static void binary(enum binary kind, float p, const float *a, const float *b, float *y, int n) {
  switch (kind) {
    case ADD:
      EACH(AT(a) + AT(b)) break;
    case SUBTRACT:
      EACH(AT(a) - AT(b)) break;
    case MULTIPLY:
      EACH(AT(a) * AT(b)) break;
    case DIVIDE:
      EACH(AT(a) / AT(b)) break;
    case RECTIFY:
      EACH(leak(AT(a), AT(b))) break;
    case MAXIMUM:
      EACH(larger(AT(a), AT(b))) break;
    case MINIMUM:
      EACH(smaller(AT(a), AT(b))) break;
    case ADD_SCALED:
      EACH(p * AT(a) + AT(b)) break;
  }
}

INLINE const float *operand(struct pins *pins, jarray array, const float *results, int at) {
  const float *elements = array == NULL ? results : pin(pins, array);
  return elements + at;
}

NATIVE(void, NativeArrayCalls, unary, jint kind, jfloat p, jfloat q, jarray x, jint x_at, jarray y,
       jint y_at, jint n) {
  struct pins pins = no_pins(env);
  float *results = pin(&pins, y);
  const float *from = operand(&pins, x, results, x_at);
  if (!pins.failed) unary(kind, p, q, from, results + y_at, n);
  unpin(&pins);
}

NATIVE(void, NativeArrayCalls, binary, jint kind, jfloat p, jarray a, jint a_at, jarray b,
       jint b_at, jarray y, jint y_at, jint n) {
  struct pins pins = no_pins(env);
  float *results = pin(&pins, y);
  const float *left = operand(&pins, a, results, a_at), *right = operand(&pins, b, results, b_at);
  if (!pins.failed) binary(kind, p, left, right, results + y_at, n);
  unpin(&pins);
}

// Several vectors go through Horner's rule together, since each step waits for the one before.
static void odd_polynomial(const double *c, int terms, const float *x, float *y, int n) {
  enum { TOGETHER = 4 };
  for (int i = 0; i < n; i += TOGETHER * LANES) {
    vec values[TOGETHER], sums[TOGETHER];
    UNROLLED
    for (int v = 0; v < TOGETHER; v++) {
      values[v] = load_upto(x + i + v * LANES, n - i - v * LANES);
      sums[v] = splat((float)c[terms - 1]);
    }
    for (int k = terms - 2; k >= 0; k--) {
      UNROLLED
      for (int v = 0; v < TOGETHER; v++) sums[v] = sums[v] * (values[v] * values[v]) + (float)c[k];
    }
    UNROLLED
    for (int v = 0; v < TOGETHER; v++) {
      store_upto(y + i + v * LANES, sums[v] * values[v], n - i - v * LANES);
    }
  }
}

NATIVE(void, NativeArrayCalls, polynomial, jarray c, jint terms, jarray x, jint x_at, jarray y,
       jint y_at, jint n) {
  struct pins pins = no_pins(env);
  float *results = pin(&pins, y);
  const float *from = operand(&pins, x, results, x_at);
  const double *coefficients = pin(&pins, c);
  if (!pins.failed) odd_polynomial(coefficients, terms, from, results + y_at, n);
  unpin(&pins);
}

// Sums a, or its products with b, in floats for a short stretch and in doubles from there on.
INLINE double total(const float *a, const float *b, int n) {
  typedef double wide __attribute__((vector_size(2 * sizeof(vec))));
  enum { TOGETHER = 4, STRETCH = 32 * TOGETHER * LANES };
  wide totals = {0};
  for (int i = 0; i < n;) {
    vec sums[TOGETHER] = {{0}, {0}, {0}, {0}};
    for (const int end = lesser(n, i + STRETCH); i < end; i += TOGETHER * LANES) {
      UNROLLED
      for (int v = 0; v < TOGETHER; v++) {
        const int at = i + v * LANES;
        const vec term = load_upto(a + at, n - at);
        sums[v] = b == NULL ? sums[v] + term : fused(term, load_upto(b + at, n - at), sums[v]);
      }
    }
    totals += __builtin_convertvector((sums[0] + sums[1]) + (sums[2] + sums[3]), wide);
  }
  double sum = 0;
  for (int lane = 0; lane < LANES; lane++) sum += totals[lane];
  return sum;
}

// Here a null b stands for ones.
NATIVE(jdouble, NativeArrayCalls, total, jarray a, jint a_at, jarray b, jint b_at, jint n) {
  struct pins pins = no_pins(env);
  const float *left = pin(&pins, a), *right = pin(&pins, b);
  const double sum = pins.failed     ? 0
                     : right == NULL ? total(left + a_at, NULL, n)
                                     : total(left + a_at, right + b_at, n);
  unpin(&pins);
  return sum;
}

// Takes at least one vector.
NATIVE(jfloat, NativeArrayCalls, greatest, jarray x, jint x_at, jint n) {
  struct pins pins = no_pins(env);
  const float *from = (const float *)pin(&pins, x) + x_at;
  vec best = {0};
  if (!pins.failed) {
    best = load(from + n - LANES);
    ivec invalid = {0};
    for (int i = 0; n - i > LANES; i += LANES) {
      const vec next = load(from + i);
      best = raised(best, next);
      invalid |= next != next;
    }
    best = (vec)((ivec)best | invalid);
  }
  UNROLLED
  for (int half = LANES / 2; half > 0; half /= 2) {
    best = larger(best, pick(best, best, lane_numbers() + half));
  }
  unpin(&pins);
  return best[0];
}

typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

#ifdef __clang__
#define SHUFFLE __builtin_shufflevector
#else
#define SHUFFLE(a, b, ...) \
  __builtin_shuffle(a, b, (int __attribute__((vector_size(16)))){__VA_ARGS__})
#endif

// Moves bands of 16 rows, so that each line of y is written whole. The last quads overlap.
static void transpose(int rows, int columns, const float *x, ptrdiff_t x_row, float *y,
                      ptrdiff_t y_row) {
  for (int band = 0; band < rows; band += 16) {
    for (int column = 0; column < columns; column += 4) {
      const int j = lesser(column, columns - 4);
      for (int row = band; row < lesser(band + 16, rows); row += 4) {
        const int i = lesser(row, rows - 4);
        quad q[4];
        UNROLLED
        for (int k = 0; k < 4; k++) q[k] = *(const quad *)(x + (i + k) * x_row + j);
        const quad low01 = SHUFFLE(q[0], q[1], 0, 4, 1, 5), low23 = SHUFFLE(q[2], q[3], 0, 4, 1, 5);
        const quad high01 = SHUFFLE(q[0], q[1], 2, 6, 3, 7),
                   high23 = SHUFFLE(q[2], q[3], 2, 6, 3, 7);
        float *to = y + j * y_row + i;
        *(quad *)to = SHUFFLE(low01, low23, 0, 1, 4, 5);
        *(quad *)(to + y_row) = SHUFFLE(low01, low23, 2, 3, 6, 7);
        *(quad *)(to + 2 * y_row) = SHUFFLE(high01, high23, 0, 1, 4, 5);
        *(quad *)(to + 3 * y_row) = SHUFFLE(high01, high23, 2, 3, 6, 7);
      }
    }
  }
}

// Takes at least four rows and columns.
NATIVE(void, NativeArrayCalls, swapAxes, jint rows, jint columns, jarray x, jint x_at, jint x_row,
       jarray y, jint y_at, jint y_row) {
  struct pins pins = no_pins(env);
  const float *from = pin(&pins, x);
  float *to = pin(&pins, y);
  if (!pins.failed) transpose(rows, columns, from + x_at, x_row, to + y_at, y_row);
  unpin(&pins);
}
