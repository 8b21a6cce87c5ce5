package ai.rondo.internal.ops.reduce;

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
