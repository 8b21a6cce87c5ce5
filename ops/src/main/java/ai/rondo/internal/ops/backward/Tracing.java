package ai.rondo.internal.ops.backward;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The operators that start a backward pass, trace where elements went, and send gradients back.
 * They take a sequence as one vector, of all its tensors' elements in order.
 */
public final class Tracing {
  private Tracing() {}

  /** FillLike(X): a tensor of {@code value}, shaped like X's gradient. */
  public static Operator fillLike(NodeDefinition node) {
    long value = node.attributes().getLong("value");
    return call -> {
      if (!call.isSequence(0)) {
        call.readsShapesOnly();
      }
      Buffer like = call.tensorOrSequence(0);
      Buffer y = gradientOf(like, call);
      return () -> fill(y, like, value);
    };
  }

  /**
   * Positions(X): numbers X's elements from 1, as doubles. With {@code axis} it numbers the slices
   * that have all later axes; with {@code blank} every number is 0.
   */
  public static Operator positions(NodeDefinition node) {
    long lastAxis = node.attributes().getLong("axis", -1);
    int step = node.attributes().getFlag("blank") ? 0 : 1;
    return call -> {
      Buffer x = call.isSequence(0) ? call.tensorOrSequence(0) : call.describe(0);
      if (x.isSequence()) {
        Buffer y = call.lateOutput(0);
        RunContext context = call.context();
        return () -> y.assign(positions(x.sequence(), step, context));
      }
      call.readsShapesOnly();
      int[] shape = x.shape().clone();
      if (x.rank() > 0) {
        Arrays.fill(shape, Shapes.axis(lastAxis, x.rank()) + 1, x.rank(), 1);
      }
      Buffer y = call.output(0, ElementType.DOUBLE, shape);
      return () -> number(y.doubles(), y.size(), 0, step);
    };
  }

  /**
   * ScatterAdd(dY, positions, X): X's gradient. dY is cut into as many equal slices as there are
   * positions, and each is added to the slice that its position names; position 0 names none.
   */
  public static Operator scatterAdd(NodeDefinition node) {
    Backend backend = node.backend();
    return call -> {
      Buffer dy = call.input(0);
      Buffer positions = call.tensorOrSequence(1);
      Buffer source = call.isSequence(2) ? call.tensorOrSequence(2) : call.describe(2);
      Buffer dx = gradientOf(source, call);
      if (!dy.type().isFloatingPoint()) {
        // As in SumTo, the gradient through an integer tensor is zero.
        return () -> fill(dx, source, 0);
      }
      ArrayKernels kernels = backend.arrays();
      call.flops(dy.size());
      return () -> {
        fill(dx, source, 0);
        int count = sizeOf(positions);
        int slice = count == 0 ? 0 : dy.size() / count;
        if (slice * count != dy.size() || dy.type() != dx.type()) {
          throw new InvalidDataException(
              "dY is %s, expected %s and a multiple of %s elements"
                  .formatted(dy, dx.type(), count));
        }
        if (!positions.isSequence()) {
          add(kernels, dy, 0, positions, slice, dx);
          return;
        }
        int at = 0;
        for (Tensor part : positions.sequence().tensors()) {
          add(kernels, dy, at, Buffer.over(part), slice, dx);
          at += part.size() * slice;
        }
      };
    };
  }

  /** Adds each run of consecutive positions at once. */
  private static void add(
      ArrayKernels kernels, Buffer dy, int first, Buffer positions, int slice, Buffer dx) {
    double[] numbers = positions.doubles();
    int run;
    for (int i = 0; i < positions.size(); i += run) {
      double position = numbers[i];
      run = 1;
      if (position == 0) {
        continue;
      }
      while (i + run < positions.size() && numbers[i + run] == position + run) {
        run++;
      }
      if (!(position >= 1 && (position - 1 + run) * slice <= dx.size())) {
        throw new InvalidDataException("position " + (position - 1 + run) + " lies outside " + dx);
      }
      int target = ((int) position - 1) * slice;
      kernels.map(
          Op.ADD,
          dx.array(),
          target,
          dy.array(),
          first + i * slice,
          dx.array(),
          target,
          run * slice);
    }
  }

  private static Buffer gradientOf(Buffer value, Call call) {
    return value.isSequence() ? call.lateOutput(0) : call.output(0, value.type(), value.shape());
  }

  private static void fill(Buffer gradient, Buffer of, long value) {
    if (of.isSequence()) {
      gradient.resize(of.type(), new int[] {sizeOf(of)});
    }
    if (value == 0) {
      gradient.clear();
    } else if (gradient.array() instanceof float[] floats) {
      Arrays.fill(floats, 0, gradient.size(), (float) value);
    } else if (gradient.array() instanceof double[] doubles) {
      Arrays.fill(doubles, 0, gradient.size(), (double) value);
    } else if (gradient.array() instanceof long[] longs) {
      Arrays.fill(longs, 0, gradient.size(), value);
    } else if (gradient.array() instanceof byte[] bytes) {
      Arrays.fill(bytes, 0, gradient.size(), (byte) value);
    } else {
      throw new InvalidDataException("X is " + of + ", expected numbers");
    }
  }

  private static int sizeOf(Buffer value) {
    return value.isSequence()
        ? Shapes.dimension(value.sequence().tensors().stream().mapToLong(Tensor::size).sum())
        : value.size();
  }

  private static TensorSequence positions(TensorSequence sequence, int step, RunContext context) {
    List<Tensor> parts = new ArrayList<>();
    long before = 0;
    for (Tensor tensor : sequence.tensors()) {
      context.charge((long) Double.BYTES * tensor.size());
      double[] numbers = new double[tensor.size()];
      number(numbers, numbers.length, before, step);
      parts.add(Tensor.wrap(numbers, tensor.shape()));
      before += tensor.size();
    }
    return new TensorSequence(ElementType.DOUBLE, parts);
  }

  private static void number(double[] numbers, int count, long before, int step) {
    for (int i = 0; i < count; i++) {
      numbers[i] = (double) (before + i + 1) * step;
    }
  }

  /** Seed(dY, Y) is dY, once it is seen to have the type and shape of Y. */
  public static Step seed(Call call) {
    Buffer seed = call.describe(0);
    Buffer value = call.describe(1);
    boolean alike = seed.type() == value.type() && Arrays.equals(seed.shape(), value.shape());
    seed.check("the seed", alike, "%s", value);
    call.view(0, seed, seed.shape());
    return Step.NONE;
  }
}
