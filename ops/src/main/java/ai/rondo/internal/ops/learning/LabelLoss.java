package ai.rondo.internal.ops.learning;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.ops.layout.Dimensions;

/** The cross-entropy of class scores against integer labels. */
final class LabelLoss implements Objective.Terms {
  private final Buffer labels;
  private final LossSettings settings;
  private final ClassScores scores;
  private final TermWeights weights;
  private final Pace pace;

  LabelLoss(Call call, LossOperands operands, LossSettings settings, ArrayKernels kernels) {
    this.settings = settings;
    pace = new Pace(call);
    Buffer output = operands.prediction();
    labels = operands.target();
    if (output.rank() == 0 || labels.type().isFloatingPoint()) {
      throw new InvalidDataException(
          "the output is %s and the target %s, expected scores [...,C] and integer labels [...]"
              .formatted(output, labels));
    }
    int axis = settings.classAxisOf(output);
    operands.checkTarget(Dimensions.without(output.shape(), axis), otherAxis(output, labels));
    scores = new ClassScores(call, output, axis, kernels);
    weights = TermWeights.of(call, operands, settings, labels.shape(), axis);
  }

  /** Returns advice to give if the labels don't fit: the class axis for which they would. */
  private static String otherAxis(Buffer output, Buffer labels) {
    for (int axis = 0; axis < output.rank(); axis++) {
      if (LossOperands.alike(Dimensions.without(output.shape(), axis), labels.shape())) {
        return "; it fits if the class axis is set to " + axis + " with Loss.withClassAxis";
      }
    }
    return "";
  }

  @Override
  public void addTo(double[] totals, Buffer gradient) {
    double[] each = weights.compute();
    for (int i = 0; i < labels.size(); i++) {
      long given = labels.longs()[i];
      if (each[i] == 0 || given < 0 || given == settings.ignored()) {
        continue;
      }
      int label = ClassLoss.label(labels, i, scores.lines.length());
      double weight = each[i] * settings.classWeight(label);
      if (weight != 0) {
        totals[0] += weight * term(gradient, scores.lines.start(i), label, weight);
        totals[1] += weight;
        pace.advance(scores.lines.length());
      }
    }
  }

  /** Returns −log p(label), and leaves its weighted derivative in the gradient. */
  private double term(Buffer gradient, int start, int label, double weight) {
    double score = scores.score(start, label);
    if (settings.probabilities()) {
      scores.add(gradient, start, label, -weight / Math.max(score, ClassScores.LEAST_PROBABILITY));
      return -ElementLoss.log(score);
    }
    double logSum = scores.softmax(gradient, start, weight);
    scores.add(gradient, start, label, -weight);
    return logSum - score;
  }
}
