package ai.rondo.internal.keras;

import ai.rondo.graph.Wire;
import org.jspecify.annotations.Nullable;

/**
 * A value between two layers. Its axes stay in the order in which the last layer left them, so that
 * layers of one kind have no Transpose between them.
 *
 * @param axes a letter for each axis: N for the batch, T for the steps and F for the features.
 *     Tokens have no features
 * @param width the number of features
 * @param steps how the number of steps is declared: a symbol or a number
 * @param mask the steps that recurrent layers skip, if there are any
 */
record Signal(Wire wire, String axes, int width, String steps, @Nullable StepMask mask) {
  static final String TOKENS = "NT";
  static final String VECTORS = "NF";
  static final String BATCH_FIRST = "NTF";
  static final String TIME_FIRST = "TNF";
  static final String CHANNELS_FIRST = "NFT";

  /** Returns a value with no steps. */
  static Signal vectors(Wire wire, int width) {
    return new Signal(wire, VECTORS, width, "", null);
  }

  boolean isSequence() {
    return axes.length() == 3;
  }

  /** Returns a sequence with its axes in this order, and any other value as it is. */
  Signal arranged(String order) {
    if (!isSequence() || order.equals(axes)) {
      return this;
    }
    long[] permutation = order.chars().mapToLong(axes::indexOf).toArray();
    return new Signal(wire.transpose(permutation), order, width, steps, mask);
  }

  Signal featuresLast() {
    return axes.endsWith("F") ? this : arranged(BATCH_FIRST);
  }

  /** Returns another value with the same axes and mask. */
  Signal with(Wire next, int nextWidth) {
    return new Signal(next, axes, nextWidth, steps, mask);
  }

  Signal with(Wire next) {
    return with(next, width);
  }
}
