package ai.rondo.internal.ops.normalize;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Operand;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Standardises over all axes from a given one on, then scales and shifts each element. Without
 * centring it is RMSNormalization, whose result has the type of the scale.
 */
public final class LayerNormalization implements Operator {
  private final Backend backend;
  private final boolean centers;
  private final long axisAttribute;
  private final float epsilon;
  private final ElementType stashType;

  public LayerNormalization(NodeDefinition node, boolean centers) {
    this.centers = centers;
    backend = node.backend();
    axisAttribute = node.attributes().getLong("axis");
    epsilon = node.attributes().getFloat("epsilon");
    stashType = InputChecks.elementType("stash_type", node.attributes().getLong("stash_type"));
    if (!stashType.isFloatingPoint()) {
      throw new InvalidModelException(
          "stash_type is " + stashType + ", expected a floating-point type");
    }
  }

  @Override
  public Step prepare(Call call) {
    Buffer x = call.input(0);
    ElementType type = call.input(1).type();
    if (Storage.of(type) == Storage.of(x.type())) {
      return prepare(call, x);
    }
    Buffer converted =
        call.scratch(type == ElementType.DOUBLE ? type : ElementType.FLOAT, x.shape());
    return Step.inOrder(() -> converted.convert(x), prepare(call, converted));
  }

  private Step prepare(Call call, Buffer x) {
    int axis = Shapes.axis(axisAttribute, x.rank());
    int length = Shapes.size(x.shape(), axis, x.rank());
    boolean shared =
        Operand.firstVaryingAxis(Operand.broadcastable("Scale", call.input(1), x), x) >= axis;
    if (call.has(2)) {
      shared &= Operand.firstVaryingAxis(Operand.broadcastable("B", call.input(2), x), x) >= axis;
    }
    int[] parameterShape = Arrays.copyOfRange(x.shape(), shared ? axis : 0, x.rank());
    int parameterStride = shared ? 0 : length;
    Operand scale = Operand.expanded(call, 1, parameterShape);
    Operand bias = call.has(2) ? Operand.expanded(call, 2, parameterShape) : null;

    Buffer y = call.output(0, call.input(1).type(), x.shape());
    int[] statisticShape = x.shape().clone();
    Arrays.fill(statisticShape, axis, x.rank(), 1);
    int inverseOutput = centers ? 2 : 1;
    Buffer mean = centers && call.wants(1) ? call.output(1, stashType, statisticShape) : null;
    Buffer inverse =
        call.wants(inverseOutput) ? call.output(inverseOutput, stashType, statisticShape) : null;
    int rows = length == 0 && mean == null && inverse == null ? 0 : Shapes.size(statisticShape);
    call.flops((centers ? 7L : 4L) * x.size());
    ArrayKernels<Object> kernels = backend.arrays(x.type()).forRunsOf(length);
    Moments moments = new Moments(kernels);
    return () -> {
      Object out = y.array();
      Object scales = scale.fetch();
      Object biases = bias == null ? null : bias.fetch();
      for (int row = 0, at = 0, from = 0;
          row < rows;
          row++, at += length, from += parameterStride) {
        if (centers) {
          moments.center(x.array(), out, at, length);
        } else {
          moments.aroundZero(x.array(), at, length);
        }
        double factor = moments.inverseDeviation(epsilon);
        kernels.affine(factor, 0, centers ? out : x.array(), at, out, at, length);
        if (biases == null) {
          kernels.multiply(out, at, scales, from, out, at, length);
        } else {
          kernels.multiplyAdd(out, at, scales, from, biases, from, out, at, length);
        }
        keep(mean, row, moments.mean());
        keep(inverse, row, factor);
      }
    };
  }

  private static void keep(@Nullable Buffer statistic, int row, double value) {
    if (statistic != null) {
      statistic.set(row, value);
    }
  }
}
