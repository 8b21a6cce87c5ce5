package ai.rondo.internal.ops.recurrent;

/** The vectors that a batch row carries from step to step. */
enum State {
  HIDDEN(Input.INITIAL_H, 0),
  CELL(Input.INITIAL_C, 0),
  /** SRU's mask, which is a state that never changes. */
  MASK(Input.MASK, 1);

  /** The input that gives the first value. */
  final Input initial;

  /** The first value when that input is omitted. */
  final double fallback;

  State(Input initial, double fallback) {
    this.initial = initial;
    this.fallback = fallback;
  }
}
