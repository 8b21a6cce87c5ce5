package ai.rondo.data;

import java.util.List;

/**
 * How a {@link Fit} lowers the optimizer's learning rate from epoch to epoch.
 *
 * @since 0.3.0
 */
public enum Schedule {
  /** Leaves the rate as it is. */
  CONSTANT,
  /** Follows half a cosine, from the full rate in the first epoch to 0 after the last. */
  COSINE,
  /** Falls evenly, from the full rate in the first epoch to 0 after the last. */
  LINEAR,
  /**
   * Halves the rate after each 5 epochs without a better validation loss, or else training loss.
   */
  PLATEAU;

  private static final int PLATEAU_EPOCHS = 5;

  /** Returns the share of the full rate for the epoch that follows a history. */
  double share(List<Fit.Epoch> history, int warmUp, int epochs) {
    if (history.size() < warmUp) {
      return (history.size() + 1.0) / (warmUp + 1);
    }
    double done = (double) (history.size() - warmUp) / (epochs - warmUp);
    return switch (this) {
      case CONSTANT -> 1;
      case COSINE -> (1 + StrictMath.cos(Math.PI * done)) / 2;
      case LINEAR -> 1 - done;
      case PLATEAU -> Math.scalb(1.0, -plateaus(history.subList(warmUp, history.size())));
    };
  }

  private static int plateaus(List<Fit.Epoch> history) {
    int plateaus = 0;
    int waited = 0;
    double least = Double.POSITIVE_INFINITY;
    for (Fit.Epoch epoch : history) {
      double loss = Double.isNaN(epoch.validation()) ? epoch.training() : epoch.validation();
      waited = loss < least ? 0 : waited + 1;
      least = Math.min(least, loss);
      plateaus += waited > 0 && waited % PLATEAU_EPOCHS == 0 ? 1 : 0;
    }
    return plateaus;
  }
}
