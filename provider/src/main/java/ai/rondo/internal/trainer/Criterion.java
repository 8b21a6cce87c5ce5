package ai.rondo.internal.trainer;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One loss of one of a model's values.
 *
 * @param output the value
 * @param factor the loss's weight in the sum of all losses
 * @param attributes those of its Objective node that the caller chose
 * @param masked whether the model's own lengths mask it
 * @param formula writes the terms of a loss that is not built in
 */
public record Criterion(
    String output,
    double factor,
    Map<String, Attribute> attributes,
    boolean masked,
    @Nullable Formula formula) {
  /** The {@code kind} of cross-entropy. */
  public static final String CROSS_ENTROPY = "classes";

  /** The {@code kind} of connectionist temporal classification. */
  public static final String CTC = "ctc";

  /** Adds the nodes that compute a loss's terms. */
  @FunctionalInterface
  public interface Formula {
    Wire terms(GraphBuilder builder, Wire output, Wire target);
  }

  boolean is(String kind) {
    return Attribute.of(kind).equals(attributes.get("kind"));
  }
}
