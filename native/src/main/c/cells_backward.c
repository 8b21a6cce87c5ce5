// The backward pass of the fused cells. It takes the gradients of a step's new states, and computes
// the step's deltas (the gradients of the gates' sums) and the gradients of the old states. The
// caller adds the part of those that passes through R.
#include "cells.h"

// The gradients and deltas that go with some units, of which `count` are real.
struct targets {
  float *gradients, *deltas;
  int count;
};

INLINE vec gradient(struct units u, struct targets s, int slot) {
  return load(s.gradients + slot * u.slot);
}

INLINE void set_gradient(struct units u, struct targets s, int slot, vec value) {
  store(s.gradients + slot * u.slot, flush(value));
}

// Writes a block of the deltas and returns it. The next block starts right after the last unit.
INLINE vec set_delta(struct units u, struct targets s, int block, vec value) {
  value = flush(value);
  store_upto(s.deltas + block * u.hidden, value, s.count);
  return value;
}

// The slopes of the two curves, from their values.
INLINE vec sigmoid_slope(vec y) { return y * (1 - y); }
INLINE vec tangent_slope(vec y) { return (1 + y) * (1 - y); }

INLINE void rnn(struct units u, struct targets s, enum form form) {
  vec h = rnn_state(u, form);
  vec slope = form == RNN_TANH ? tangent_slope(h) : choose(h <= 0, splat(0), splat(1));
  set_delta(u, s, 0, gradient(u, s, HIDDEN) * slope);
}

INLINE void gru(struct units u, struct targets s) {
  vec z = gru_gate(u, GRU_Z), r = gru_gate(u, GRU_R), n = gru_candidate(u, GRU_LINEAR, r);
  vec dh = gradient(u, s, HIDDEN);
  vec dn = set_delta(u, s, GRU_N, dh * (1 - z) * tangent_slope(n));
  set_delta(u, s, GRU_Z, dh * (state(u, HIDDEN) - n) * sigmoid_slope(z));
  set_delta(u, s, GRU_R, dn * sum(u, GRU_RECURRENT + GRU_N) * sigmoid_slope(r));
  set_delta(u, s, GRU_RECURRENT, dn * r);
  set_gradient(u, s, HIDDEN, dh * z);
}

INLINE void lstm(struct units u, struct targets s) {
  vec c = state(u, CELL), i = lstm_gate(u, LSTM_I, c), f = lstm_gate(u, LSTM_F, c);
  vec g = hyperbolic_tangent(sum(u, LSTM_G)), new_c = lstm_cell(f, c, i, g);
  vec o = lstm_gate(u, LSTM_O, new_c), squashed = hyperbolic_tangent(new_c);
  vec dh = gradient(u, s, HIDDEN);
  vec d_o = set_delta(u, s, LSTM_O, dh * squashed * sigmoid_slope(o));
  vec dc = peep(u, LSTM_O, d_o, gradient(u, s, CELL) + dh * o * tangent_slope(squashed));
  vec di = set_delta(u, s, LSTM_I, dc * g * sigmoid_slope(i));
  vec df = set_delta(u, s, LSTM_F, dc * c * sigmoid_slope(f));
  set_delta(u, s, LSTM_G, dc * i * tangent_slope(g));
  set_gradient(u, s, CELL, peep(u, LSTM_I, di, peep(u, LSTM_F, df, dc * f)));
  if (u.peepholes != NULL) {
    set_delta(u, s, LSTM_PEEPHOLES + LSTM_I, di * c);
    set_delta(u, s, LSTM_PEEPHOLES + LSTM_O, d_o * new_c);
    set_delta(u, s, LSTM_PEEPHOLES + LSTM_F, df * c);
  }
}

INLINE void sru(struct units u, struct targets s, enum form form) {
  vec c = state(u, CELL), mask = state(u, MASK), candidate = sum(u, SRU_CANDIDATE);
  vec f = sru_gate(u, SRU_F, c), r = sru_gate(u, SRU_R, c);
  vec activated = sru_activation(form, flush(blend(f, c, candidate)));
  vec dy = gradient(u, s, HIDDEN), d_masked = dy * r;
  vec slope = form == SRU_TANH ? tangent_slope(activated) : splat(1);
  vec dc = gradient(u, s, CELL) + d_masked * mask * slope;
  vec df = set_delta(u, s, SRU_F, dc * (c - candidate) * sigmoid_slope(f));
  vec dr = set_delta(u, s, SRU_R, dy * (activated * mask - sum(u, SRU_SKIP)) * sigmoid_slope(r));
  set_delta(u, s, SRU_CANDIDATE, dc * (1 - f));
  set_delta(u, s, SRU_SKIP, dy * (1 - r));
  if (u.peepholes != NULL) {
    set_delta(u, s, SRU_PEEPHOLES, df * c);
    set_delta(u, s, SRU_PEEPHOLES + 1, dr * c);
  }
  set_gradient(u, s, CELL, peep(u, 0, df, peep(u, 1, dr, dc * f)));
  set_gradient(u, s, MASK, fused(d_masked, activated, gradient(u, s, MASK)));
  // An SRU step doesn't read the previous output, so no gradient flows back to it.
  set_gradient(u, s, HIDDEN, splat(0));
}

static void differentiate(enum form form, struct units row, float *gradients, float *deltas) {
  for (int j = 0; j < row.hidden; j += LANES) {
    const struct units u = units_at(row, j);
    const struct targets s = {gradients + j, deltas + j, (int)row.hidden - j};
    if (form == LSTM) {
      lstm(u, s);
    } else if (form == GRU_LINEAR) {
      gru(u, s);
    } else if (form == RNN_TANH || form == RNN_RELU) {
      rnn(u, s, form);
    } else {
      sru(u, s, form);
    }
  }
}

struct slopes {
  struct step step;
  float *gradients, *deltas;
  int deltas_row;
} PACKED;

void run_slopes(const struct slopes *s) {
  for (ptrdiff_t i = 0; i < s->step.rows; i++) {
    differentiate(s->step.form, row_of(&s->step, i), s->gradients + i * s->step.states_row,
                  s->deltas + i * s->deltas_row);
  }
}
