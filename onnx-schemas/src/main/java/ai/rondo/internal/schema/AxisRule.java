package ai.rondo.internal.schema;

/**
 * What an operator does to the axes of its inputs. The rules that take traits serve many operators;
 * each of the others is named after the operator that it describes.
 */
public enum AxisRule {
  /** Nothing is known. An analysis must check such an operator in some other way, or refuse it. */
  OPAQUE,

  /** Any element of a result may depend on any element of an input, and on where that lies. */
  MIXES,

  /**
   * Each element is computed from those at the same place in the broadcast inputs. If only some
   * inputs are broadcast, {@code operands=0,1} lists them, and {@code ignores=1} names one of which
   * only the type is read.
   */
  ELEMENTWISE,

  /**
   * The first input is mixed along one axis and keeps its shape. The attribute {@code axis} names
   * the axis, or the one that {@code attribute=NAME} gives, or the input that {@code input=1}
   * gives; {@code axis=-1} is the default. With {@code resizes}, that axis changes its size.
   */
  ALONG,

  /** As {@link #ALONG}, but all the axes from that one on are mixed. */
  FROM,

  /**
   * The first {@code keep=1} axes of the first input are the result's first, and the others are
   * mixed. The result has {@code rank=4} axes or, without that trait, as many as the input.
   */
  LEADING,

  /**
   * The axes in the attribute or input {@code axes} are reduced. With {@code axis=0}, the one in
   * the attribute {@code axis} is, and that is its default.
   */
  REDUCE,

  /** The matrix product of inputs 0 and 1, or of those in {@code operands=0,3}. */
  MATMUL,

  /**
   * The convolution of input 0 with input 1, or of those in {@code operands=0,3}. It pads with
   * zeros, or with the input that {@code fill=2} gives.
   */
  CONV,

  /**
   * A pass over a sequence, laid out as that of LSTM. {@code lengths=4} is the position of {@code
   * sequence_lens}, which the initial states follow, and {@code states=h,c} names the states. If
   * {@code hidden_size} is not the size of each, {@code sizes} names the attributes that are.
   */
  RECURRENT,

  /**
   * LinearAttention, which steps along the axis {@code time=1}. {@code past=3} is the position of
   * its initial state, and {@code states} names that.
   */
  ATTENTION,

  /** CausalConvWithState, with the traits of {@link #ATTENTION}. */
  CAUSAL_CONV,

  BATCH_NORM,
  COL2IM,
  COMPRESS,
  CONCAT,
  CONV_TRANSPOSE,
  DFT,
  EINSUM,
  EXPAND,
  FILL,
  FLATTEN,
  GATHER,
  GATHER_ELEMENTS,
  GEMM,
  GLOBAL_POOL,
  GRID_SAMPLE,
  IF,
  MEAN_VARIANCE,
  ONE_HOT,
  PAD,
  POOL,
  RANGE,
  RESHAPE,
  RESIZE,
  SCAN,
  SCATTER,
  SHAPE,
  SIZE,
  SLICE,
  SOFTMAX,
  SPLIT,
  SQUEEZE,
  STFT,
  TILE,
  TRANSPOSE,
  UNSQUEEZE
}
