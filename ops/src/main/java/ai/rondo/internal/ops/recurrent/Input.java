package ai.rondo.internal.ops.recurrent;

/** Every input that some recurrent operator has. */
enum Input {
  X("X"),
  W("W"),
  R("R"),
  B("B"),
  LENGTHS("sequence_lens"),
  INITIAL_H("initial_h"),
  INITIAL_C("initial_c"),
  P("P"),
  WP("Wp"),
  V("V"),
  MASK("mask");

  private final String label;

  Input(String label) {
    this.label = label;
  }

  /** Returns the name in the operator's schema. */
  @Override
  public String toString() {
    return label;
  }
}
