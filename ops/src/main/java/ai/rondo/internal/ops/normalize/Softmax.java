package ai.rondo.internal.ops.normalize;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;

/** Softmax and LogSoftmax. Before version 13 they cover all axes from the given one on. */
public final class Softmax implements Operator {
  private final Backend backend;
  private final boolean logarithmic;
  private final boolean flattens;
  private final long axisAttribute;

  public Softmax(NodeDefinition node, boolean logarithmic) {
    this.logarithmic = logarithmic;
    backend = node.backend();
    flattens = node.version() < 13;
    axisAttribute = node.attributes().getLong("axis");
  }

  @Override
  public Step prepare(Call call) {
    call.useBackEnd();
    Buffer x = call.input(0);
    int axis = Shapes.axis(axisAttribute, x.rank());
    Buffer y = call.output(0, x.type(), x.shape());
    int size = x.size();
    if (size == 0) {
      return Step.NONE;
    }
    call.flops(5L * size);

    int end = flattens ? x.rank() : axis + 1;
    int length = Shapes.size(x.shape(), axis, end);
    int inner = Shapes.size(x.shape(), end, x.rank());
    if (inner == 1) {
      return overLines(call, x, y, length);
    }
    int[] box = {size / length / inner, inner, length};
    int[] strides = {length * inner, 1, inner};
    Buffer lines = call.scratch(x.type(), box);
    return Step.inOrder(
        StridedCopy.packing(box, strides).step(x, 0, y, 0),
        overLines(call, y, lines, length),
        StridedCopy.unpacking(box, strides).step(lines, 0, y, 0));
  }

  private Step overLines(Call call, Buffer x, Buffer y, int length) {
    Buffer largest = call.scratch(x.type(), x.size() / length);
    Buffer sums = call.scratch(x.type(), largest.size());
    return new RowBlocks(call, backend.arrays(), largest.size(), length) {
      @Override
      void compute() {
        fold(Fold.LARGEST, 1, x, largest);
        byRow(Op.SUBTRACT, x, largest, y);
        mapMatrix(Op.EXP, y);
        fold(Fold.SUM, 1, y, sums);
        if (logarithmic) {
          mapStatistic(Op.LOG, 0, 0, sums);
          byRow(Op.SUBTRACT, x, largest, y);
          byRow(Op.SUBTRACT, y, sums, y);
        } else {
          mapStatistic(Op.RECIPROCAL, 0, 0, sums);
          byRow(Op.MULTIPLY, y, sums, y);
        }
      }
    };
  }
}
