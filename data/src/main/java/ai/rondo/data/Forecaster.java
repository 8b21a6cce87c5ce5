package ai.rondo.data;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.fit.WindowDataset;
import ai.rondo.internal.fit.Windows;
import ai.rondo.internal.forecast.ScaleFreeNetwork;
import ai.rondo.models.RecurrentStack;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Forecasts time series with a model, and makes new models for that. It is safe to share between
 * threads.
 *
 * @since 0.2.0
 */
public final class Forecaster {
  /**
   * How a new model is fitted: for up to 200 epochs, with a patience of 20, keeping the best. A
   * batch is a twelfth of the windows, and at most 32. With fewer updates to an epoch, a short
   * series would be stopped before it had been learned.
   */
  public static final FitOptions FIT =
      FitOptions.defaults()
          .withEpochs(200)
          .withPatience(20)
          .withBestEpoch(true)
          .withLeastBatches(12);

  private static final int WINDOWS_AT_ONCE = 256;

  private final Datasets datasets;
  private final Windowing windowing;
  private final Session session;

  private Forecaster(Model model, Windowing windowing, SessionOptions options) {
    this.datasets = Datasets.of(model).withNotes(note -> {});
    this.windowing = windowing;
    this.session = Session.open(model, options);
  }

  /**
   * Returns an untrained model from {@code input} [N, window, columns] to {@code output} [N,
   * horizon, targets], both in the data's own units. Its graph normalises each window and undoes
   * that in the result, and its metadata holds the windowing.
   *
   * @param windowing its targets must be among its columns
   */
  public static Model newModel(RecurrentStack stack, Windowing windowing, long seed) {
    return ScaleFreeNetwork.build(stack, windowing, seed);
  }

  /** Returns the fit of a {@link #newModel} to some series, ready to run. */
  public static Fit newFit(
      RecurrentStack stack, Windowing windowing, List<Series> series, FitOptions options) {
    Model model = newModel(stack, windowing, options.seed);
    TrainingOptions training =
        TrainingOptions.of(Loss.meanSquaredError(), Optimizer.adam(ScaleFreeNetwork.LEARNING_RATE))
            .withClipNorm(ScaleFreeNetwork.CLIP_NORM)
            .withSeed(options.seed);
    return Fit.of(
        Trainer.of(model, training), Datasets.of(model).windows(series, windowing), options);
  }

  /** Opens a model that began as a {@link #newModel}. */
  public static Forecaster of(Model model) {
    Windowing windowing =
        Windowing.of(model)
            .orElseThrow(
                () ->
                    new InvalidDataException(
                        "the model's metadata has no columns, window and horizon; give a"
                            + " Windowing"));
    return of(model, windowing, SessionOptions.defaults());
  }

  /** Opens any model whose first output was trained on {@link Datasets#windows} of this kind. */
  public static Forecaster of(Model model, Windowing windowing, SessionOptions options) {
    return new Forecaster(model, windowing, options);
  }

  /** Returns what the model sees and predicts. */
  public Windowing windowing() {
    return windowing;
  }

  /**
   * Predicts the rows that follow a series, as [horizon, targets]. {@link Series#date} gives their
   * dates, from {@link Series#rows} on.
   */
  public Tensor forecast(Series series) {
    if (series.rows() < windowing.window()) {
      throw new InvalidDataException(
          series
              + " has "
              + series.rows()
              + " rows, expected at least the window's "
              + windowing.window());
    }
    return predict(List.of(series), new int[] {series.rows() - windowing.window()}).get(0);
  }

  /** Predicts from every window that has a whole horizon after it. */
  public Backtest backtest(List<Series> series) {
    windowing.requireWindows(series, note -> {});
    return backtest(series, IntStream.range(0, windowing.windows(series).size()).boxed().toList());
  }

  /**
   * Predicts from some of the samples of {@link Datasets#windows}, such as a fit's held-out ones.
   */
  public Backtest backtest(List<Series> series, List<Integer> samples) {
    Windows windows = windowing.windows(series);
    if (samples.isEmpty() || samples.stream().anyMatch(i -> i < 0 || i >= windows.size())) {
      throw new InvalidDataException(
          "the samples to test must be one or more of the " + windows.size() + " windows");
    }
    List<Tensor> predicted = predict(series, samples.stream().mapToInt(windows::start).toArray());
    List<Backtest.Prediction> predictions = new ArrayList<>();
    for (int i = 0; i < samples.size(); i++) {
      int sample = samples.get(i);
      predictions.add(
          new Backtest.Prediction(
              series.get(windows.series(sample)), windows.end(sample), predicted.get(i)));
    }
    return new Backtest(windowing, predictions);
  }

  private List<Tensor> predict(List<Series> series, int[] starts) {
    WindowDataset data = datasets.cut(series, windowing, table -> table);
    int size = windowing.horizon() * windowing.targets().size();
    int batch = data.fixedBatchSize().orElse(Math.min(starts.length, WINDOWS_AT_ONCE));
    List<Tensor> results = new ArrayList<>();
    for (int from = 0; from < starts.length; from += batch) {
      // The last batch is filled up with windows from row 0, whose results are not used.
      int[] some = Arrays.copyOfRange(starts, from, from + batch);
      Tensor output = session.run(data.inputs(some)).get(session.outputs().get(0).name());
      double[] values = data.forecasts(Objects.requireNonNull(output), batch);
      for (int i = 0; i < Math.min(batch, starts.length - from); i++) {
        double[] rows = Arrays.copyOfRange(values, i * size, (i + 1) * size);
        if (!Arrays.stream(rows).allMatch(Double::isFinite)) {
          throw new InvalidDataException(
              "the forecast is not finite; the series' values are too large for the model");
        }
        results.add(
            Tensor.wrap(rows, windowing.horizon(), windowing.targets().size()).cast(output.type()));
      }
    }
    return results;
  }
}
