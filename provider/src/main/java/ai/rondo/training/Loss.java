package ai.rondo.training;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import ai.rondo.internal.trainer.Decimals;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What training minimises: the mean, over an output's elements or labels, of a distance from the
 * target. A target's shape may differ from the expected one only in axes of size 1. {@link Target}
 * masks and weighs the terms of a batch.
 *
 * <p>A loss is immutable: each {@code with} method returns a copy.
 */
public final class Loss {
  /**
   * Writes a loss of the caller's own.
   *
   * @since 0.2.0
   */
  @FunctionalInterface
  public interface Terms {
    /**
     * Adds the nodes that compute the loss's terms, of which the trainer takes the mean.
     *
     * @param builder the builder of both wires, in the model's opset
     * @param output the model's output
     * @param target the target; a floating-point one has the type of the model's weights
     * @return a floating-point tensor of any shape. Weights refer to its leading axes.
     */
    Wire build(GraphBuilder builder, Wire output, Wire target);
  }

  /** The {@code kind} of cross-entropy. */
  static final String CROSS_ENTROPY = "classes";

  /** The {@code kind} of binary cross-entropy, of probabilities. */
  static final String BINARY = "binary";

  /** The {@code kind} of binary cross-entropy, of logits. */
  static final String BINARY_LOGITS = "binary_logits";

  /** The {@code kind} of connectionist temporal classification. */
  static final String CTC = "ctc";

  private final String name;

  /** The attributes of the loss's Objective node. */
  final Map<String, Attribute> attributes;

  final @Nullable Terms terms;
  final double factor;

  /** The text of each further setting, by its name. */
  private final Map<String, String> details;

  private Loss(
      String name,
      Map<String, Attribute> attributes,
      @Nullable Terms terms,
      double factor,
      Map<String, String> details) {
    this.name = name;
    this.attributes = attributes;
    this.terms = terms;
    this.factor = factor;
    this.details = details;
  }

  private static Loss builtIn(String name, String kind, Map<String, Attribute> settings) {
    return new Loss(name, plus(settings, "kind", Attribute.of(kind)), null, 1, Map.of());
  }

  /** Returns the mean of (output − target)². The target has the output's shape. */
  public static Loss meanSquaredError() {
    return builtIn("mean squared error", "squared", Map.of());
  }

  /**
   * Returns the mean of |output − target|. The target has the output's shape.
   *
   * @since 0.2.0
   */
  public static Loss meanAbsoluteError() {
    return builtIn("mean absolute error", "absolute", Map.of());
  }

  /**
   * Returns the Huber loss of d = |output − target|: d²/2 below {@code delta}, and delta · (d −
   * delta/2) from there on. The target has the output's shape.
   *
   * @since 0.2.0
   */
  public static Loss huber(double delta) {
    if (!(delta > 0 && Double.isFinite(delta))) {
      throw new InvalidDataException("the Huber delta is " + delta + ", expected more than 0");
    }
    return builtIn(
        "Huber " + Decimals.of(delta),
        "huber",
        Map.of("delta", Attribute.of(Tensor.of(new double[] {delta}))));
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
    return builtIn(
        padding < 0 ? "cross-entropy" : "cross-entropy without " + padding,
        CROSS_ENTROPY,
        Map.of("ignored", Attribute.of(padding)));
  }

  /** Returns the binary cross-entropy of probabilities against targets from 0 to 1. */
  public static Loss binaryCrossEntropy() {
    return builtIn("binary cross-entropy", BINARY, Map.of());
  }

  /** Returns the binary cross-entropy of the output's sigmoid against targets from 0 to 1. */
  public static Loss binaryCrossEntropyWithLogits() {
    return builtIn("binary cross-entropy with logits", BINARY_LOGITS, Map.of());
  }

  /**
   * Returns connectionist temporal classification, of scores [T,N,C] or [N,T,C] against integer
   * labels [N,S]. The scores are read as for {@link #crossEntropy()}. As in PyTorch, a row's term
   * is its negative log-likelihood over its number of labels, or over 1 if it has none. {@link
   * CtcDecoder} reads the labels that such scores spell.
   *
   * @param blank the class of the blank, often 0; -1 is the last class
   * @since 0.2.0
   */
  public static Loss ctc(int blank) {
    return builtIn("CTC with blank " + blank, CTC, Map.of("ignored", Attribute.of(blank)));
  }

  /**
   * Returns a loss of the caller's own, which is differentiated like the model.
   *
   * @param name stands for the loss in checkpoints, so that a run resumes only with the same one
   * @since 0.2.0
   */
  public static Loss custom(String name, Terms terms) {
    return new Loss(
        "custom \"" + name + "\"",
        Map.of("kind", Attribute.of("given")),
        Objects.requireNonNull(terms),
        1,
        Map.of());
  }

  /**
   * Weighs each term by its class: its label for cross-entropy, and otherwise its position along
   * the class axis. A binary classifier has one score for its two classes. It takes the weights of
   * the labels 0 and 1, or that of 1 alone.
   *
   * @since 0.2.0
   */
  public Loss withClassWeights(double... weights) {
    if (is(CTC)) {
      throw new InvalidDataException("CTC takes no class weights, as a term covers a whole row");
    }
    String text =
        Arrays.stream(weights)
            .mapToObj(weight -> Decimals.of(Optimizer.notNegative("a class weight", weight)))
            .collect(Collectors.joining(" "));
    return with("class_weights", Attribute.of(Tensor.of(weights, weights.length)), text);
  }

  /**
   * Says which of the output's axes holds the classes, such as 1 for [N,C,T]. By default it is the
   * axis of the Softmax or LogSoftmax node that gives the output, or else the last.
   *
   * @since 0.2.0
   */
  public Loss withClassAxis(int axis) {
    return with("class_axis", Attribute.of(axis), Integer.toString(axis));
  }

  /**
   * Says which of the output's axes holds the steps, for lengths and for CTC. The rows lie along
   * the first other one. It is needed only where neither the model nor the sizes tell.
   *
   * @since 0.2.0
   */
  public Loss withTimeAxis(int axis) {
    return with("time_axis", Attribute.of(axis), Integer.toString(axis));
  }

  /**
   * Returns this loss times a number, its weight in a {@linkplain TrainingOptions#withAddedLoss sum
   * of losses}.
   *
   * @since 0.2.0
   */
  public Loss times(double weight) {
    double product = factor * Optimizer.notNegative("the weight of a loss", weight);
    return new Loss(name, attributes, terms, product, details);
  }

  private Loss with(String attribute, Attribute value, String text) {
    return new Loss(
        name,
        plus(attributes, attribute, value),
        terms,
        factor,
        plus(details, attribute.replace('_', ' '), text));
  }

  private static <V> Map<String, V> plus(Map<String, V> map, String key, V value) {
    Map<String, V> larger = new TreeMap<>(map);
    larger.put(key, value);
    return larger;
  }

  boolean isBinary() {
    return is(BINARY) || is(BINARY_LOGITS);
  }

  boolean is(String kind) {
    return Attribute.of(kind).equals(attributes.get("kind"));
  }

  /** Names the loss. Checkpoints hold this text, so it never changes. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(name);
    details.forEach((setting, value) -> text.append(", " + setting + " " + value));
    return factor == 1 ? text.toString() : text + ", times " + Decimals.of(factor);
  }
}
