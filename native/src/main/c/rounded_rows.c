// The product by weights in an integer format. A lies row by row, and is rounded as it is needed.
#include "rounding.h"

#define MOST_ROWS 132

// The staged words lie on the stack, well within the 80 KB that the JVM keeps for native code.
#define STAGED_WORDS (MOST_ROWS / 2 * (BAND_WORDS + LANES))

// The product of some staged rows, within one band.
struct work {
  struct product product;
  float scales[MOST_ROWS];
  uint32_t excesses[MOST_ROWS];
};

INLINE uvec add_product(uvec sum, const float *a, ptrdiff_t a_row UNUSED, uvec weights,
                        bool narrow) {
  return dot_signed(sum, weights, splat_word(a), narrow);
}

INLINE vec finish(const struct product *p, uvec sum, int i, int j, bool narrow) {
  const struct work *w = work_of(p);
  return unscale(sum - (is_shifted(narrow) ? w->excesses[i] : 0), splat(w->scales[i]),
                 load(p->b.scales + j));
}

#include "tiles.h"

// Runs a statement for each vector x of a row times its gains, which starts at element k.
#define EACH_VECTOR(statement)                                               \
  for (int k = 0; k < band.depth; k += LANES) {                              \
    const vec x = load_upto(row + k, band.depth - k) * load(band.gains + k); \
    statement;                                                               \
  }

// Returns a row's measure, in every lane.
INLINE vec measure_row(const float *row, struct band band, bool narrow) {
  vec lanes = {0};
  EACH_VECTOR(lanes = measure(lanes, x, narrow))
  UNROLLED
  for (int half = LANES / 2; half > 0; half /= 2) {
    lanes = join_measures(lanes, rotated(lanes, half), narrow);
  }
  return lanes;
}

static bool is_zeros(const float *row, int depth) {
  ivec others = {0};
  for (int k = 0; k < depth; k += LANES) others |= load_upto(row + k, depth - k) != 0;
  return !any(others);
}

// Writes a row's integers between zeros. It may write up to a vector past the band's words.
INLINE void round_row(const float *row, struct band band, vec inverse, uint32_t *words,
                      bool narrow) {
  if ((is_shifted(narrow) || band.lead != 0) && band.words > 0) {
    words[0] = 0;
    store_words(words + ((band.words - 1) & -LANES), (uvec){0});
  }
  const int bytes = narrow ? 1 : 2;
  EACH_VECTOR(store_lowest((char *)words + (band.lead + k) * bytes, round_by(x, inverse), bytes))
}

// Adds one band's share to so many rows of C. A row that must stay in float gets a scale of zero.
INLINE void multiply_band(const struct product *p, ptrdiff_t top, int rows, struct band band,
                          uint32_t *staged, int run, bool narrow) {
  struct work w;
  const float *a = p->a + top * p->a_row + band.first;
  const ptrdiff_t a_row = p->a_row;
  int floats[MOST_ROWS], float_count = 0;
  for (int i = 0; i < rows; i++) {
    const float *row = a + i * a_row;
    const vec measures = measure_row(row, band, narrow);
    w.scales[i] = scales_of(measures, narrow)[0];
    if (!(measures[0] >= LEAST_MEASURE && measures[0] <= MOST_MEASURE)) {
      w.scales[i] = 0;
      if (!is_zeros(row, band.depth)) floats[float_count++] = i;
    }
  }
  // Whatever the integers of a row are, a scale of zero takes them to zero.
  for (int i = 0; i < rows; i++) {
    round_row(a + i * a_row, band, splat(1 / w.scales[i]), staged + i * run, narrow);
  }
  for (int i = 0; is_shifted(narrow) && i < rows; i++) {
    uvec excess = {0};
    for (int k = 0; k < band.words; k += LANES)
      excess = add_excess(excess, load_words(staged + i * run + k));
    w.excesses[i] = total(excess);
  }

  float *c = p->c + top * p->c_row;
  w.product = (struct product){
      .rows = rows,
      .depth = band.words,
      .columns = p->columns,
      .a = (const float *)staged,
      .a_row = run,
      .a_depth = 1,
      .b = {band.weights, p->b.words_length, p->b.format, .scales = band.scales},
      .start = band.first > 0     ? c
               : p->start == NULL ? NULL
                                  : p->start + top * p->start_row,
      .start_row = band.first > 0 ? p->c_row : p->start_row,
      .c = c,
      .c_row = p->c_row,
      .distant = p->distant,
      .right_to_left = p->right_to_left,
  };
  multiply(&w.product);
  for (int f = 0; f < float_count; f++) {
    const ptrdiff_t i = floats[f];
    add_in_float(&p->b, band, a + i * a_row, p->columns, c + i * p->c_row);
  }
}

INLINE void multiply_bands(const struct product *p, bool narrow) {
  uint32_t staged[STAGED_WORDS + LANES] __attribute__((aligned(64)));
  const int run = (p->b.band / per_word(narrow) + LANES) & -LANES;
  int height = p->rows;
  if (height > MOST_ROWS || height * run > STAGED_WORDS) {
    // As few parts as fit, of nearly equal numbers of whole tiles.
    const int most = lesser(MOST_ROWS, STAGED_WORDS / run) / TALLEST;
    const int tile_count = (p->rows + TALLEST - 1) / TALLEST,
              parts = (tile_count + most - 1) / most;
    height = (tile_count + parts - 1) / parts * TALLEST;
  }
  for (int top = 0; top < p->rows; top += height) {
    int first = 0;
    do {
      const struct band band = band_at(&p->b, first, p->depth, narrow);
      multiply_band(p, top, lesser(height, p->rows - top), band, staged, run, narrow);
      first += band.depth;
    } while (first < p->depth);
  }
}

static __attribute__((noinline)) void multiply_pairs(const struct product *p) {
  multiply_bands(p, false);
}

static __attribute__((noinline)) void multiply_quads(const struct product *p) {
  multiply_bands(p, true);
}

void multiply_rounded(const struct product *p) {
  is_narrow(p) ? multiply_quads(p) : multiply_pairs(p);
}
