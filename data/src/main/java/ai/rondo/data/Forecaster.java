package ai.rondo.data;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.data.Backtest.Prediction;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.file.FileIdentity;
import ai.rondo.internal.fit.FitNotes;
import ai.rondo.internal.fit.WindowDataset;
import ai.rondo.internal.fit.Windows;
import ai.rondo.internal.forecast.ForecastSamples;
import ai.rondo.internal.forecast.ForecastSamples.Origin;
import ai.rondo.internal.forecast.History;
import ai.rondo.internal.forecast.Properties;
import ai.rondo.internal.forecast.ScaleFreeNetwork;
import ai.rondo.models.RecurrentStack;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Forecasts time series with a model, and makes new models for that. It is safe to share between
 * threads.
 *
 * @since 0.2.0
 */
public final class Forecaster {
  /**
   * How a new model is fitted: as {@link FitOptions#defaults} says, with a test, and for up to 200
   * epochs even if nothing stops it early. A batch is a twelfth of the windows, and at most 32.
   * With fewer updates to an epoch, a short series would be stopped before it had been learned.
   */
  public static final FitOptions FIT =
      FitOptions.defaults().withEpochs(200).withTest(true).withLeastBatches(12);

  private static final TrainingOptions TRAINING =
      TrainingOptions.of(Loss.meanAbsoluteError(), Optimizer.adam(0.003)).withClipNorm(1);

  /** How release 0.2.0 trained a new model, and so how its checkpoints must go on. */
  private static final TrainingOptions STORED_TRAINING =
      TrainingOptions.of(Loss.meanSquaredError(), Optimizer.adam(0.01)).withClipNorm(1);

  private static final int WINDOWS_AT_ONCE = 256;
  private static final int WINDOWS_IN_MEMORY = 4096;

  private final Datasets datasets;
  private final Windowing windowing;
  private final Session session;
  private final Optional<Duration> spacing;

  /** Whether the model began as a {@link #newModel}, and so takes windows that are padded. */
  private final boolean pads;

  private Forecaster(Model model, Windowing windowing, SessionOptions options) {
    this.datasets = Datasets.of(model).withNotes(note -> {});
    Optional<Windowing> own = Windowing.of(model);
    this.windowing = own.map(windowing::withSeasonOf).orElse(windowing);
    this.spacing = Properties.spacing(model);
    this.pads = own.isPresent();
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
    return ScaleFreeNetwork.build(stack, windowing, Set.of(), seed);
  }

  /**
   * Returns the fit of a {@link #newModel} to some series, ready to run. It minimises the mean
   * absolute error with Adam at a rate of 0.003, and clips the gradients at 1. After the best epoch
   * is found, the model learns the held-out samples too. It doesn't forecast a target below 0 that
   * these series never have below 0.
   */
  public static Fit newFit(
      RecurrentStack stack, Windowing windowing, List<Series> series, FitOptions options) {
    return newFit(stack, windowing, series, options, training -> training);
  }

  /**
   * As {@link #newFit(RecurrentStack, Windowing, List, FitOptions)}, with changes to the trainer's
   * options.
   *
   * @since 0.3.0
   */
  public static Fit newFit(
      RecurrentStack stack,
      Windowing windowing,
      List<Series> series,
      FitOptions options,
      UnaryOperator<TrainingOptions> changes) {
    windowing.requireWindows(series);
    Optional<Model> stored =
        options
            .checkpoint
            .filter(FileIdentity::hasContent)
            .map(FitNotes::peek)
            .flatMap(FitNotes::bestModel)
            .filter(model -> Windowing.of(model).filter(own -> own.season() == 0).isPresent());
    if (stored.isPresent()) {
      return Fit.of(
          Trainer.of(stored.get(), changes.apply(STORED_TRAINING.withSeed(options.seed))),
          Datasets.of(stored.get()).windows(series, Windowing.of(stored.get()).orElseThrow()),
          options.withPatience(options.patience()).withTest(false));
    }
    Set<String> neverNegative = new HashSet<>(windowing.targets());
    neverNegative.removeIf(
        name ->
            series.stream()
                .flatMapToDouble(one -> Arrays.stream(one.values(List.of(name)).toDoubleArray()))
                .anyMatch(value -> value < 0));
    Windowing seasonal = windowing.withSeasonOf(series);
    Model built = ScaleFreeNetwork.build(stack, seasonal, neverNegative, options.seed);
    Model model = seasonal.season() > 1 ? RowSpacing.recordIn(built, series) : built;
    TrainingOptions training = changes.apply(TRAINING.withSeed(options.seed));
    return new Fit(
        Trainer.of(model, training),
        Datasets.of(model).windows(series, windowing),
        options,
        Optional.of(best -> Trainer.of(best, training)));
  }

  /** Opens a model whose windowing is {@linkplain Windowing#recordedIn recorded in it}. */
  public static Forecaster of(Model model) {
    Windowing windowing =
        Windowing.recordedIn(model)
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
   *
   * @throws InvalidDataException unless it {@link #canForecast} the series
   */
  public Tensor forecast(Series series) {
    if (!canForecast(series)) {
      throw new InvalidDataException(
          "%s has %d rows, expected at least the window's %d; add earlier rows, or train a model with Windowing.window(%d)"
              .formatted(
                  series, series.rows(), windowing.window(), Math.max(2, series.rows() / 2)));
    }
    return predictions(List.of(series), List.of(new Origin(0, series.rows()))).get(0).values();
  }

  /**
   * Returns whether a series fills the window. For one of a file's several series, a {@link
   * #newModel} needs no more than a row: the window is padded, as it is in training.
   *
   * @since 0.3.0
   */
  public boolean canForecast(Series series) {
    return series.rows() >= windowing.window() || (pads && !series.name().isEmpty());
  }

  /** Predicts from every window that has a whole horizon after it. */
  public Backtest backtest(List<Series> series) {
    windowing.requireWindows(series);
    return new Backtest(windowing, predictions(series, wholeWindows(series)));
  }

  /**
   * Predicts from some of the samples of {@link Datasets#windows}, such as {@link Fit#testSamples}.
   */
  public Backtest backtest(List<Series> series, List<Integer> samples) {
    List<Origin> all =
        pads && windowing.season() > 0
            ? ForecastSamples.origins(series.stream().map(windowing::history).toList(), windowing)
            : wholeWindows(series);
    if (samples.isEmpty() || samples.stream().anyMatch(i -> i < 0 || i >= all.size())) {
      throw new InvalidDataException(
          "the samples to test must be one or more of the " + all.size() + " windows");
    }
    return new Backtest(windowing, predictions(series, samples.stream().map(all::get).toList()));
  }

  private List<Origin> wholeWindows(List<Series> series) {
    Windows windows = windowing.windows(series);
    return IntStream.range(0, windows.size())
        .mapToObj(i -> new Origin(windows.series(i), windows.end(i)))
        .toList();
  }

  private List<Prediction> predictions(List<Series> series, List<Origin> origins) {
    series.forEach(one -> RowSpacing.check(spacing, one));
    List<History> histories = series.stream().map(windowing::history).toList();
    int rows = windowing.window();
    List<Prediction> predictions = new ArrayList<>();
    for (int from = 0; from < origins.size(); from += WINDOWS_IN_MEMORY) {
      List<Origin> some = origins.subList(from, Math.min(origins.size(), from + WINDOWS_IN_MEMORY));
      double[] windows =
          some.stream()
              .flatMapToDouble(
                  at -> Arrays.stream(histories.get(at.series()).window(at.row(), rows)))
              .toArray();
      Iterator<Tensor> results =
          predict(
                  Tensor.wrap(windows, some.size() * rows, windowing.columns().size()),
                  IntStream.range(0, some.size()).map(i -> i * rows).toArray())
              .iterator();
      some.forEach(
          at -> predictions.add(new Prediction(series.get(at.series()), at.row(), results.next())));
    }
    return predictions;
  }

  private List<Tensor> predict(Tensor table, int[] starts) {
    WindowDataset data = datasets.cut(windowing, table);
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
