package ai.rondo.internal.ops.signal;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.signal.LineTransform.Line;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * DFT, and its gradient. The last axis holds a real number, or the two parts of a complex one.
 *
 * <p>The one-sided inverse is the real part of the plain inverse, in which a bin counts twice if it
 * also stands for its omitted mirror image. The gradient of any of them is the transform of the
 * opposite sign, from the output's lines back to the input's.
 */
public final class Dft {
  private static final int LENGTH = 1;
  private static final int AXIS = 2;
  private static final int GRADIENT = 3;

  private final boolean inverse;
  private final boolean onesided;
  private final long defaultAxis;

  public Dft(NodeDefinition node) {
    inverse = node.attributes().getFlag("inverse");
    onesided = node.attributes().getFlag("onesided");
    defaultAxis = node.attributes().getLong("axis", -2);
  }

  public Step forward(Call call) {
    Sizes sizes = new Sizes(call);
    Buffer x = call.input(0);
    return plan(call, sizes, x, call.output(0, x.type(), sizes.outputShape), false);
  }

  /** {@code ai.rondo::DFTGrad}: takes the inputs of DFT and then dY, and gives dX. */
  public Step gradient(Call call) {
    Sizes sizes = new Sizes(call);
    Buffer dy = InputChecks.shaped("dY", call.input(GRADIENT), sizes.outputShape);
    return plan(call, sizes, dy, call.output(0, dy.type(), call.input(0).shape()), true);
  }

  /** Transforms each line of X into Y or, going backward, each line of dY into dX. */
  private Step plan(Call call, Sizes sizes, Buffer from, Buffer to, boolean backward) {
    if (to.size() == 0) {
      return Step.NONE;
    }
    Line result = sizes.line(to);
    Buffer weights = sizes.weights(call);
    LineTransform transform =
        new LineTransform(call, sizes.n, inverse != backward, sizes.line(from));
    call.flops(sizes.lines * transform.flops());
    return () -> {
      if (backward) {
        // Samples beyond the transform's length have no gradient.
        to.clear();
      }
      for (int line = 0; line < sizes.lines; line++) {
        transform.load(from, sizes.start(from, line), backward ? null : weights);
        transform.run();
        transform.store(to, sizes.start(to, line), result, sizes.scale, backward ? weights : null);
      }
    };
  }

  /** What follows from the input's shape, the length and the axis. */
  private final class Sizes {
    final int axis;
    final int n;
    final int inner;
    final int lines;
    final int[] outputShape;
    final double scale;
    final boolean toReal = inverse && onesided;

    Sizes(Call call) {
      Buffer x = call.input(0);
      int last = x.rank() - 1;
      boolean fits = last >= 1 && (x.dim(last) == 1 || x.dim(last) == 2);
      x.check("input", fits, "at least one axis and then a last one of 1 (real) or 2 (complex)");
      long givenAxis = call.has(AXIS) ? InputChecks.integer(call, AXIS, "axis") : defaultAxis;
      axis = Shapes.axis(givenAxis, x.rank());
      if (axis == last) {
        throw new InvalidDataException(
            "axis " + givenAxis + " holds the real and imaginary parts, expected an earlier one");
      }
      long length = toReal ? 2 * (x.dim(axis) - 1L) : x.dim(axis);
      length = call.has(LENGTH) ? InputChecks.integer(call, LENGTH, "dft_length") : length;
      if (length < 1) {
        throw new InvalidDataException(
            "the transform of " + x + " has length " + length + ", expected at least 1");
      }
      n = Shapes.dimension(length);
      scale = inverse ? 1.0 / n : 1;
      inner = Shapes.size(x.shape(), axis + 1, last);
      outputShape = Dimensions.with(x.shape(), axis, onesided && !inverse ? n / 2 + 1 : n);
      outputShape[last] = toReal ? 1 : 2;
      lines = Shapes.size(outputShape) / outputShape[axis] / outputShape[last];
    }

    /** Describes the lines of a tensor that is shaped like the input or the output. */
    Line line(Buffer tensor) {
      int parts = tensor.dim(tensor.rank() - 1);
      return new Line(Math.min(tensor.dim(axis), n), parts, inner * parts);
    }

    int start(Buffer tensor, int line) {
      return (line / inner * tensor.dim(axis) * inner + line % inner)
          * tensor.dim(tensor.rank() - 1);
    }

    /** Returns how often each bin of a one-sided spectrum counts, or null for any other input. */
    @Nullable Buffer weights(Call call) {
      if (!toReal) {
        return null;
      }
      Buffer weights = call.retained(ElementType.DOUBLE, n);
      for (int k = 0; k <= n / 2; k++) {
        weights.doubles()[k] = k == 0 || 2 * k == n ? 1 : 2;
      }
      return weights;
    }
  }
}
