// What the forward and backward passes of the fused cells share. The Java classes RnnCell, GruCell,
// LstmCell and SruCell give the equations, and CellLayout says where the vectors lie.
#pragma once

#include "commands.h"
#include "curves.h"

// In the order of the Java enum CellForm.
enum form { RNN_TANH, RNN_RELU, GRU_LINEAR, GRU_RESET, LSTM, SRU_TANH, SRU_IDENTITY };

// The blocks of H values in the sums and in the deltas.
enum { GRU_Z, GRU_R, GRU_N, GRU_RECURRENT };
enum { LSTM_I, LSTM_O, LSTM_F, LSTM_G, LSTM_PEEPHOLES };
enum { SRU_CANDIDATE, SRU_F, SRU_R, SRU_SKIP, SRU_PEEPHOLES };

// The slots of a row's states, and of their gradients.
enum { HIDDEN, CELL, MASK };

// The rows of one step.
struct step {
  int form, rows, hidden, slot;
  float *states;
  int states_row;
  float *sums;
  int sums_row;
  const float *peepholes;
} PACKED;

// One vector of units of one batch row. Lanes past the last unit hold arbitrary values.
struct units {
  ptrdiff_t hidden, slot;
  float *states;
  const float *sums, *peepholes;  // The peepholes may be NULL.
};

INLINE struct units row_of(const struct step *s, ptrdiff_t i) {
  return (struct units){s->hidden, s->slot, s->states + i * s->states_row,
                        s->sums + i * s->sums_row, s->peepholes};
}

INLINE struct units units_at(struct units u, int j) {
  return (struct units){u.hidden, u.slot, u.states + j, u.sums + j,
                        u.peepholes == NULL ? NULL : u.peepholes + j};
}

INLINE vec state(struct units u, int slot) { return load(u.states + slot * u.slot); }

INLINE vec sum(struct units u, int block) { return load(u.sums + block * u.hidden); }

// Returns p * x + y for a block p of the peepholes.
INLINE vec peep(struct units u, int block, vec x, vec y) {
  return u.peepholes == NULL ? y : fused(load(u.peepholes + block * u.hidden), x, y);
}

INLINE vec blend(vec share, vec a, vec b) { return fused(share, a, (1 - share) * b); }

INLINE vec rnn_state(struct units u, enum form form) {
  return form == RNN_TANH ? hyperbolic_tangent(sum(u, 0)) : at_least(sum(u, 0), 0);
}

INLINE vec gru_gate(struct units u, int block) {
  return gate(sum(u, block) + sum(u, GRU_RECURRENT + block));
}

// With GRU_RESET, r is already in the product with R.
INLINE vec gru_candidate(struct units u, enum form form, vec r) {
  vec product = sum(u, GRU_RECURRENT + GRU_N);
  return hyperbolic_tangent(form == GRU_LINEAR ? fused(r, product, sum(u, GRU_N))
                                               : product + sum(u, GRU_N));
}

INLINE vec lstm_gate(struct units u, int block, vec c) {
  return gate(peep(u, block, c, sum(u, block)));
}

INLINE vec lstm_cell(vec f, vec c, vec i, vec g) { return flush(fused(f, c, i * g)); }

INLINE vec sru_gate(struct units u, int block, vec c) {
  return gate(peep(u, block - SRU_F, c, sum(u, block)));
}

INLINE vec sru_activation(enum form form, vec c) {
  return form == SRU_TANH ? hyperbolic_tangent(c) : c;
}
