// The Fourier transform of real frames, which the Java interface FourierKernel describes. Each
// frame is a column, so vectors run across frames, and no frame's result depends on another.
#include "commands.h"
#include "lanes.h"

struct fourier {
  int n, frames, filters, cosines_at, sines_at;
  float sine_sign;
  const float *table;  // The window, then the cosines and the sines of 0 to n / 2 steps of a turn.
  const float *weights, *x;
  float *work, *y;
} PACKED;

struct complex {
  float *re, *im;
};

// One pass of Stockham's algorithm, on `length` points that are each a run of floats.
INLINE void butterflies(struct complex x, struct complex y, int length, int run,
                        const float *cosines, const float *sines, int turn) {
  for (int p = 0; p < length / 2; p++) {
    const float c = cosines[p * turn], s = sines[p * turn];
    for (int j = 0; j < run; j += LANES) {
      const int a = p * run + j, b = a + length / 2 * run, to = a + p * run, left = run - j;
      const vec a_re = load_upto(x.re + a, left), a_im = load_upto(x.im + a, left);
      const vec b_re = load_upto(x.re + b, left), b_im = load_upto(x.im + b, left);
      const vec re = a_re - b_re, im = a_im - b_im;
      store_upto(y.re + to, a_re + b_re, left);
      store_upto(y.im + to, a_im + b_im, left);
      store_upto(y.re + to + run, fused(re, splat(c), im * s), left);
      store_upto(y.im + to + run, fused(im, splat(c), re * -s), left);
    }
  }
}

// Returns a mask of the elements that are not finite, or so large that their sums may not be.
INLINE ivec wild(vec x) { return ~(magnitude(x) < 1e30f); }

// Differences would turn an infinity into NaN, so a frame that has one takes the plain sums.
static void mend_wild_frames(const struct fourier *f) {
  for (int j = 0; j < f->frames; j++) {
    bool is_wild = false;
    for (int k = 0; k < f->n; k++) is_wild |= wild(splat(f->x[k * f->frames + j]))[0];
    for (int filter = 0; is_wild && filter < f->filters; filter++) {
      const float *w = f->weights + (ptrdiff_t)(filter & -4) * f->n + filter % 4;
      float sum = 0;
      for (int k = 0; k < f->n; k++) sum = __builtin_fmaf(w[4 * k], f->x[k * f->frames + j], sum);
      f->y[filter * f->frames + j] = sum;
    }
  }
}

// Takes the even and the odd samples as the two parts of half as many complex ones.
void run_fourier(const struct fourier *command) {
  const struct fourier f = *command;
  const int points = f.n / 2, frames = f.frames, size = points * frames;
  const float *window = f.table, *cosines = window + f.n, *sines = cosines + points + 1;
  struct complex z = {f.work, f.work + size}, other = {f.work + 2 * size, f.work + 3 * size};
  ivec any_wild = {0};
  for (int p = 0; p < points; p++) {
    for (int j = 0; j < frames; j += LANES) {
      const vec even = load_upto(f.x + 2 * p * frames + j, frames - j);
      const vec odd = load_upto(f.x + (2 * p + 1) * frames + j, frames - j);
      any_wild |= wild(even) | wild(odd);
      store_upto(z.re + p * frames + j, even * window[2 * p], frames - j);
      store_upto(z.im + p * frames + j, odd * window[2 * p + 1], frames - j);
    }
  }
  for (int length = points, run = frames, turn = 2; length > 1; length /= 2, run *= 2, turn *= 2) {
    butterflies(z, other, length, run, cosines, sines, turn);
    const struct complex done = other;
    other = z;
    z = done;
  }
  for (int k = 0; k <= points; k++) {
    const int a = (k & (points - 1)) * frames, b = (-k & (points - 1)) * frames;
    const float c = cosines[k], s = sines[k];
    for (int j = 0; j < frames; j += LANES) {
      const int left = frames - j;
      const vec a_re = load_upto(z.re + a + j, left), a_im = load_upto(z.im + a + j, left);
      const vec b_re = load_upto(z.re + b + j, left), b_im = load_upto(z.im + b + j, left);
      const vec odd_re = a_im + b_im, odd_im = b_re - a_re;
      const vec re = fused(odd_re, splat(c), fused(odd_im, splat(s), a_re + b_re));
      const vec im = fused(odd_im, splat(c), fused(odd_re, splat(-s), a_im - b_im));
      if (f.cosines_at >= 0) store_upto(f.y + (f.cosines_at + k) * frames + j, re * 0.5f, left);
      if (f.sines_at >= 0)
        store_upto(f.y + (f.sines_at + k) * frames + j, im * (-0.5f * f.sine_sign), left);
    }
  }
  if (any(any_wild)) mend_wild_frames(&f);
}
