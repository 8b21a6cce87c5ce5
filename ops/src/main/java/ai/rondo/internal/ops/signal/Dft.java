package ai.rondo.internal.ops.signal;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.layout.Elements;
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
final class Dft {
  private static final int LENGTH = 1;
  private static final int AXIS = 2;
  private static final int GRADIENT = 3;

  private final boolean inverse;
  private final boolean onesided;
  private final long defaultAxis;

  Dft(NodeDefinition node) {
    inverse = node.attributes().getFlag("inverse");
    onesided = node.attributes().getFlag("onesided");
    defaultAxis = node.attributes().getLong("axis", -2);
  }

  Step forward(Call call) {
    Sizes sizes = new Sizes(call);
    Buffer x = call.input(0);
    Buffer y = call.output(0, x.type(), sizes.outputShape);
    if (y.size() == 0) {
      return Step.NONE;
    }
    Line in = sizes.line(x);
    Line out = sizes.line(y);
    Buffer weights = sizes.weights(call);
    LineTransform transform = new LineTransform(call, sizes.n, inverse, in);
    call.flops(sizes.lines * transform.flops());
    return () -> {
      for (int line = 0; line < sizes.lines; line++) {
        transform.load(x.array(), sizes.start(x, line), weights == null ? null : weights.array());
        transform.run();
        transform.store(y.array(), sizes.start(y, line), out, sizes.scale, null);
      }
    };
  }

  /** {@code ai.rondo::DFTGrad}: takes the inputs of DFT and then dY, and gives dX. */
  Step gradient(Call call) {
    Sizes sizes = new Sizes(call);
    Buffer dy = InputChecks.shaped("dY", call.input(GRADIENT), sizes.outputShape);
    Buffer dx = call.output(0, dy.type(), call.input(0).shape());
    if (dx.size() == 0) {
      return Step.NONE;
    }
    Line out = sizes.line(dy);
    Line in = sizes.line(dx);
    Buffer weights = sizes.weights(call);
    LineTransform transform = new LineTransform(call, sizes.n, !inverse, out);
    call.flops(sizes.lines * transform.flops());
    return () -> {
      Elements.clear(dx.array(), 0, dx.size());
      for (int line = 0; line < sizes.lines; line++) {
        transform.load(dy.array(), sizes.start(dy, line), null);
        transform.run();
        transform.store(
            dx.array(),
            sizes.start(dx, line),
            in,
            sizes.scale,
            weights == null ? null : weights.array());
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
      if (last < 1 || x.dim(last) < 1 || x.dim(last) > 2) {
        throw new InvalidDataException(
            "input is "
                + x
                + ", expected at least one axis and then a last one of 1 (real) or 2 (complex)");
      }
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
