package ai.rondo.internal.ops.learning;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Connectionist temporal classification (Graves et al., 2006). A row's term is −log of the
 * probability of all the paths that spell its labels, over the number of labels.
 *
 * <p>The states s of a row are its labels with a blank before, between and after them. With p(t, s)
 * the probability of a state's class at step t:
 *
 * <pre>
 * α(t, s) = p(t, s) · (α(t−1, s) + α(t−1, s−1) + α(t−1, s−2))
 * β(t, s) = Σ p(t+1, s') · β(t+1, s')     over s' = s, s+1, s+2
 * ∂ log P / ∂ log p(t, s) = α(t, s) · β(t, s) / P
 * </pre>
 *
 * <p>A path moves by two states only to skip the blank between different labels. All of this is
 * held as logarithms, in double.
 */
final class CtcLoss implements Objective.Terms {
  private static final double LOG_ZERO = Double.NEGATIVE_INFINITY;

  private final CtcLabels labels;
  private final ClassScores scores;
  private final TermWeights weights;
  private final @Nullable Buffer lengths;
  private final boolean probabilities;
  private final int mostSteps;
  private final int rowStride;
  private final int stepStride;
  private final Buffer logSums;
  private final Buffer alphas;
  private final Buffer betas;
  private final Pace pace;

  CtcLoss(Call call, LossOperands operands, LossSettings settings, ArrayKernels kernels) {
    Buffer output = operands.prediction();
    output.check("the output", output.rank() == 3, "axes of steps, rows and classes for CTC");
    int classAxis = settings.classAxisOf(output);
    scores = new ClassScores(call, output, classAxis, kernels);
    labels = new CtcLabels(operands, settings.ignored(), scores.lines.length());
    StepAxes axes = StepAxes.of(output, classAxis, labels.rows(), settings);
    lengths = operands.lengths();
    if (lengths != null) {
      labels.checkRows("lengths", lengths);
    }
    weights = TermWeights.ofRows(call, operands, labels.rows());
    probabilities = settings.probabilities();
    pace = new Pace(call);
    int[] strides = Shapes.strides(output.shape());
    mostSteps = output.dim(axes.time());
    rowStride = strides[axes.batch()];
    stepStride = strides[axes.time()];
    logSums = call.scratch(ElementType.DOUBLE, mostSteps);
    alphas = call.scratch(ElementType.DOUBLE, mostSteps, labels.mostStates());
    betas = call.scratch(ElementType.DOUBLE, labels.mostStates());
  }

  @Override
  public void addTo(double[] totals, Buffer gradient) {
    double[] each = weights.compute();
    for (int row = 0; row < labels.rows(); row++) {
      if (each[row] == 0) {
        continue;
      }
      int steps = lengths == null ? mostSteps : StepAxes.length("length", lengths, row, mostSteps);
      labels.select(row, steps);
      pace.advance(labels.mostStates());
      totals[1] += each[row];
      if (steps > 0) {
        double factor = each[row] / Math.max(labels.count(), 1);
        double logTotal = forward(gradient, row * rowStride, steps, factor);
        backward(gradient, row * rowStride, steps, factor, logTotal);
        totals[0] -= factor * logTotal;
      }
    }
  }

  /** Fills α and returns log P. For logits, it also leaves the softmax's part of the gradient. */
  private double forward(Buffer gradient, int first, int steps, double factor) {
    double[] alpha = alphas.doubles();
    int states = labels.states();
    for (int t = 0; t < steps; t++) {
      int start = first + t * stepStride;
      pace.advance((long) states + scores.lines.length());
      logSums.doubles()[t] = probabilities ? 0 : scores.softmax(gradient, start, factor);
      for (int s = 0; s < states; s++) {
        double arriving = s < 2 ? 0 : LOG_ZERO;
        if (t > 0) {
          int before = (t - 1) * states + s;
          arriving =
              logSum(
                  alpha[before],
                  s > 0 ? alpha[before - 1] : LOG_ZERO,
                  labels.canSkipTo(s) ? alpha[before - 2] : LOG_ZERO);
        }
        alpha[t * states + s] = arriving + logProbability(start, t, s);
      }
    }
    int last = steps * states - 1;
    return logSum(alpha[last], states > 1 ? alpha[last - 1] : LOG_ZERO, LOG_ZERO);
  }

  /** Takes each state's share of P off the gradient of its class, from the last step back. */
  private void backward(Buffer gradient, int first, int steps, double factor, double logTotal) {
    double[] beta = betas.doubles();
    int states = labels.states();
    Arrays.fill(beta, 0, states, LOG_ZERO);
    Arrays.fill(beta, Math.max(states - 2, 0), states, 0);
    for (int t = steps - 1; t >= 0; t--) {
      int start = first + t * stepStride;
      pace.advance((long) states + scores.lines.length());
      for (int s = 0; s < states; s++) {
        double logProbability = logProbability(start, t, s);
        double logShare = alphas.doubles()[t * states + s] + beta[s] - logTotal;
        double slope = Math.exp(probabilities ? logShare - logProbability : logShare);
        scores.add(gradient, start, labels.classOf(s), -factor * slope);
        beta[s] += logProbability;
      }
      for (int s = 0; s < states; s++) {
        beta[s] =
            logSum(
                beta[s],
                s + 1 < states ? beta[s + 1] : LOG_ZERO,
                s + 2 < states && labels.canSkipTo(s + 2) ? beta[s + 2] : LOG_ZERO);
      }
    }
  }

  private double logProbability(int start, int step, int state) {
    double score = scores.score(start, labels.classOf(state));
    return probabilities
        ? Math.log(Math.max(score, ClassScores.LEAST_PROBABILITY))
        : score - logSums.doubles()[step];
  }

  /** Returns log(exp a + exp b + exp c). */
  private static double logSum(double a, double b, double c) {
    double largest = Math.max(a, Math.max(b, c));
    return largest == LOG_ZERO
        ? LOG_ZERO
        : largest + Math.log(Math.exp(a - largest) + Math.exp(b - largest) + Math.exp(c - largest));
  }
}
