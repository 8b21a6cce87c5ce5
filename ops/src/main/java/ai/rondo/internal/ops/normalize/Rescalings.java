package ai.rondo.internal.ops.normalize;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.ops.layout.Lines;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.ops.reduce.ArgExtreme;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The normalisations that have no parameters, and Hardmax. */
public final class Rescalings {
  /** What ONNX's definition of MeanVarianceNormalization adds to the deviation. */
  private static final double LEAST_DEVIATION = 1e-9;

  private Rescalings() {}

  /** LpNormalization: divides each line by its norm. A line of zeros stays zeros. */
  public static Operator byNorm(NodeDefinition node) {
    long axis = node.attributes().getLong("axis");
    long p = node.attributes().getLong("p");
    if (p != 1 && p != 2) {
      throw new InvalidModelException("p is " + p + ", expected 1 or 2");
    }
    return call -> {
      Buffer x = call.input(0);
      Lines lines = Lines.along(Shapes.axis(axis, x.rank()), x);
      Buffer y = call.output(0, x.type(), x.shape());
      call.flops(3L * x.size());
      Pace pace = new Pace(call);
      return () -> {
        for (int line = 0; line < lines.count(); line++) {
          double sum = 0;
          for (int i = 0, at = lines.start(line); i < lines.length(); i++, at += lines.stride()) {
            sum += p == 1 ? Math.abs(x.get(at)) : x.get(at) * x.get(at);
          }
          pace.advance(lines.length());
          double norm = p == 1 ? sum : Math.sqrt(sum);
          for (int i = 0, at = lines.start(line); i < lines.length(); i++, at += lines.stride()) {
            y.set(at, norm == 0 ? 0 : x.get(at) / norm);
          }
        }
      };
    };
  }

  /** MeanVarianceNormalization: standardises over any axes, which it moves to the end for that. */
  public static Operator byMoments(NodeDefinition node) {
    long[] givenAxes = node.attributes().getLongs("axes");
    Backend backend = node.backend();
    return call -> {
      Buffer x = call.input(0);
      int[] axes =
          givenAxes.length == 0
              ? IntStream.range(0, x.rank()).toArray()
              : InputChecks.axes(givenAxes, x.rank());
      IntStream kept =
          IntStream.range(0, x.rank())
              .filter(axis -> Arrays.stream(axes).noneMatch(a -> a == axis));
      int[] order = IntStream.concat(kept, Arrays.stream(axes)).toArray();
      int[] ownStrides = Shapes.strides(x.shape());
      int[] box = Arrays.stream(order).map(x::dim).toArray();
      int[] strides = Arrays.stream(order).map(axis -> ownStrides[axis]).toArray();
      int length = Shapes.size(box, x.rank() - axes.length, x.rank());
      StridedCopy gather = StridedCopy.packing(box, strides);
      StridedCopy scatter = StridedCopy.unpacking(box, strides);
      Buffer runs = call.scratch(x.type(), box);
      Buffer y = call.output(0, x.type(), x.shape());
      call.flops(5L * x.size());
      ArrayKernels kernels = backend.arrays();
      Moments moments = new Moments(kernels);
      return () -> {
        Object values = runs.array();
        gather.run(x.array(), 0, values, 0);
        for (int at = 0; at < runs.size(); at += length) {
          moments.center(values, values, at, length);
          kernels.map(
              Op.DIVIDE_BY,
              Math.sqrt(moments.variance()) + LEAST_DEVIATION,
              0,
              values,
              at,
              values,
              at,
              length);
        }
        scatter.run(values, 0, y.array(), 0);
      };
    };
  }

  /**
   * Hardmax: 1 where ArgMax points, so at the first NaN or else at the first of the largest. Before
   * version 13 it covers all axes from the given one on.
   */
  public static Operator hardmax(NodeDefinition node) {
    long givenAxis = node.attributes().getLong("axis");
    boolean flattens = node.version() < 13;
    return call -> {
      Buffer x = call.input(0);
      int axis = Shapes.axis(givenAxis, x.rank());
      int tail = Shapes.size(x.shape(), axis, x.rank());
      Lines lines =
          flattens && x.size() > 0 ? new Lines(x.size() / tail, tail, 1) : Lines.along(axis, x);
      Buffer y = call.output(0, x.type(), x.shape());
      call.flops(x.size());
      return () -> {
        y.clear();
        for (int line = 0; line < lines.count(); line++) {
          int at = lines.start(line);
          int steps =
              ArgExtreme.search(/* largest= */ true, x.array(), at, lines.stride(), lines.length());
          y.set(at + steps * lines.stride(), 1);
        }
      };
    };
  }
}
