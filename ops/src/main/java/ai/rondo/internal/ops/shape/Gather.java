package ai.rondo.internal.ops.shape;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.kernel.WindowKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;

/** Gather, GatherElements and GatherND. */
public final class Gather {
  private Gather() {}

  public static Operator slices(NodeDefinition node) {
    Backend backend = node.backend();
    long givenAxis = node.attributes().getLong("axis");
    return call -> {
      Selection.useBackEnd(call);
      Buffer data = call.input(0);
      Buffer indices = call.input(1);
      int axis = Shapes.axis(givenAxis, data.rank());
      int[] shape = Dimensions.splice(data.shape(), axis, axis + 1, indices.shape());
      if (indices.size() == 1 && call.isFixed(1)) {
        int[] strides = Shapes.strides(data.shape());
        int offset = InputChecks.index(call.longsOf(1)[0], data.dim(axis)) * strides[axis];
        return StridedCopy.packing(Dimensions.with(data.shape(), axis, 1), strides)
            .toOutput(call, 0, shape, offset);
      }
      return gather(call, backend, shape, Selection.slices(call, axis), axis);
    };
  }

  public static Operator elements(NodeDefinition node) {
    Backend backend = node.backend();
    long axis = node.attributes().getLong("axis");
    return call -> {
      Selection.useBackEnd(call);
      return gather(call, backend, call.input(1).shape(), Selection.elements(call, axis), 0);
    };
  }

  public static Operator tuples(NodeDefinition node) {
    Backend backend = node.backend();
    long batchDims = node.attributes().getLong("batch_dims", 0);
    return call -> {
      Selection.useBackEnd(call);
      int[] shape = Selection.shapeOfTuples(call.input(0), call.input(1), batchDims);
      return gather(call, backend, shape, Selection.tuples(call, (int) batchDims), 0);
    };
  }

  /** Gathers the selection within each position of the axes before this one. */
  private static Step gather(
      Call call, Backend backend, int[] shape, Selection selection, int axis) {
    Buffer data = call.input(0);
    Buffer output = call.output(0, data.type(), shape);
    int dataStride = Shapes.size(data.shape(), axis, data.rank());
    int outputStride = Shapes.size(shape, axis, shape.length);
    if (output.array() instanceof Region) {
      Segments runs = selection.segments(call, dataStride, outputStride, /* gathers= */ true);
      WindowKernels<Object> kernels = backend.windows(data.type());
      int planes = Shapes.size(shape, 0, axis);
      return () -> kernels.copy(runs, planes, data.array(), 0, output.array(), 0);
    }
    return () -> {
      selection.locate();
      for (int from = 0, to = 0; to < output.size(); from += dataStride, to += outputStride) {
        selection.gather(data.array(), from, output.array(), to);
      }
    };
  }
}
