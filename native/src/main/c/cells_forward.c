// The fused cells, forward: one step's gates, or a run of whole steps.
#include "cells.h"
#include "product.h"

INLINE void set_state(struct units u, int slot, vec value) {
  store(u.states + slot * u.slot, value);
}

INLINE void rnn(struct units u, enum form form) { set_state(u, HIDDEN, flush(rnn_state(u, form))); }

INLINE void gru_reset(struct units u, enum form form) {
  (void)form;
  set_state(u, CELL, flush(gru_gate(u, GRU_R) * state(u, HIDDEN)));
}

INLINE void gru(struct units u, enum form form) {
  vec n = gru_candidate(u, form, form == GRU_LINEAR ? gru_gate(u, GRU_R) : splat(1));
  set_state(u, HIDDEN, flush(blend(gru_gate(u, GRU_Z), state(u, HIDDEN), n)));
}

// LSTM takes two passes, since the processor overlaps short chains of operations better.
INLINE void lstm_first(struct units u, enum form form) {
  (void)form;
  vec c = state(u, CELL), g = hyperbolic_tangent(sum(u, LSTM_G));
  set_state(u, CELL, lstm_cell(lstm_gate(u, LSTM_F, c), c, lstm_gate(u, LSTM_I, c), g));
}

INLINE void lstm_second(struct units u, enum form form) {
  (void)form;
  vec c = state(u, CELL);
  set_state(u, HIDDEN, flush(lstm_gate(u, LSTM_O, c) * hyperbolic_tangent(c)));
}

INLINE void sru(struct units u, enum form form) {
  vec c = state(u, CELL), r = sru_gate(u, SRU_R, c);
  c = flush(blend(sru_gate(u, SRU_F, c), c, sum(u, SRU_CANDIDATE)));
  set_state(u, CELL, c);
  set_state(u, HIDDEN, flush(blend(r, sru_activation(form, c) * state(u, MASK), sum(u, SRU_SKIP))));
}

INLINE void each(const struct step s, void pass(struct units, enum form)) {
  for (int i = 0; i < s.rows; i++) {
    const struct units row = row_of(&s, i);
    for (int j = 0; j < s.hidden; j += LANES) pass(units_at(row, j), s.form);
  }
}

static void reset(const struct step *s) { each(*s, gru_reset); }

static void advance(const struct step *s) {
  switch (s->form) {
    case RNN_TANH:
    case RNN_RELU:
      each(*s, rnn);
      break;
    case GRU_LINEAR:
    case GRU_RESET:
      each(*s, gru);
      break;
    case LSTM:
      each(*s, lstm_first);
      each(*s, lstm_second);
      break;
    case SRU_TANH:
    case SRU_IDENTITY:
      each(*s, sru);
      break;
  }
}

// A part of R's transpose, with its columns padded to whole vectors.
struct recurrence {
  struct panels panels;
  int columns;
} PACKED;

// Multiplies a state by a part of R, into the sums from a block on. GRU starts from its bias, and
// the other cells from the sums themselves.
INLINE void recur(const struct step *s, int slot, struct recurrence r, int block, const float *bias,
                  bool right_to_left) {
  float *sums = s->sums + (ptrdiff_t)block * s->hidden;
  const float *first = bias == NULL ? NULL : bias + (ptrdiff_t)block * s->hidden;
  run_product(&(struct product){
      .rows = s->rows,
      .depth = s->hidden,
      .columns = r.columns,
      .a = s->states + (ptrdiff_t)slot * s->slot,
      .a_row = s->states_row,
      .a_depth = 1,
      .b = r.panels,
      .start = block == 0 ? sums : first,
      .start_row = block == 0 ? s->sums_row : 0,
      .c = sums,
      .c_row = s->sums_row,
      .right_to_left = right_to_left,
  });
}

// Steps read R in opposite orders, so that each starts on what the last one left in the cache.
static void take(const struct step *s, const struct recurrence r[2], const float *bias, bool odd) {
  if (s->form == GRU_LINEAR || s->form == GRU_RESET) {
    recur(s, HIDDEN, r[0], GRU_RECURRENT, bias, odd);
  } else if (r[0].columns > 0) {
    recur(s, HIDDEN, r[0], 0, NULL, odd);
  }
  if (s->form == GRU_RESET) {
    reset(s);
    recur(s, CELL, r[1], GRU_RECURRENT + GRU_N, bias, odd);
  }
  advance(s);
}

static void record(const struct step *s, float *y, ptrdiff_t y_row) {
  for (int i = 0; i < s->rows; i++) {
    const float *h = s->states + (ptrdiff_t)i * s->states_row;
    for (int j = 0; j < s->hidden; j += LANES)
      store_upto(y + i * y_row + j, load(h + j), s->hidden - j);
  }
}

enum part { WHOLE, ADVANCE, RESET };

struct cells {
  struct step step;
  int part;
  // Only whole steps have the rest.
  int steps;
  const float *bias;
  struct recurrence r[2];
  float *y;
  int y_step, y_row;
} PACKED;

void run_cells(const struct cells *c) {
  struct step s = c->step;
  if (c->part != WHOLE) {
    c->part == RESET ? reset(&s) : advance(&s);
    return;
  }
  for (ptrdiff_t t = 0; t < c->steps; t++, s.sums += (ptrdiff_t)s.rows * s.sums_row) {
    take(&s, c->r, c->bias, t % 2 == 1);
    if (c->y != NULL) record(&s, c->y + t * c->y_step, c->y_row);
  }
}

// The formulas of the Java interface GateKernel, for the cells that have no fused form.
enum formula { PRODUCT, SUM_OF_PRODUCTS, BLEND, TIMES_SLOPE };

struct gates {
  int formula;
  float floor;
  int n;
  float *y;
  const float *a, *b, *c, *d;
} PACKED;

void run_gates(const struct gates *command) {
  const struct gates g = *command;
  for (int i = 0; i < g.n; i += LANES) {
    const int left = g.n - i;
    const vec a = load_upto(g.a + i, left), b = load_upto(g.b + i, left),
              c = load_upto(g.c + i, left);
    const vec y = g.formula == PRODUCT           ? a * b
                  : g.formula == SUM_OF_PRODUCTS ? fused(a, b, c * load_upto(g.d + i, left))
                  : g.formula == BLEND           ? blend(c, a, b)
                                                 : a * b * (c - g.floor) * (1 - c);
    store_upto(g.y + i, flush(y), left);
  }
}
