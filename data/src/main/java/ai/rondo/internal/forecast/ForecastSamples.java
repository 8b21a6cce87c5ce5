package ai.rondo.internal.forecast;

import ai.rondo.data.Batch;
import ai.rondo.data.Dataset;
import ai.rondo.data.Windowing;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * What a {@link ScaleFreeNetwork} learns from: a forecast from almost every row of every series.
 * Windows are padded at a series' start, and steps beyond its end or without a known value count
 * for nothing, so that short series and the newest rows take part.
 */
public final class ForecastSamples implements Dataset {
  /** A forecast for the rows of a series from {@code row} on. */
  public record Origin(int series, int row) {}

  /** Up to this many samples, every one that is trained on is mixed with another. */
  private static final double SCARCE = 20_000;

  /** The greatest multiple of another series' changes that is added to a sample. */
  private static final double MOST_ADDED = 1.5;

  private final List<History> series;
  private final Windowing windowing;
  private final List<Origin> origins;
  private final int[] targets;
  private final double[][] units;
  private final Function<Tensor, Map<String, Tensor>> completed;

  /** The first row of each series that must stay unseen. */
  private final int[] ends;

  private final boolean mixes;

  /**
   * Takes the windowing's columns of each series.
   *
   * @param completed gives all of the model's inputs for a batch of windows
   */
  public ForecastSamples(
      List<History> series, Windowing windowing, Function<Tensor, Map<String, Tensor>> completed) {
    this.series = series;
    this.windowing = windowing;
    this.completed = completed;
    targets = windowing.targets().stream().mapToInt(windowing.columns()::indexOf).toArray();
    origins = origins(series, windowing);
    units =
        series.stream()
            .map(
                one ->
                    IntStream.range(0, windowing.columns().size()).mapToDouble(one::unit).toArray())
            .toArray(double[][]::new);
    ends = series.stream().mapToInt(History::rows).toArray();
    mixes = false;
  }

  private ForecastSamples(ForecastSamples all, int[] ends, boolean mixes) {
    series = all.series;
    windowing = all.windowing;
    completed = all.completed;
    targets = all.targets;
    origins = all.origins;
    units = all.units;
    this.ends = ends;
    this.mixes = mixes;
  }

  /**
   * Returns the samples: each row that has a known target, and a season or half its series before
   * it.
   */
  public static List<Origin> origins(List<History> series, Windowing windowing) {
    int[] targets = windowing.targets().stream().mapToInt(windowing.columns()::indexOf).toArray();
    List<Origin> origins = new ArrayList<>();
    for (int i = 0; i < series.size(); i++) {
      History one = series.get(i);
      int first = Math.min(Math.max(windowing.season() + 1, 8), windowing.window());
      for (int row = Math.max(2, Math.min(first, one.rows() / 2)); row < one.rows(); row++) {
        int at = row;
        if (IntStream.of(targets).anyMatch(column -> one.isKnown(at, column))) {
          origins.add(new Origin(i, row));
        }
      }
    }
    return origins;
  }

  /**
   * Returns the same samples without the rows that a {@link #split} holds out.
   *
   * @param training whether they are to be learned from, and so are mixed
   */
  public Dataset before(int heldOut, boolean training) {
    return new ForecastSamples(this, cuts(heldOut), training);
  }

  @Override
  public int size() {
    return origins.size();
  }

  @Override
  public Split split(int heldOut) {
    int[] cuts = cuts(heldOut);
    List<Integer> training = new ArrayList<>();
    List<Integer> validation = new ArrayList<>();
    for (int i = 0; i < size(); i++) {
      (origins.get(i).row < cuts[origins.get(i).series] ? training : validation).add(i);
    }
    return new Split(training, validation);
  }

  /**
   * Returns each series' first held-out row. A short series gives up to four times the share, since
   * a few rows would say nothing about a whole horizon.
   */
  private int[] cuts(int heldOut) {
    int[] cuts = series.stream().mapToInt(History::rows).toArray();
    for (int from = 0, to = 0; heldOut > 0 && from < size(); from = to) {
      int one = origins.get(from).series;
      while (to < size() && origins.get(to).series == one) {
        to++;
      }
      double times = 1 + Math.min(3, 20.0 * windowing.horizon() / (to - from));
      double kept = Math.pow(1 - Math.min(1, (double) heldOut / size()), times);
      cuts[one] = origins.get(from + Math.min(to - from - 1, (int) (kept * (to - from)))).row;
    }
    return cuts;
  }

  /**
   * For training, a random multiple of another series' changes is added to each sample. The sum of
   * two shops' sales is as plausible as either, and the model cannot learn it by heart. Half of
   * these sums are mirrored about their last row, so that the model follows a window's own trend,
   * and does not learn that series grow because the past ones did.
   */
  @Override
  public Batch batch(int[] samples) {
    int width = windowing.columns().size();
    int past = windowing.window() * width;
    int ahead = windowing.horizon() * targets.length;
    double[] x = new double[samples.length * past];
    double[] y = new double[samples.length * ahead];
    double[] weights = new double[y.length];
    Random random = new Random(Arrays.hashCode(samples));
    for (int i = 0; i < samples.length; i++) {
      Origin own = origins.get(samples[i]);
      Origin other = origins.get(samples[(i + 1) % samples.length]);
      double[] rows = rows(own);
      if (mixes && other.series != own.series && random.nextDouble() * size() < SCARCE) {
        double[] added = rows(other);
        double factor = MOST_ADDED * (2 * random.nextDouble() - 1);
        for (int at = 0; at < rows.length; at++) {
          rows[at] += factor * (added[at] - added[past - width + at % width]);
        }
        if (random.nextBoolean()) {
          double[] last = Arrays.copyOfRange(rows, past - width, past);
          for (int at = 0; at < rows.length; at++) {
            rows[at] = 2 * last[at % width] - rows[at];
          }
        }
      }
      System.arraycopy(rows, 0, x, i * past, past);
      for (int at = 0; at < ahead; at++) {
        double value = rows[past + at / targets.length * width + targets[at % targets.length]];
        y[i * ahead + at] = Double.isNaN(value) ? 0 : value;
        weights[i * ahead + at] = Double.isNaN(value) ? 0 : 1;
      }
    }
    int[] shape = {samples.length, windowing.horizon(), targets.length};
    Tensor input = Tensor.wrap(x, samples.length, windowing.window(), width);
    return new Batch(
        completed.apply(input),
        Target.of(Tensor.wrap(y, shape)).withWeights(Tensor.wrap(weights, shape)));
  }

  /** Returns [window + horizon, columns] in each column's unit, with NaN for what isn't known. */
  private double[] rows(Origin origin) {
    History one = series.get(origin.series);
    double[] unit = units[origin.series];
    int past = windowing.window() * unit.length;
    double[] rows =
        Arrays.copyOf(
            one.window(origin.row, windowing.window()), past + windowing.horizon() * unit.length);
    for (int at = 0; at < rows.length; at++) {
      int row = origin.row + (at - past) / unit.length;
      int column = at % unit.length;
      if (at >= past) {
        rows[at] =
            row < ends[origin.series] && one.isKnown(row, column)
                ? one.value(row, column)
                : Double.NaN;
      }
      rows[at] /= unit[column];
    }
    return rows;
  }
}
