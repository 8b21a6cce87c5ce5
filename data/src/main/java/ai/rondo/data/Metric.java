package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.Tensor;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A measure of predictions that people can read. Padding, which is NaN among values and negative
 * among labels, counts for nothing. A {@link Report} also knows the loss's classes and weights.
 *
 * @since 0.2.0
 */
public enum Metric {
  /** The mean of |output − target|, in the target's units. */
  MEAN_ABSOLUTE_ERROR,
  /** The root of the mean of (output − target)², in the target's units. */
  ROOT_MEAN_SQUARED_ERROR,
  /** The share of the labels [...] that have the highest of their scores [..., C]. */
  ACCURACY;

  /** Measures one output against its target. It gives NaN if nothing counts. */
  public double of(Tensor output, Tensor target) {
    return finish(terms(output, target));
  }

  /**
   * Measures a model over several batches, as if they were one.
   *
   * @param model gives the output for some inputs
   * @throws InvalidDataException if a batch has several targets, or one with lengths, label counts
   *     or weights other than a 0 or 1 for each element
   */
  public double over(List<Batch> batches, Function<Map<String, Tensor>, Tensor> model) {
    DoubleSummaryStatistics all = new DoubleSummaryStatistics();
    batches.forEach(batch -> all.combine(terms(model.apply(batch.inputs()), batch.plainTarget())));
    return finish(all);
  }

  private double finish(DoubleSummaryStatistics terms) {
    double mean = terms.getSum() / terms.getCount();
    return this == ROOT_MEAN_SQUARED_ERROR ? Math.sqrt(mean) : mean;
  }

  private DoubleSummaryStatistics terms(Tensor output, Tensor target) {
    int[] shape = output.shape();
    int classes = this == ACCURACY && shape.length > 0 ? shape[shape.length - 1] : 1;
    if (output.size() != (long) target.size() * classes || (this == ACCURACY && classes < 2)) {
      throw new InvalidDataException(
          "the target is "
              + target
              + " and the output "
              + output
              + (this == ACCURACY
                  ? ", expected a label for each row of two or more scores"
                  : ", expected as many values in each"));
    }
    double[] found = output.toDoubleArray();
    double[] wanted = target.toDoubleArray();
    DoubleSummaryStatistics terms = new DoubleSummaryStatistics();
    for (int i = 0; i < wanted.length; i++) {
      if (Double.isNaN(wanted[i]) || (this == ACCURACY && wanted[i] < 0)) {
        continue;
      }
      terms.accept(
          switch (this) {
            case MEAN_ABSOLUTE_ERROR -> Math.abs(found[i] - wanted[i]);
            case ROOT_MEAN_SQUARED_ERROR -> Math.pow(found[i] - wanted[i], 2);
            case ACCURACY -> highest(found, i * classes, classes) == wanted[i] ? 1 : 0;
          });
    }
    return terms;
  }

  private static int highest(double[] scores, int from, int count) {
    int best = 0;
    for (int i = 1; i < count; i++) {
      best = scores[from + i] > scores[from + best] ? i : best;
    }
    return best;
  }
}
