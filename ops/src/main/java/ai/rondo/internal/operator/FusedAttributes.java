package ai.rondo.internal.operator;

/**
 * The attributes by which a node takes over its neighbours. Fusion adds them after the model has
 * been checked against its schemas, so a file that has them is refused.
 */
public final class FusedAttributes {
  /**
   * The operator to apply to the results: Clip, LeakyRelu, HardSigmoid, HardSwish, Sigmoid or Tanh.
   */
  public static final String ACTIVATION = "fused activation";

  /** The activation's alpha, or Clip's lower limit. */
  public static final String ALPHA = "fused alpha";

  /** The activation's beta, or Clip's upper limit. */
  public static final String BETA = "fused beta";

  /** The tensor [columns] that MatMul's sums start from. */
  public static final String BIAS = "fused bias";

  /** The kernel of a MaxPool that Conv applies last, whose windows lie side by side. */
  public static final String POOL = "fused pool";

  /**
   * Makes a Round do what QuantizeLinear and DequantizeLinear do in turn. It has four numbers: the
   * scale to divide by, the lowest and the highest level less the zero point, and the scale to
   * multiply by.
   */
  public static final String LEVELS = "fused levels";

  private FusedAttributes() {}
}
