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

/** Running sums along an axis. */
public final class CumSum implements Operator {
  private final boolean exclusive;
  private final boolean reverse;

  public CumSum(NodeDefinition node) {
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
      long sum = 0;
      for (int i = 0, at = first; i < n; i++, at += step) {
        out[at] = exclusive ? sum : sum + in[at];
        sum += in[at];
      }
    } else {
      double sum = 0;
      for (int i = 0, at = first; i < n; i++, at += step) {
        double next = sum + Storage.get(x, at);
        Storage.set(y, at, exclusive ? sum : next);
        sum = next;
      }
    }
  }
}
