package ai.rondo.internal.fit;

import ai.rondo.data.Dataset;
import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.forecast.ForecastSamples;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * The samples of a data set by their purpose. Those of a series are in the order of time.
 *
 * @param training those that the epochs learn from
 * @param validation those that choose the best epoch
 * @param test those that choose nothing, and so give an honest error; there may be none
 * @param beforeTest what a last fit may learn from and still be tested
 * @param all what a last fit learns from
 * @param heldOut the validation samples and the test samples
 */
public record Partition(
    Part training, Part validation, Part test, Part beforeTest, Part all, List<Integer> heldOut) {
  /** Some samples, and the data set that gives them without any later part's values. */
  public record Part(Dataset data, List<Integer> samples) {}

  /**
   * Holds out a share of the samples, in whole batches if the model takes only one size.
   *
   * @param tests whether half of that share is for a test: of a series, the later half
   * @param split sets a number of samples aside
   */
  public static Partition of(
      Dataset data, double share, boolean tests, IntFunction<Dataset.Split> split) {
    int unit = data.fixedBatchSize().orElse(1);
    int batches = (int) Math.ceil(share * data.size() / unit - 1e-9);
    // Two batches are the least that can be parted.
    int asked = unit * (tests && batches == 1 ? 2 : batches);
    int tested = tests ? asked / unit / 2 * unit : 0;
    Dataset.Split inner = split.apply(tested);
    // Windows whose targets reach into the test can be used for nothing, so that many more are held
    // out.
    int gap = tests ? data.size() - inner.training().size() - inner.validation().size() : 0;
    int held = asked + gap;
    Dataset.Split outer = split.apply(held);
    List<Integer> validation = new ArrayList<>(outer.validation());
    validation.retainAll(Set.copyOf(inner.training()));
    // Each series rounds its share, so a smaller share need not lie within a larger one.
    List<Integer> test = new ArrayList<>(inner.validation());
    test.retainAll(Set.copyOf(outer.validation()));
    List<Integer> heldOut = Stream.concat(validation.stream(), test.stream()).sorted().toList();
    if (outer.training().size() < unit || (tested > 0 && validation.size() < unit)) {
      throw new InvalidDataException(
          "of %d samples, %d are left for training and %d for validation, expected at least one batch of each; FitOptions.withValidation sets the share to hold out"
              .formatted(data.size(), outer.training().size(), validation.size()));
    }
    return new Partition(
        new Part(before(data, held, true), outer.training()),
        new Part(before(data, tested, false), validation),
        new Part(data, test),
        new Part(before(data, tested, true), inner.training()),
        new Part(before(data, 0, true), data.split(0).training()),
        heldOut);
  }

  /** Other data sets leave out the training samples that would reach into held-out ones. */
  private static Dataset before(Dataset data, int heldOut, boolean training) {
    return data instanceof ForecastSamples samples ? samples.before(heldOut, training) : data;
  }
}
