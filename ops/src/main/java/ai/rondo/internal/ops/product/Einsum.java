package ai.rondo.internal.ops.product;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import java.util.Arrays;

/** Einstein summation, planned as matrix products from left to right. */
public final class Einsum implements Operator {
  private final Backend backend;
  private final Equation equation;

  public Einsum(NodeDefinition node) {
    backend = node.backend();
    equation = new Equation(node.attributes().getString("equation"), node.inputCount());
  }

  @Override
  public Step prepare(Call call) {
    call.useBackEnd();
    int count = call.inputCount();
    int[] sizes = new int[Equation.LABELS];
    Arrays.fill(sizes, 1);
    Contractions.Term[] terms = new Contractions.Term[count];
    long used = 0;
    for (int i = 0; i < count; i++) {
      int[] labels = equation.input(i, call.input(i));
      measure(i, call.input(i), labels, sizes);
      terms[i] = new Contractions.Term(call.input(i), labels, call.input(i).shape());
      used |= mask(labels);
    }
    int[] outputLabels = equation.output(used);
    // What the output or any term from i on still needs.
    long[] needed = new long[count + 1];
    needed[count] = mask(outputLabels);
    for (int i = count - 1; i >= 0; i--) {
      needed[i] = needed[i + 1] | terms[i].labels;
    }
    Contractions plan = new Contractions(call, backend, sizes);
    Contractions.Term result = plan.sum(terms[0], needed[1]);
    for (int i = 1; i < count; i++) {
      result =
          plan.multiply(result, plan.sum(terms[i], result.labels | needed[i + 1]), needed[i + 1]);
    }
    return plan.finish(result, outputLabels);
  }

  /** Records the size of each label. A size of 1 is broadcast, but not along a diagonal. */
  private static void measure(int input, Buffer value, int[] labels, int[] sizes) {
    long seen = 0;
    int[] own = new int[Equation.LABELS];
    for (int axis = 0; axis < labels.length; axis++) {
      int label = labels[axis];
      int size = value.dim(axis);
      boolean repeated = (seen & (1L << label)) != 0;
      int expected = repeated ? own[label] : sizes[label];
      if (size != expected && (repeated || (size != 1 && expected != 1))) {
        throw new InvalidDataException(
            "input %s is %s, expected %s on axis %s, like the other axes with its label"
                .formatted(input, value, expected, axis));
      }
      seen |= 1L << label;
      own[label] = size;
      sizes[label] = size == 1 ? sizes[label] : size;
    }
  }

  private static long mask(int[] labels) {
    long mask = 0;
    for (int label : labels) {
      mask |= 1L << label;
    }
    return mask;
  }
}
