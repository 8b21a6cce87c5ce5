// The direct convolution by weights in an integer format. The operands swap places: the tiles take
// the filters as their rows, and the rounded patches of a strip of positions as their panels.
#include "rounding.h"

#define WIDEST 4
#define MOST_POSITIONS (WIDEST * LANES)

// One group's filters from the `first` on, applied at n positions. The offsets of the taps follow.
struct patches {
  int taps, n, first, count;
  struct panels w;
  const float *bias, *x;
  float *y;
  int y_row;
} PACKED;

// The product of some filters of one panel with a strip's patches, within one band.
struct work {
  struct product product;
  const float *filter_scales, *biases;
  float scales[MOST_POSITIONS];
  uint32_t excesses[MOST_POSITIONS];
};

INLINE uvec add_product(uvec sum, const float *a, ptrdiff_t a_row UNUSED, uvec patches,
                        bool narrow) {
  return dot_signed(sum, splat_word(a), patches, narrow);
}

INLINE vec finish(const struct product *p, uvec sum, int i, int j, bool narrow) {
  const struct work *w = work_of(p);
  const uvec whole = is_shifted(narrow) ? sum - load_words(w->excesses + j) : sum;
  return unscale(whole, load(w->scales + j), splat(w->filter_scales[i])) + w->biases[i];
}

#include "tiles.h"

// A band of the patches of one vector of positions.
struct taps {
  const float *x;
  const int *offsets;
  struct band band;
};

INLINE vec tap(struct taps t, int k) { return load(t.x + t.offsets[k]) * t.band.gains[k]; }

// Sums in the order that vectors along a patch would: by lane, and then the lanes by halves.
INLINE vec measure_patches(struct taps t, bool narrow) {
  vec lanes[LANES];
  UNROLLED
  for (int l = 0; l < LANES; l++) lanes[l] = splat(0);
  int k = 0;
  for (; k + LANES <= t.band.depth; k += LANES) {
    UNROLLED
    for (int l = 0; l < LANES; l++) lanes[l] = measure(lanes[l], tap(t, k + l), narrow);
  }
  UNROLLED
  for (int l = 0; l < LANES - 1; l++) {
    if (k + l < t.band.depth) lanes[l] = measure(lanes[l], tap(t, k + l), narrow);
  }
  UNROLLED
  for (int half = LANES / 2; half > 0; half /= 2) {
    UNROLLED
    for (int l = 0; l < half; l++) lanes[l] = join_measures(lanes[l], lanes[l + half], narrow);
  }
  return lanes[0];
}

// Writes the word that starts with tap k. At an end of the band, some of its taps may be missing.
INLINE void round_word(struct taps t, int k, vec inverse, bool at_end, uint32_t *to, uvec *excess,
                       bool narrow) {
  const int bits = 32 / per_word(narrow);
  uvec word = {0};
  UNROLLED
  for (int e = 0; e < per_word(narrow); e++) {
    if (at_end && (k + e < 0 || k + e >= t.band.depth)) continue;
    word |= round_by(tap(t, k + e), inverse) << e * bits & (~0u >> (32 - bits)) << e * bits;
  }
  if (is_shifted(narrow)) *excess = add_excess(*excess, word);
  store_words(to + (ptrdiff_t)(k + t.band.lead) * (PANEL / per_word(narrow)), word);
}

// Stages the patches from position j of a strip on. Returns those that must stay in float.
INLINE ivec stage(struct taps t, struct work *w, int j, uint32_t *to, bool narrow) {
  const vec measures = measure_patches(t, narrow);
  const vec scales = choose(is_ordinary(measures), scales_of(measures, narrow), splat(0));
  const vec inverse = 1 / scales;
  uvec excess = {0};
  const int each = per_word(narrow);
  int k = -t.band.lead;
  if (k < 0) round_word(t, k, inverse, true, to, &excess, narrow);
#pragma GCC unroll 2
  for (k = k < 0 ? k + each : 0; k <= t.band.depth - each; k += each) {
    round_word(t, k, inverse, false, to, &excess, narrow);
  }
  if (k < t.band.depth) round_word(t, k, inverse, true, to, &excess, narrow);
  store(w->scales + j, scales);
  store_words(w->excesses + j, excess);

  ivec bits = {0};
  for (k = any(scales == 0) ? 0 : t.band.depth; k < t.band.depth; k++) {
    bits |= (ivec)load(t.x + t.offsets[k]);
  }
  return (scales == 0) & ((bits & INT32_MAX) != 0);
}

// Adds one position's share of a band in float, as the product of rows would.
static void add_patch_in_float(const struct patches *c, struct band band, int position) {
  const int *offsets = (const int *)(c + 1) + band.first, end = c->first + c->count;
  float patch[4 * BAND_WORDS];
  for (int k = 0; k < band.depth; k++) patch[k] = c->x[offsets[k] + position];
  for (int left = c->first & -PANEL; left < end; left += PANEL) {
    const int from = left < c->first ? c->first : left, to = lesser(left + PANEL, end);
    float *y = c->y + (ptrdiff_t)(from - c->first) * c->y_row + position, sums[PANEL];
    struct panels panel = c->w;
    panel.first = (const float *)panel.first + (ptrdiff_t)left / PANEL * panel.length;
    store(sums, splat(0));
    store(sums + LANES, splat(0));
    for (ptrdiff_t f = from; f < to; f++) sums[f - left] = y[(f - from) * c->y_row];
    add_in_float(&panel, band, patch, PANEL, sums);
    for (ptrdiff_t f = from; f < to; f++) y[(f - from) * c->y_row] = sums[f - left];
  }
}

// Adds one band's share to so many positions of every filter.
INLINE void apply_band(const struct patches *c, struct band band, int position, int n,
                       bool narrow) {
  static const float no_biases[PANEL];
  uint32_t staged[BAND_WORDS * MOST_POSITIONS] __attribute__((aligned(64)));
  ivec floats[MOST_POSITIONS / LANES];
  struct work w;
  for (int j = 0; j < n; j += LANES) {
    const struct taps taps = {c->x + position + j, (const int *)(c + 1) + band.first, band};
    floats[j / LANES] =
        stage(taps, &w, j, staged + j / PANEL * band.words * PANEL + j % PANEL, narrow);
  }
  w.product = (struct product){
      .depth = band.words,
      .columns = n,
      .a_row = 1,
      .a_depth = PANEL,
      .b = {.first = staged, .length = band.words * PANEL, .format = c->w.format},
      .start_row = c->y_row,
      .c_row = c->y_row,
  };
  for (int f = c->first, end = f + c->count; f < end; f += w.product.rows) {
    w.product.rows = lesser(end - f, PANEL - f % PANEL);
    w.product.a =
        (const float *)band.weights + (ptrdiff_t)f / PANEL * c->w.words_length + f % PANEL;
    w.product.c = c->y + (ptrdiff_t)(f - c->first) * c->y_row + position;
    w.product.start = band.first > 0 ? w.product.c : NULL;
    w.filter_scales = band.scales + f;
    w.biases = band.first > 0 ? no_biases : c->bias + f;
    multiply(&w.product);
  }
  for (int j = 0; j < n; j += LANES) {
    for (int lane = any(floats[j / LANES]) ? 0 : LANES; lane < LANES; lane++) {
      if (floats[j / LANES][lane]) add_patch_in_float(c, band, position + j + lane);
    }
  }
}

INLINE void apply(const struct patches *c, bool narrow) {
  for (int position = 0; position < c->n; position += MOST_POSITIONS) {
    int first = 0;
    do {
      const struct band band = band_at(&c->w, first, c->taps, narrow);
      apply_band(c, band, position, lesser(MOST_POSITIONS, c->n - position), narrow);
      first += band.depth;
    } while (first < c->taps);
  }
}

static __attribute__((noinline)) void apply_pairs(const struct patches *c) { apply(c, false); }

static __attribute__((noinline)) void apply_quads(const struct patches *c) { apply(c, true); }

void run_patches(const struct patches *c) {
  IS_NARROW(c->w.format) ? apply_quads(c) : apply_pairs(c);
}
