package ai.rondo.internal.ops.reduce;

import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.ops.layout.Lines;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;

/** CumSum and CumProd: running totals along an axis. Those of floats are kept in double. */
public final class Cumulative implements Operator {
  private final boolean multiplies;
  private final boolean exclusive;
  private final boolean reverse;

  public Cumulative(NodeDefinition node, boolean multiplies) {
    this.multiplies = multiplies;
    exclusive = node.attributes().getFlag("exclusive");
    reverse = node.attributes().getFlag("reverse");
  }

  @Override
  public Step prepare(Call call) {
    Buffer x = call.input(0);
    Lines lines = Lines.along(Shapes.axis(InputChecks.integer(call, 1, "axis"), x.rank()), x);
    Buffer y = call.output(0, x.type(), x.shape());
    call.flops(x.size());
    if (lines.stride() >= Runs.LONG_RUN && Storage.of(x.type()) == Storage.FLOATS) {
      return sideBySide(call, lines, x, y);
    }
    int first = reverse ? (lines.length() - 1) * lines.stride() : 0;
    int step = reverse ? -lines.stride() : lines.stride();
    Pace pace = new Pace(call);
    return () -> {
      for (int line = 0; line < lines.count(); line++) {
        accumulate(x.array(), y.array(), lines.start(line) + first, step, lines.length());
        pace.advance(lines.length());
      }
    };
  }

  /** Takes neighbouring lines of floats together, so that memory is read in order. */
  private Step sideBySide(Call call, Lines lines, Buffer x, Buffer y) {
    int width = lines.stride();
    Buffer totals = call.scratch(ElementType.DOUBLE, Math.min(width, Pace.BLOCK));
    Pace pace = new Pace(call);
    return () -> {
      for (int line = 0, n; line < lines.count(); line += n) {
        n = Math.min(totals.size(), width - line % width);
        int start = lines.start(line);
        Arrays.fill(totals.doubles(), 0, n, multiplies ? 1 : 0);
        for (int i = 0; i < lines.length(); i++) {
          int at = start + (reverse ? lines.length() - 1 - i : i) * width;
          advance(totals.doubles(), x.floats(), y.floats(), at, n);
          pace.advance(n);
        }
      }
    };
  }

  private void advance(double[] totals, float[] x, float[] y, int at, int n) {
    for (int i = 0; i < n; i++) {
      double total = totals[i];
      double next = multiplies ? total * x[at + i] : total + x[at + i];
      y[at + i] = (float) (exclusive ? total : next);
      totals[i] = next;
    }
  }

  private void accumulate(Object x, Object y, int first, int step, int n) {
    if (x instanceof long[] in && y instanceof long[] out) {
      long total = multiplies ? 1 : 0;
      for (int i = 0, at = first; i < n; i++, at += step) {
        long next = multiplies ? total * in[at] : total + in[at];
        out[at] = exclusive ? total : next;
        total = next;
      }
    } else {
      double total = multiplies ? 1 : 0;
      for (int i = 0, at = first; i < n; i++, at += step) {
        double next = multiplies ? total * Storage.get(x, at) : total + Storage.get(x, at);
        Storage.set(y, at, exclusive ? total : next);
        total = next;
      }
    }
  }
}
