package ai.rondo.internal.ops.learning;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The attributes of {@link Objective}.
 *
 * @param kind the loss
 * @param probabilities whether class scores are probabilities, and not logits
 * @param ignored the label that is padding for cross-entropy, or the blank for CTC
 * @param delta where the Huber loss turns from a square into a line
 * @param classWeights a weight for each class, if there are any
 * @param classAxis the output's axis of classes
 * @param timeAxis the output's axis of steps, if it is known
 * @param batchAxis the output's axis of rows, if it is known
 */
record LossSettings(
    Kind kind,
    boolean probabilities,
    long ignored,
    double delta,
    @Nullable Buffer classWeights,
    long classAxis,
    @Nullable Long timeAxis,
    @Nullable Long batchAxis) {
  /** The losses. For {@code GIVEN}, the graph has computed the terms already. */
  enum Kind {
    SQUARED,
    ABSOLUTE,
    HUBER,
    BINARY,
    BINARY_LOGITS,
    GIVEN,
    CLASSES,
    CTC
  }

  static LossSettings of(Attributes attributes) {
    return new LossSettings(
        attributes.getChoice("kind", List.of(Kind.values())),
        attributes.getFlag("probabilities"),
        attributes.getLong("ignored"),
        attributes.has("delta") ? attributes.getTensor("delta").toDoubleArray()[0] : 1,
        attributes.has("class_weights") ? Buffer.over(attributes.getTensor("class_weights")) : null,
        attributes.getLong("class_axis"),
        attributes.has("time_axis") ? attributes.getLong("time_axis") : null,
        attributes.has("batch_axis") ? attributes.getLong("batch_axis") : null);
  }

  /** Returns the position of the class axis in an output. */
  int classAxisOf(Buffer output) {
    int axis = position("class", classAxis, output);
    if (classWeights != null && classWeights.size() != output.dim(axis)) {
      throw new InvalidDataException(
          "there are %s class weights, expected %s for axis %s of the output %s"
              .formatted(classWeights.size(), output.dim(axis), axis, output));
    }
    return axis;
  }

  double classWeight(int index) {
    return classWeights == null ? 1 : classWeights.doubles()[index];
  }

  /** Returns an axis of an output, counted from the front. */
  static int position(String meaning, long axis, Buffer output) {
    if (axis < -output.rank() || axis >= output.rank()) {
      throw new InvalidDataException(
          "the " + meaning + " axis is " + axis + ", but the output is " + output);
    }
    return Math.floorMod(axis, output.rank());
  }
}
