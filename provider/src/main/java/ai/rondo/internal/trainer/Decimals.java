package ai.rondo.internal.trainer;

import java.math.BigDecimal;
import java.math.MathContext;

/** Writes settings for checkpoints, which {@link Double#toString} would do differently by JDK. */
public final class Decimals {
  private Decimals() {}

  /** Returns a finite number to 15 significant digits. */
  public static String of(double value) {
    return new BigDecimal(value).round(new MathContext(15)).stripTrailingZeros().toString();
  }
}
