package ai.rondo.internal.ops.learning;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.ops.deadline.Pace;
import java.util.Arrays;

/**
 * Adagrad, Adam and Momentum. Each takes a rate R, a count T, and then n weights, their n
 * gradients, and n of each kind of state; it returns the new weights and the new states.
 */
public final class Optimizers {
  private Optimizers() {}

  /** Updates one element: {@code values} holds the weight and then its states. */
  @FunctionalInterface
  private interface Update {
    void apply(double[] values, double gradient, double rate);
  }

  /** Returns the update for the step of this number. */
  @FunctionalInterface
  private interface Schedule {
    Update at(long count);
  }

  public static Operator adagrad(NodeDefinition node) {
    double decay = node.attributes().getFloat("decay_factor");
    double epsilon = node.attributes().getFloat("epsilon");
    return optimizer(
        node,
        1,
        count ->
            (values, gradient, rate) -> {
              values[1] += gradient * gradient;
              values[0] -= rate / (1 + count * decay) * gradient / (Math.sqrt(values[1]) + epsilon);
            });
  }

  public static Operator adam(NodeDefinition node) {
    double alpha = node.attributes().getFloat("alpha");
    double beta = node.attributes().getFloat("beta");
    double epsilon = node.attributes().getFloat("epsilon");
    double kept = 1.0 - node.attributes().getFloat("norm_coefficient_post");
    return optimizer(
        node,
        2,
        count -> {
          double correction =
              count > 0
                  ? Math.sqrt(1 - Math.pow(beta, (double) count))
                      / (1 - Math.pow(alpha, (double) count))
                  : 1;
          return (values, gradient, rate) -> {
            values[1] = alpha * values[1] + (1 - alpha) * gradient;
            values[2] = beta * values[2] + (1 - beta) * gradient * gradient;
            values[0] =
                kept
                    * (values[0]
                        - rate * correction * values[1] / (Math.sqrt(values[2]) + epsilon));
          };
        });
  }

  public static Operator momentum(NodeDefinition node) {
    double alpha = node.attributes().getFloat("alpha");
    double beta = node.attributes().getFloat("beta");
    boolean nesterov =
        node.attributes().getChoice("mode", "standard", "nesterov").equals("nesterov");
    return optimizer(
        node,
        1,
        count ->
            (values, gradient, rate) -> {
              values[1] = alpha * values[1] + (count > 0 ? beta : 1) * gradient;
              values[0] -= rate * (nesterov ? gradient + alpha * values[1] : values[1]);
            });
  }

  private static Operator optimizer(NodeDefinition node, int states, Schedule schedule) {
    double norm = node.attributes().getFloat("norm_coefficient");
    int n = (node.inputCount() - 2) / (2 + states);
    if (n < 1
        || node.inputCount() != 2 + n * (2 + states)
        || node.outputCount() != n * (1 + states)) {
      throw new InvalidModelException(
          "has %s inputs and %s outputs, expected 2 + %sn and %sn for n weights"
              .formatted(node.inputCount(), node.outputCount(), 2 + states, 1 + states));
    }
    return call -> {
      Buffer rate = InputChecks.scalar("R", call.input(0));
      Buffer count = InputChecks.scalar("T", call.input(1));
      Group[] groups = new Group[n];
      Arrays.setAll(groups, i -> new Group(call, i, n, states));
      return () -> {
        Update update = schedule.at(count.longs()[0]);
        for (Group group : groups) {
          group.run(update, rate.get(0), norm);
        }
      };
    };
  }

  /** One weight with its gradient and its states. */
  private static final class Group {
    private final Buffer gradient;
    private final Buffer[] before;
    private final Buffer[] after;
    private final double[] values;
    private final Pace pace;

    Group(Call call, int index, int n, int states) {
      Buffer weight = call.input(2 + index);
      gradient = like(weight, call, 2 + n + index);
      before = new Buffer[1 + states];
      after = new Buffer[1 + states];
      values = new double[1 + states];
      pace = new Pace(call);
      for (int k = 0; k <= states; k++) {
        before[k] = k == 0 ? weight : like(weight, call, 2 + (k + 1) * n + index);
        after[k] = call.output(k * n + index, weight.type(), weight.shape());
      }
    }

    private static Buffer like(Buffer weight, Call call, int input) {
      Buffer buffer = call.input(input);
      boolean fits = Arrays.equals(buffer.shape(), weight.shape());
      return buffer.check("input " + input, fits, "the shape of its weight, %s", weight);
    }

    void run(Update update, double rate, double norm) {
      for (int i = 0; i < gradient.size(); i++) {
        for (int k = 0; k < values.length; k++) {
          values[k] = before[k].get(i);
        }
        update.apply(values, gradient.get(i) + norm * values[0], rate);
        for (int k = 0; k < values.length; k++) {
          after[k].set(i, values[k]);
        }
        pace.advance(1);
      }
    }
  }
}
