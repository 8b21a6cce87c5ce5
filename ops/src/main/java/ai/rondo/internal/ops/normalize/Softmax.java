package ai.rondo.internal.ops.normalize;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;

/** Softmax and LogSoftmax. Before version 13 they cover all axes from the given one on. */
public final class Softmax implements Operator {
  /** Short lines are exponentiated together, about this many elements at a time. */
  private static final int BLOCK = 2048;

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
    Buffer x = call.input(0);
    int axis = Shapes.axis(axisAttribute, x.rank());
    Buffer y = call.output(0, x.type(), x.shape());
    int size = x.size();
    if (size == 0) {
      return Step.NONE;
    }
    call.flops(5L * size);
    ArrayKernels<Object> kernels = backend.arrays(x.type());
    int end = flattens ? x.rank() : axis + 1;
    int length = Shapes.size(x.shape(), axis, end);
    int inner = Shapes.size(x.shape(), end, x.rank());
    if (inner == 1) {
      return () -> compute(kernels, x.array(), y.array(), size, length);
    }
    int[] box = {size / length / inner, inner, length};
    int[] strides = {length * inner, 1, inner};
    StridedCopy gather = StridedCopy.packing(box, strides).on(backend);
    StridedCopy scatter = StridedCopy.unpacking(box, strides).on(backend);
    Buffer lines = call.scratch(x.type(), box);
    return () -> {
      gather.run(x.array(), 0, y.array(), 0);
      compute(kernels, y.array(), lines.array(), size, length);
      scatter.run(lines.array(), 0, y.array(), 0);
    };
  }

  private void compute(ArrayKernels<Object> kernels, Object x, Object y, int size, int length) {
    ArrayKernels<Object> byLine = kernels.forRunsOf(length);
    int block = Math.max(1, BLOCK / length) * length;
    for (int start = 0, end; start < size; start = end) {
      end = start + Math.min(block, size - start);
      for (int at = start; at < end; at += length) {
        subtractLargest(byLine, x, y, at, length);
      }
      kernels.exp(y, start, y, start, end - start);
      for (int at = start; at < end; at += length) {
        double sum = byLine.sum(y, at, length);
        if (logarithmic) {
          subtractLargest(byLine, x, y, at, length);
          byLine.affine(1, -Math.log(sum), y, at, y, at, length);
        } else {
          byLine.affine(1 / sum, 0, y, at, y, at, length);
        }
      }
    }
  }

  private static void subtractLargest(
      ArrayKernels<Object> kernels, Object x, Object y, int at, int n) {
    kernels.affine(1, -kernels.largest(x, at, n), x, at, y, at, n);
  }
}
