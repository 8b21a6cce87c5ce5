package ai.rondo.internal.kernel;

import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;

/**
 * The table of element-wise operations. Each makes y from an element a, for the binary ones also
 * from an element b, and from up to two numbers p and q. NaN propagates. {@link #of} defines them,
 * and computes doubles; each back end has a loop of its own for floats.
 */
public enum Op {
  /** p, whatever a is. */
  FILL,
  AFFINE,
  DIVIDE_BY,
  RECIPROCAL,
  LEAK,
  /** a, limited to [p, q]. Neither limit may be NaN. */
  CLAMP,
  /**
   * a, limited to [p, q] and then rounded half to even. NaN counts as p, as it does in quantising.
   * The limits are under 2²² in size.
   */
  LEVEL,
  ABS,
  /**
   * a, but 0 within a factor of about 2²⁶ of the subnormal numbers, which are many times slower.
   */
  FLUSH,
  HARD_SWISH,
  SQRT,
  /** On floats it is within 3e-7, as {@link #TANH} is. */
  SIGMOID,
  /** The sigmoid of a recurrent gate. A float below 2e-38 is 0, which keeps the cell quick. */
  GATE,
  TANH,
  EXP,
  LOG,
  /** On floats it is within one unit in the last place, as the next four are. */
  SIN,
  COS,
  ATAN,
  /** a to the power p, which is a finite float other than 0. */
  POWER,

  /** p to the power a, where p is a finite float above 0, and not 1. */
  RAISE,
  TO_FLOAT16,
  TO_BFLOAT16,
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  RECTIFY,
  MAXIMUM,
  MINIMUM,
  ADD_SCALED,
  /** Two steps of Horner's rule for a polynomial in b, of which a is the value so far. */
  HORNER;

  /** The doubles below this are flushed. */
  public static final double TINY = 0x1p26 * Double.MIN_NORMAL;

  /** Returns the result in double. */
  public double of(double p, double q, double a, double b) {
    return switch (this) {
      case FILL -> p;
      case AFFINE -> p * a + q;
      case DIVIDE_BY -> a / p;
      case RECIPROCAL -> 1 / a;
      case LEAK -> a < 0 ? a * p : a;
      case CLAMP -> Math.min(Math.max(a, p), q);
      case LEVEL -> Math.rint(Math.min(a > p ? a : p, q)) + 0.0;
      case ABS -> Math.abs(a);
      case FLUSH -> Math.abs(a) < TINY ? 0 : a;
      case HARD_SWISH -> a * Math.min(Math.max(a * (1.0 / 6) + 0.5, 0), 1);
      case SQRT -> Math.sqrt(a);
      case SIGMOID, GATE -> 1 / (1 + Math.exp(-a));
      case TANH -> Math.tanh(a);
      case EXP -> Math.exp(a);
      case LOG -> Math.log(a);
      case SIN -> Math.sin(a);
      case COS -> Math.cos(a);
      case ATAN -> Math.atan(a);
      case POWER -> Math.pow(a, p);
      case RAISE -> Math.pow(p, a);
      case TO_FLOAT16 -> Storage.round(ElementType.FLOAT16, a);
      case TO_BFLOAT16 -> Storage.round(ElementType.BFLOAT16, a);
      case ADD -> a + b;
      case SUBTRACT -> a - b;
      case MULTIPLY -> a * b;
      case DIVIDE -> a / b;
      case RECTIFY -> a < 0 ? a * b : a;
      case MAXIMUM -> Math.max(a, b);
      case MINIMUM -> Math.min(a, b);
      case ADD_SCALED -> p * a + b;
      case HORNER -> (a * b + p) * b + q;
    };
  }
}
