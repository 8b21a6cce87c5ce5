package ai.rondo.internal.ops.reduce;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.layout.Lines;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;

/** ArgMax and ArgMin. As in NumPy, NaN counts as the extreme for both. */
public final class ArgExtreme implements Operator {
  private final boolean largest;
  private final long axisAttribute;
  private final boolean keepDims;
  private final boolean lastOfEquals;

  public ArgExtreme(NodeDefinition node, boolean largest) {
    this.largest = largest;
    axisAttribute = node.attributes().getLong("axis");
    keepDims = node.attributes().getFlag("keepdims");
    lastOfEquals = node.attributes().getFlag("select_last_index");
  }

  @Override
  public Step prepare(Call call) {
    Buffer x = call.input(0);
    int axis = Shapes.axis(axisAttribute, x.rank());
    int[] shape =
        keepDims ? Dimensions.with(x.shape(), axis, 1) : Dimensions.without(x.shape(), axis);
    boolean fits = x.size() > 0 || Shapes.size(shape) == 0;
    x.check("data", fits, "at least one element along axis %s", axis);
    Buffer y = call.output(0, ElementType.INT64, shape);
    call.flops(x.size());
    Lines lines = Lines.along(axis, x);
    int first = lastOfEquals ? lines.length() - 1 : 0;
    int direction = lastOfEquals ? -1 : 1;
    Pace pace = new Pace(call);
    return () -> {
      for (int line = 0; line < lines.count(); line++) {
        int at = lines.start(line) + first * lines.stride();
        int steps = search(largest, x.array(), at, direction * lines.stride(), lines.length());
        y.longs()[line] = first + (long) direction * steps;
        pace.advance(lines.length());
      }
    };
  }

  /** Returns how many steps lead to the first extreme. */
  public static int search(boolean largest, Object x, int at, int step, int n) {
    int best = 0;
    if (x instanceof long[] longs) {
      for (int i = 1; i < n; i++) {
        int order = Long.compare(longs[at + i * step], longs[at + best * step]);
        best = (largest ? order > 0 : order < 0) ? i : best;
      }
      return best;
    }
    double sign = largest ? 1 : -1;
    double extreme = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < n; i++) {
      double value = sign * Storage.get(x, at + i * step);
      if (!(value <= extreme)) {
        if (Double.isNaN(value)) {
          return i;
        }
        extreme = value;
        best = i;
      }
    }
    return best;
  }
}
