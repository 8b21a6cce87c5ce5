// The product in float, by weights that are floats or, if narrow, float16 values.
#include "product.h"

typedef vec sum_vec;

#define INTEGERS false
#define OPERANDS(vectors, narrow) (vectors + 1)

INLINE bool is_narrow(const struct product *p) { return p->b.format == FLOAT16; }

INLINE ptrdiff_t weight_size(bool narrow) { return narrow ? sizeof(half) : sizeof(float); }

INLINE vec load_weights(const void *from, bool narrow) {
  return narrow ? load_halves(from) : load(from);
}

INLINE vec add_product(vec sum, const float *a, ptrdiff_t a_row UNUSED, vec weights,
                       bool narrow UNUSED) {
  return fused(splat(*a), weights, sum);
}

INLINE vec finish(const struct product *p UNUSED, vec sum, int i UNUSED, int j UNUSED,
                  bool narrow UNUSED) {
  return sum;
}

#include "tiles.h"

void run_product(const struct product *p) {
  p->b.format >= INT16 ? multiply_rounded(p) : multiply(p);
}
