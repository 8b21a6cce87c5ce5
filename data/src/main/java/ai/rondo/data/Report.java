package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.training.Answers;
import ai.rondo.training.Trainer;
import java.util.Arrays;
import java.util.List;

/**
 * How good a model's answers are, over exactly what counts in its loss and with the same weights.
 * Class weights are left out. A share of nothing is NaN.
 *
 * @since 0.3.0
 */
public final class Report {
  private int classes;
  private double total;
  private double absolute;
  private double squared;

  /** For each class, the weight of the elements that have it, that got it, and that did both. */
  private double[] wanted = {};

  private double[] found = {};
  private double[] right = {};

  private Report() {}

  /**
   * Measures a trainer's current weights by its first loss, over several batches as if they were
   * one.
   *
   * @throws InvalidDataException if that loss is CTC or a custom one
   */
  public static Report of(Trainer trainer, List<Batch> batches) {
    Report report = new Report();
    for (Batch batch : batches) {
      report.add(
          batch
              .answers(trainer)
              .orElseThrow(
                  () ->
                      new InvalidDataException(
                          "a report has no measure for the loss " + trainer.options().loss())));
    }
    return report;
  }

  private void add(Answers answers) {
    classes = Math.max(classes, answers.classes());
    wanted = Arrays.copyOf(wanted, classes);
    found = Arrays.copyOf(found, classes);
    right = Arrays.copyOf(right, classes);
    double[] outputs = answers.found().toDoubleArray();
    double[] targets = answers.wanted().toDoubleArray();
    double[] weights = answers.weights().toDoubleArray();
    for (int i = 0; i < weights.length; i++) {
      if (weights[i] == 0 || Double.isNaN(targets[i])) {
        continue;
      }
      double error = outputs[i] - targets[i];
      total += weights[i];
      absolute += weights[i] * Math.abs(error);
      squared += weights[i] * error * error;
      if (classes > 0) {
        wanted[(int) targets[i]] += weights[i];
        found[(int) outputs[i]] += weights[i];
        right[(int) targets[i]] += error == 0 ? weights[i] : 0;
      }
    }
  }

  /** Returns the number of classes: 2 for a binary classifier, and 0 for a model of values. */
  public int classes() {
    return classes;
  }

  /** Returns the share of the labels that the model gets right, or NaN for a model of values. */
  public double accuracy() {
    return classes == 0 ? Double.NaN : Arrays.stream(right).sum() / total;
  }

  /** Returns the share of the answers of a class that are right. */
  public double precision(int label) {
    return right[label] / found[label];
  }

  /** Returns the share of the labels of a class that the model finds. */
  public double recall(int label) {
    return right[label] / wanted[label];
  }

  /** Returns how many labels a class has, each counted by its weight. */
  public double count(int label) {
    return wanted[label];
  }

  /** Returns the mean of |output − target|, or NaN for a classifier. */
  public double meanAbsoluteError() {
    return classes > 0 ? Double.NaN : absolute / total;
  }

  /** Returns the root of the mean of (output − target)², or NaN for a classifier. */
  public double rootMeanSquaredError() {
    return classes > 0 ? Double.NaN : Math.sqrt(squared / total);
  }
}
