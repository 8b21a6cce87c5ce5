package ai.rondo.internal.ops.quantized;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Workers;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RowAxes;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.ops.quantized.ByteWeights.Stack;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The quantised matrix products: checks their shapes, and plans an {@link IntegerProduct}. */
public final class IntegerMatMul implements Operator {
  private final Ports ports;
  private final Workers workers;
  private final ByteWeights weights;
  private final float alpha;
  private final boolean transposesA;

  public IntegerMatMul(NodeDefinition node, Ports ports) {
    Attributes attributes = node.attributes();
    boolean transposesB = attributes.getFlag("transB");
    this.ports = ports;
    workers = node.backend().workers();
    alpha = attributes.getFloat("alpha", 1);
    transposesA = attributes.getFlag("transA");
    weights =
        new ByteWeights(
            node,
            ports.of("B"),
            shape ->
                transposesB && shape.length == 2
                    ? new Stack(1, shape[1], shape[0], true)
                    : Stack.of(shape));
  }

  @Override
  public @Nullable RowAxes rowAxes(Call call) {
    boolean joins =
        !transposesA && call.describe(0).rank() >= 2 && call.describe(ports.of("B")).rank() <= 2;
    for (String port : List.of("a_scale", "a_zero_point", "y_scale", "y_zero_point", "C")) {
      int input = ports.of(port);
      if (input >= 0 && call.has(input)) {
        joins &=
            port.equals("C") ? call.describe(input).rank() < 2 : call.describe(input).size() == 1;
      }
    }
    return joins ? RowAxes.FIRST : null;
  }

  @Override
  public Step prepare(Call call) {
    if (ports == Ports.DYNAMIC || ports == Ports.TO_FLOAT) {
      call.useBackEnd();
    }
    Buffer given = call.input(0);
    Buffer b = call.input(ports.of("B"));
    if (given.rank() == 0 || (ports == Ports.Q_GEMM && (given.rank() != 2 || b.rank() != 2))) {
      throw new InvalidDataException("A is " + given + " and B is " + b + ", expected matrices");
    }
    if (!transposesA) {
      return plan(call, given, b);
    }
    Buffer a = call.scratch(given.type(), given.dim(1), given.dim(0));
    StridedCopy transposition = StridedCopy.packing(a.shape(), new int[] {1, given.dim(1)});
    return Step.inOrder(transposition.step(given, 0, a, 0), plan(call, a, b));
  }

  private Step plan(Call call, Buffer a, Buffer b) {
    Stack right = weights.stack(call);
    if (a.dim(a.rank() - 1) != right.depth()) {
      throw new InvalidDataException(
          "A is " + call.input(0) + " and B is " + b + ", expected inner dimensions that agree");
    }
    int[] leftBatch = Dimensions.batch(a.shape());
    int[] rightBatch = Dimensions.batch(b.shape());
    int[] batch = Shapes.broadcast(leftBatch, rightBatch);
    int rows = a.rank() == 1 ? 1 : a.dim(a.rank() - 2);
    int[] shape = a.rank() == 1 ? batch : Dimensions.appending(batch, rows);
    shape = b.rank() == 1 ? shape : Dimensions.appending(shape, right.columns());

    Scales left = ports.scales(call, "a", Shapes.size(leftBatch), rows);
    Scales result = ports.scales(call, "y", Shapes.size(batch), rows);
    Buffer y = call.output(0, outputType(call, result), shape);
    call.flops((long) (2.0 * y.size() * right.depth()));
    if (y.size() == 0) {
      return Step.NONE;
    }
    Buffer bias = ports.of("bias") < 0 ? null : call.optionalInput(ports.of("bias"));
    if (bias != null && bias.size() != right.columns()) {
      throw new InvalidDataException("bias is " + bias + ", expected [" + right.columns() + "]");
    }
    Buffer c = ports == Ports.Q_GEMM ? call.optionalInput(ports.of("C")) : null;
    if (c != null && (c.rank() > 2 || !Arrays.equals(Shapes.broadcast(c.shape(), shape), shape))) {
      throw new InvalidDataException("C is " + c + ", expected a shape that fits " + y);
    }
    boolean cByRow = c != null && c.rank() == 2 && c.dim(0) > 1;
    ByteWeights.Bound bound =
        weights.bind(
            call,
            ports.scales(call, "b", right.count(), right.columns()),
            c == null
                ? null
                : new Lines(call, cByRow ? -1 : ports.of("C"), "C", 1, right.columns()));
    IntegerProduct.Operands operands =
        new IntegerProduct.Operands(a, left, alpha, bound, bias, cByRow ? c : null, y, result);
    IntegerProduct product =
        new IntegerProduct(call, workers, weights.kernels, operands, rows, leftBatch, rightBatch);
    return Step.inOrder(product::refresh, product);
  }

  private ElementType outputType(Call call, Scales result) {
    Buffer zero = result.zeros().buffer();
    if ((zero == null) != (result.scales().buffer() == null)) {
      throw new InvalidDataException(
          "only one of y_scale and y_zero_point is given, expected both or neither");
    }
    if (zero != null) {
      return zero.type();
    }
    return ports == Ports.INTEGER ? ElementType.INT32 : call.input(ports.of("b_scale")).type();
  }
}
