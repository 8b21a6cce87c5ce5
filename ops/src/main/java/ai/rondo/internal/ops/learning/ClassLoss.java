package ai.rondo.internal.ops.learning;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.layout.Lines;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * NegativeLogLikelihoodLoss and SoftmaxCrossEntropyLoss, over scores [N, C, d…] and labels [N, d…].
 */
public final class ClassLoss implements Operator {
  private final boolean softmax;
  private final String reduction;
  private final boolean ignores;
  private final long ignoreIndex;
  private final Backend backend;

  /** Makes the loss on log-probabilities or, with {@code softmax}, on raw scores. */
  public ClassLoss(NodeDefinition node, boolean softmax) {
    this.softmax = softmax;
    backend = node.backend();
    reduction = node.attributes().getChoice("reduction", "mean", "sum", "none");
    ignores = node.attributes().has("ignore_index");
    ignoreIndex = node.attributes().getLong("ignore_index", 0);
  }

  @Override
  public Step prepare(Call call) {
    Buffer scores = call.input(0);
    Buffer labels = call.input(1);
    Buffer weights = call.optionalInput(2);
    check(scores, labels, weights);
    ClassScores runs = new ClassScores(call, scores, 1, backend.arrays());
    Lines lines = runs.lines;
    Pace pace = new Pace(call);
    int classes = lines.length();
    int inner = lines.stride();
    boolean each = reduction.equals("none");
    boolean mean = reduction.equals("mean");
    Buffer loss = call.output(0, scores.type(), each ? labels.shape() : new int[0]);
    Buffer logProb =
        softmax && call.wants(1) ? call.output(1, scores.type(), scores.shape()) : null;
    call.flops(softmax ? 4L * scores.size() : labels.size());
    return () -> {
      double total = 0;
      double totalWeight = 0;
      for (int i = 0; i < labels.size(); i++) {
        int first = lines.start(i);
        double shift = softmax && classes > 0 ? runs.logSumExp(first) : 0;
        pace.advance(softmax ? classes : 1);
        for (int c = 0; logProb != null && c < classes; c++) {
          logProb.set(first + c * inner, scores.get(first + c * inner) - shift);
        }
        double term = 0;
        if (!ignores || labels.longs()[i] != ignoreIndex) {
          int label = label(labels, i, classes);
          double weight = weights == null ? 1 : weights.get(label);
          term = weight * (shift - scores.get(first + label * inner));
          totalWeight += weight;
        }
        total += term;
        if (each) {
          loss.set(i, term);
        }
      }
      if (!each) {
        loss.set(0, mean ? total / totalWeight : total);
      }
    };
  }

  /** Returns a label after checking that it names a class. */
  static int label(Buffer labels, int index, int classes) {
    long label = labels.longs()[index];
    if (label < 0 || label >= classes) {
      throw new InvalidDataException(
          "label " + index + " is " + label + ", expected a class from 0 to " + (classes - 1));
    }
    return (int) label;
  }

  private static void check(Buffer scores, Buffer labels, @Nullable Buffer weights) {
    if (scores.rank() < 2) {
      throw new InvalidDataException("the scores are " + scores + ", expected [N,C,...]");
    }
    int[] expected = Dimensions.without(scores.shape(), 1);
    if (!Arrays.equals(labels.shape(), expected)) {
      throw new InvalidDataException(
          "the labels are %s, expected %s for the scores %s"
              .formatted(labels, Shapes.format(expected), scores));
    }
    if (weights != null && (weights.rank() != 1 || weights.size() != scores.dim(1))) {
      throw new InvalidDataException(
          "the weights are " + weights + ", expected [" + scores.dim(1) + "]");
    }
  }
}
