package ai.rondo.internal.ops.stateful;

import ai.rondo.internal.kernel.AttentionKernel;
import ai.rondo.internal.kernel.AttentionKernel.Head;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RowAxes;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;

/** LinearAttention, whose equations {@link AttentionKernel} gives. States are computed in float. */
public final class LinearAttention implements Operator {
  /**
   * The most steps in a call of the kernel, so that neighbouring heads find their inputs cached.
   */
  private static final int MOST_STEPS = 64;

  /** The most elements of a state, times steps, between two checks of the deadline. */
  private static final int MOST_WORK = 1 << 22;

  private final AttentionRule rule;

  /** Takes ONNX's node if {@code standard}, and else onnxruntime's. */
  public LinearAttention(NodeDefinition node, boolean standard) {
    rule = AttentionRule.of(node, standard);
  }

  @Override
  public RowAxes rowAxes(Call call) {
    return new RowAxes(new int[6], new int[2]);
  }

  @Override
  public Step prepare(Call call) {
    AttentionInputs in = new AttentionInputs(rule, call);
    Buffer y = call.output(0, in.q.type(), in.resultShape());
    Buffer present = call.output(1, (in.past != null ? in.past : in.q).type(), in.stateShape());
    return Step.inOrder(
        in.exponentials,
        Shares.plan(
            call,
            rule.backend().workers(),
            in.rows * rule.heads(),
            in.flops(),
            (first, end) -> heads(call, in, y, present, first, end)));
  }

  private Step heads(Call call, AttentionInputs in, Buffer y, Buffer present, int first, int end) {
    AttentionKernel kernel = rule.backend().provider().attention();
    RunContext context = call.context();
    Head h = in.newHead();
    Buffer work = call.scratch(ElementType.FLOAT, Shapes.dimension(h.workSize()));
    int size = in.stateSize();
    int block = Math.max(1, Math.min(MOST_STEPS, MOST_WORK / size / in.queries));
    boolean readsPast = in.past != null && in.steps > 0;
    return () -> {
      h.work.set(work.array(), 0, 0);
      for (int head = first; head < end && !readsPast; head++) {
        in.copyState(in.past, head, present.array(), head * size);
      }
      for (int t = 0; t < in.steps; t += block) {
        h.steps = Math.min(block, in.steps - t);
        Buffer before = t == 0 && in.past != null ? in.past : present;
        for (int head = first; head < end; head++) {
          in.aim(h, head, t);
          in.aim(h.y, y, in.queries * in.values, head, t);
          h.before.set(before.array(), head * size, 0);
          h.after.set(present.array(), head * size, 0);
          kernel.advance(h);
          h.letGo();
          context.checkCancelled();
        }
      }
    };
  }
}
