package ai.rondo.internal.kernel;

/** The common recurrent cells, with their usual activations and no clip, which may be fused. */
public enum CellForm {
  RNN_TANH(1, 1),
  RNN_RELU(1, 1),

  /**
   * GRU with {@code linear_before_reset}. Its sums are three blocks from W, and then three from R.
   */
  GRU_LINEAR(1, 6),

  /**
   * GRU without {@code linear_before_reset}. It keeps r ⊙ h in the place where other cells keep c,
   * and only its forward pass is fused.
   */
  GRU_RESET(2, 6),

  LSTM(2, 4),
  SRU_TANH(3, 4),
  SRU_IDENTITY(3, 4);

  /** How many of h, c and the mask a row keeps. */
  public final int states;

  /** The blocks of H sums in a row. */
  public final int sums;

  CellForm(int states, int sums) {
    this.states = states;
    this.sums = sums;
  }
}
