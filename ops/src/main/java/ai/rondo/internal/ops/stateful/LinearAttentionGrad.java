package ai.rondo.internal.ops.stateful;

import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import org.jspecify.annotations.Nullable;

/**
 * The gradient of LinearAttention. It takes that node's six inputs and the gradients of its two
 * outputs, and gives a gradient for each input.
 */
public final class LinearAttentionGrad implements Operator {
  private static final int INPUTS = 6;

  private final AttentionRule rule;

  public LinearAttentionGrad(NodeDefinition node) {
    rule = AttentionRule.of(node, /* standard= */ false);
  }

  @Override
  public Step prepare(Call call) {
    AttentionInputs in = new AttentionInputs(rule, call);
    Buffer dy = InputChecks.shaped("dY", call.input(INPUTS), in.resultShape());
    Buffer dPresent =
        call.has(INPUTS + 1)
            ? InputChecks.shaped("dPresent", call.input(INPUTS + 1), in.stateShape())
            : null;
    @Nullable Buffer[] gradients = new Buffer[INPUTS];
    for (int i = 0; i < INPUTS; i++) {
      if (call.has(i) && call.wants(i)) {
        gradients[i] = call.output(i, call.input(i).type(), call.input(i).shape());
      }
    }
    Step clear =
        () -> {
          for (Buffer gradient : gradients) {
            if (gradient != null) {
              Runs.clear(gradient.array(), 0, gradient.size());
            }
          }
        };
    // The heads of a row may add to the same gradient, so one thread takes them all.
    Step rows =
        Shares.plan(
            call,
            rule.backend().workers(),
            in.rows,
            4 * in.flops(),
            (first, end) -> {
              BackwardHead backward = new BackwardHead(call, in, dy, dPresent, gradients);
              return () -> {
                for (int head = first * rule.heads(); head < end * rule.heads(); head++) {
                  backward.run(head);
                }
              };
            });
    return Step.inOrder(in.exponentials, clear, rows);
  }
}
