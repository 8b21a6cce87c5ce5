package ai.rondo.internal.ops.recurrent;

/** Every output that some recurrent operator has. Each holds the values of one state. */
enum Output {
  Y("Y", State.HIDDEN, true),
  Y_H("Y_h", State.HIDDEN, false),
  Y_C("Y_c", State.CELL, false),
  C("C", State.CELL, true);

  private final String label;
  final State state;

  /** Whether it holds the state after every step, and not just after the last. */
  final boolean everyStep;

  Output(String label, State state, boolean everyStep) {
    this.label = label;
    this.state = state;
    this.everyStep = everyStep;
  }

  /** Returns the name in the operator's schema. */
  @Override
  public String toString() {
    return label;
  }
}
