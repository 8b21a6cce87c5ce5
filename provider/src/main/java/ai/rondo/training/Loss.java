package ai.rondo.training;

import ai.rondo.graph.Attribute;
import java.util.Map;

/**
 * What training minimises: the mean, over an output's elements or labels, of a distance from the
 * target. A target's shape may differ from the expected one only in axes of size 1.
 */
public final class Loss {
  private final String name;
  private final String kind;
  private final long padding;

  private Loss(String name, String kind, long padding) {
    this.name = name;
    this.kind = kind;
    this.padding = padding;
  }

  /** Returns the mean of (output − target)². The target has the output's shape. */
  public static Loss meanSquaredError() {
    return new Loss("mean squared error", "squared_error", -1);
  }

  /**
   * Returns the cross-entropy of scores [..., C] against integer labels [...]. The scores are
   * logits or log-probabilities; those that come straight from a Softmax node are taken as
   * probabilities. A negative label is padding, and counts for nothing.
   */
  public static Loss crossEntropy() {
    return crossEntropy(-1);
  }

  /** As {@link #crossEntropy()}, with one more label that is padding. */
  public static Loss crossEntropy(long padding) {
    return new Loss("cross-entropy", "class_logits", padding);
  }

  /** Returns the binary cross-entropy of probabilities against targets from 0 to 1. */
  public static Loss binaryCrossEntropy() {
    return new Loss("binary cross-entropy", "binary", -1);
  }

  /** Returns the binary cross-entropy of the output's sigmoid against targets from 0 to 1. */
  public static Loss binaryCrossEntropyWithLogits() {
    return new Loss("binary cross-entropy with logits", "binary_logits", -1);
  }

  /** Returns the attributes of the Objective node. */
  Map<String, Attribute> attributes(boolean afterSoftmax) {
    String exact = afterSoftmax && kind.equals("class_logits") ? "classes" : kind;
    return Map.of("kind", Attribute.of(exact), "padding", Attribute.of(padding));
  }

  /** Names the loss. Checkpoints hold this text, so it must never change. */
  String describe() {
    return padding < 0 ? name : name + " without " + padding;
  }

  @Override
  public String toString() {
    return describe();
  }
}
