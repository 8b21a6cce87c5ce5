package ai.rondo.internal.ops.learning;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The weight of each of a loss's terms: the caller's weights, and 0 past a row's length. */
final class TermWeights {
  /**
   * The lengths of rows, and how far apart rows and steps lie among the terms.
   *
   * @param lengths a length for each row
   * @param rowStride the terms from one row to the next
   * @param stepStride the terms from one step to the next
   * @param steps the steps of a row, padding included
   */
  private record Padding(Buffer lengths, int rowStride, int stepStride, int steps) {}

  private final Buffer given;
  private final int[] shape;
  private final Buffer weights;
  private final Pace pace;
  private final @Nullable Padding padding;

  private TermWeights(Call call, Buffer given, int[] shape, @Nullable Padding padding) {
    this.given = given;
    this.shape = shape;
    this.padding = padding;
    pace = new Pace(call);
    for (int axis = 0; axis < given.rank(); axis++) {
      if (given.dim(axis) != 1 && (axis >= shape.length || given.dim(axis) != shape[axis])) {
        throw new InvalidDataException(
            "the weights are %s, expected the leading axes of %s, or 1 in place of any"
                .formatted(Shapes.format(given.shape()), Shapes.format(shape)));
      }
    }
    weights = call.scratch(ElementType.DOUBLE, shape);
  }

  /** Returns the weights of a loss with one term for each row. */
  static TermWeights ofRows(Call call, LossOperands operands, int rows) {
    return new TermWeights(call, operands.weights(), new int[] {rows}, null);
  }

  /**
   * Returns the weights of a loss with a term for each of the output's elements or runs of classes.
   *
   * @param shape the terms as the caller sees them
   * @param classAxis the output's axis that each term takes whole, or -1
   */
  static TermWeights of(
      Call call, LossOperands operands, LossSettings settings, int[] shape, int classAxis) {
    Buffer lengths = operands.lengths();
    if (lengths == null) {
      return new TermWeights(call, operands.weights(), shape, null);
    }
    Buffer output = operands.prediction();
    int[] terms = output.shape().clone();
    if (classAxis >= 0) {
      terms[classAxis] = 1;
    }
    int[] strides = Shapes.strides(terms);
    StepAxes axes = StepAxes.of(output, classAxis, lengths.size(), settings);
    if (settings.kind() == LossSettings.Kind.GIVEN) {
      checkKept(output, operands.target(), Math.max(axes.batch(), axes.time()));
    }
    Padding padding =
        new Padding(lengths, strides[axes.batch()], strides[axes.time()], terms[axes.time()]);
    return new TermWeights(call, operands.weights(), shape, padding);
  }

  /** Checks that a formula's terms have the output's axes up to the last that lengths refer to. */
  private static void checkKept(Buffer terms, Buffer output, int last) {
    if (last >= output.rank()
        || !Arrays.equals(terms.shape(), 0, last + 1, output.shape(), 0, last + 1)) {
      throw new InvalidDataException(
          String.format(
              "the terms are %s, expected the rows and steps of the output %s, so that lengths can"
                  + " mask them",
              terms, output));
    }
  }

  /** Returns this run's weights, in the order of the terms. */
  double[] compute() {
    for (int i = 0; i < given.size(); i++) {
      double weight = given.doubles()[i];
      if (!(weight >= 0 && Double.isFinite(weight))) {
        throw new InvalidDataException(
            "the weights hold " + weight + ", expected finite numbers from 0 up");
      }
    }
    if (weights.size() > 0) {
      spread(0, 0, given.size(), 0, weights.size());
    }
    if (padding != null) {
      clear(padding);
    }
    return weights.doubles();
  }

  /** Broadcasts a block of the given weights over a block of the terms, from one axis on. */
  private void spread(int axis, int from, int count, int to, int terms) {
    if (count == 1) {
      Arrays.fill(weights.doubles(), to, to + terms, given.doubles()[from]);
      pace.advance(terms);
      return;
    }
    int part = count / given.dim(axis);
    int stride = given.dim(axis) == 1 ? 0 : part;
    int block = terms / shape[axis];
    for (int i = 0; i < shape[axis]; i++) {
      spread(axis + 1, from + i * stride, part, to + i * block, block);
    }
  }

  private void clear(Padding past) {
    int run = Math.min(past.rowStride, past.stepStride);
    for (int at = 0; at < weights.size(); at += run) {
      pace.advance(run);
      int row = at / past.rowStride % past.lengths.size();
      int step = at / past.stepStride % past.steps;
      if (step >= StepAxes.length("length", past.lengths, row, past.steps)) {
        Arrays.fill(weights.doubles(), at, at + run, 0);
      }
    }
  }
}
