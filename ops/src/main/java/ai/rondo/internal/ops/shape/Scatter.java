package ai.rondo.internal.ops.shape;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** ScatterElements and ScatterND. */
final class Scatter {
  /** How an update meets the element that is already there. */
  enum Reduction {
    ADD,
    MUL,
    MAX,
    MIN;

    void combine(Buffer updates, int from, Buffer target, int to) {
      if (target.array() instanceof long[] longs) {
        longs[to] = of(longs[to], updates.longs()[from]);
      } else {
        Storage.set(target.array(), to, of(target.get(to), updates.get(from)));
      }
    }

    private long of(long a, long b) {
      return switch (this) {
        case ADD -> a + b;
        case MUL -> a * b;
        case MAX -> Math.max(a, b);
        case MIN -> Math.min(a, b);
      };
    }

    private double of(double a, double b) {
      return switch (this) {
        case ADD -> a + b;
        case MUL -> a * b;
        case MAX -> Math.max(a, b);
        case MIN -> Math.min(a, b);
      };
    }
  }

  private Scatter() {}

  static Operator elements(NodeDefinition node) {
    long axis = node.attributes().getLong("axis");
    Reduction reduction = reduction(node);
    return call -> scatter(call, call.input(1).shape(), Selection.elements(call, axis), reduction);
  }

  static Operator tuples(NodeDefinition node) {
    Reduction reduction = reduction(node);
    return call -> {
      int[] shape = Selection.shapeOfTuples(call.input(0), call.input(1), 0);
      return scatter(call, shape, Selection.tuples(call, 0), reduction);
    };
  }

  private static @Nullable Reduction reduction(NodeDefinition node) {
    if (node.version() < 16) {
      return null;
    }
    String name =
        node.version() < 18
            ? node.attributes().getChoice("reduction", "none", "add", "mul")
            : node.attributes().getChoice("reduction", "none", "add", "mul", "max", "min");
    return name.equals("none") ? null : Reduction.valueOf(name.toUpperCase(Locale.ROOT));
  }

  private static Step scatter(
      Call call, int[] updatesShape, Selection selection, @Nullable Reduction reduction) {
    Buffer data = call.input(0);
    Buffer updates = InputChecks.shaped("updates", call.input(2), updatesShape);
    if (reduction != null && data.type() == ElementType.STRING) {
      throw new InvalidDataException("data is " + data + ", expected numbers for a reduction");
    }
    boolean rounds = reduction != null && Storage.isNarrow(data.type());
    Buffer same = rounds ? null : call.inPlace(0, 0, data.shape());
    Buffer output = same != null ? same : call.output(0, data.type(), data.shape());
    return () -> {
      selection.locate();
      if (same == null) {
        System.arraycopy(data.array(), 0, output.array(), 0, data.size());
      }
      if (reduction == null) {
        selection.scatter(updates.array(), output.array());
      } else {
        selection.scatter(updates, output, reduction);
      }
    };
  }
}
