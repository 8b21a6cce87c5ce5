package ai.rondo.internal.ops.normalize;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Op;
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
    ElementType type = call.describe(1).type();
    boolean converts = Storage.of(type) != Storage.of(call.describe(0).type());
    // Conversions, of X or of the statistics, are done on the heap.
    if (!converts && !call.wants(1) && !call.wants(2)) {
      call.useBackEnd();
    }
    Buffer x = call.input(0);
    if (!converts) {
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
    ElementType wide = x.type() == ElementType.DOUBLE ? ElementType.DOUBLE : ElementType.FLOAT;
    Buffer means = call.scratch(wide, rows);
    Buffer inverses = call.scratch(wide, rows);
    Step normalize =
        new RowBlocks(call, backend.arrays(), rows, length) {
          @Override
          void compute() {
            standardize(x, centers ? means : null, epsilon, inverses, y);
            byElement(Op.MULTIPLY, y, scale.buffer());
            if (bias != null) {
              byElement(Op.ADD, y, bias.buffer());
            }
          }
        };
    return Step.inOrder(
        scale.step(),
        bias == null ? Step.NONE : bias.step(),
        normalize,
        mean == null ? Step.NONE : () -> mean.convert(means),
        inverse == null ? Step.NONE : () -> inverse.convert(inverses));
  }
}
