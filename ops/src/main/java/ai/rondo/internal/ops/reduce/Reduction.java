package ai.rondo.internal.ops.reduce;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.ElementType;

/** The ways to fold a run of elements into one. An empty run gives the operation's identity. */
public enum Reduction {
  L1,
  L2,
  LOG_SUM,
  LOG_SUM_EXP,
  MAX,
  MEAN,
  MIN,
  PRODUCT,
  SUM,
  SUM_SQUARE;

  /** Folds integers exactly, wrapping around. A result with a fraction is cut towards zero. */
  long ofIntegers(ElementType type, long[] x, int at, int n) {
    long result = identity(type);
    double squares = 0;
    for (int i = at; i < at + n; i++) {
      squares += this == L2 ? (double) x[i] * (double) x[i] : 0;
      result =
          switch (this) {
            case L1 -> result + Math.abs(x[i]);
            case MAX, LOG_SUM_EXP -> Math.max(result, x[i]);
            case MIN -> Math.min(result, x[i]);
            case PRODUCT -> result * x[i];
            case LOG_SUM, MEAN, SUM -> result + x[i];
            case L2, SUM_SQUARE -> result + x[i] * x[i];
          };
    }
    if (this == MEAN && n == 0) {
      throw new InvalidDataException(
          "integer division by zero: the mean is over 0 elements, expected at least 1");
    }
    if (this == LOG_SUM && result <= 0) {
      throw new InvalidDataException(
          "the sum is " + result + ", whose logarithm no integer can hold");
    }
    return switch (this) {
      case L2 -> (long) Math.sqrt(squares);
      case LOG_SUM_EXP -> n <= 1 ? result : (long) logSumExp(x, at, n, (double) result);
      case LOG_SUM -> (long) Math.log((double) result);
      case MEAN -> result / n;
      default -> result;
    };
  }

  private long identity(ElementType type) {
    long largest =
        type == ElementType.BOOL ? 1 : Long.MAX_VALUE >> (Long.SIZE - Byte.SIZE * type.bytes());
    return switch (this) {
      case MIN -> largest;
      case MAX, LOG_SUM_EXP -> type == ElementType.BOOL ? 0 : -largest - 1;
      case PRODUCT -> 1;
      default -> 0;
    };
  }

  private static double logSumExp(long[] x, int at, int n, double largest) {
    double sum = 0;
    for (int i = at; i < at + n; i++) {
      sum += Math.exp((double) x[i] - largest);
    }
    return largest + Math.log(sum);
  }
}
