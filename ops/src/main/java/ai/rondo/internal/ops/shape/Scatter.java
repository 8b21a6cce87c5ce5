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
import ai.rondo.internal.ops.elementwise.Arithmetic;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import org.jspecify.annotations.Nullable;

/** ScatterElements and ScatterND. */
public final class Scatter {
  private Scatter() {}

  public static Operator elements(NodeDefinition node) {
    long axis = node.attributes().getLong("axis");
    Arithmetic reduction = reduction(node);
    Backend backend = node.backend();
    return call -> {
      if (reduction == null) {
        Selection.useBackEnd(call);
      }
      return scatter(
          call, backend, call.input(1).shape(), Selection.elements(call, axis), reduction);
    };
  }

  public static Operator tuples(NodeDefinition node) {
    Arithmetic reduction = reduction(node);
    Backend backend = node.backend();
    return call -> {
      if (reduction == null) {
        Selection.useBackEnd(call);
      }
      int[] shape = Selection.shapeOfTuples(call.input(0), call.input(1), 0);
      return scatter(call, backend, shape, Selection.tuples(call, 0), reduction);
    };
  }

  /** Returns how an update meets the element that is already there, or null if it replaces it. */
  private static @Nullable Arithmetic reduction(NodeDefinition node) {
    if (node.version() < 16) {
      return null;
    }
    String name =
        node.version() < 18
            ? node.attributes().getChoice("reduction", "none", "add", "mul")
            : node.attributes().getChoice("reduction", "none", "add", "mul", "max", "min");
    return switch (name) {
      case "add" -> Arithmetic.ADD;
      case "mul" -> Arithmetic.MULTIPLY;
      case "max" -> Arithmetic.MAX;
      case "min" -> Arithmetic.MIN;
      default -> null;
    };
  }

  private static Step scatter(
      Call call,
      Backend backend,
      int[] updatesShape,
      Selection selection,
      @Nullable Arithmetic reduction) {
    Buffer data = call.input(0);
    Buffer updates = InputChecks.shaped("updates", call.input(2), updatesShape);
    data.check(
        "data", reduction == null || data.type() != ElementType.STRING, "numbers for a reduction");
    boolean rounds = reduction != null && Storage.isNarrow(data.type());
    Buffer same = rounds ? null : call.inPlace(0, 0, data.shape());
    Buffer output = same != null ? same : call.output(0, data.type(), data.shape());
    Step start = same != null ? Step.NONE : () -> data.copyTo(output.array());
    if (output.array() instanceof Region) {
      Segments runs = selection.segments(call, updates.size(), data.size(), /* gathers= */ false);
      WindowKernels<Object> kernels = backend.windows(data.type());
      return Step.inOrder(
          start, () -> kernels.copy(runs, 1, updates.array(), 0, output.array(), 0));
    }
    return () -> {
      selection.locate();
      start.run();
      if (reduction == null) {
        selection.scatter(updates.array(), output.array());
      } else {
        selection.scatter(updates, output, reduction);
      }
    };
  }
}
