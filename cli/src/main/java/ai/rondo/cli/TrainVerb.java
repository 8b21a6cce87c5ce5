package ai.rondo.cli;

import ai.rondo.SessionOptions;
import ai.rondo.data.Dataset;
import ai.rondo.data.Fit;
import ai.rondo.data.FitOptions;
import ai.rondo.data.Forecaster;
import ai.rondo.data.Windowing;
import ai.rondo.error.NonFiniteLossException;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.chart.LossChart;
import ai.rondo.internal.file.FileIdentity;
import ai.rondo.internal.inspect.Scale;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.RecurrentStack;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import ai.rondo.training.WeightPlan;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.cli.Option;

/** {@code rondo train}. */
final class TrainVerb {
  private static final List<Option> OPTIONS =
      Verb.join(
          List.of(
              new FileOption(
                  FileGuard.Access.WRITE_MODEL,
                  "output",
                  "FILE",
                  "where to write the trained model"),
              Verb.writes("curve", "draw the losses as SVG"),
              Verb.flag(
                  "report",
                  "give the held-out error in the data's units, or the accuracy, as --new does"),
              Verb.flag("any-scale", "train MODEL even on data far beyond its scale")),
          NewModelArguments.OPTIONS,
          FitArguments.OPTIONS,
          TrainingData.OPTIONS,
          TrainingArguments.OPTIONS);

  static final Verb VERB =
      new Verb(
          "train",
          "(MODEL | --new KIND) --output FILE (--csv FILE | --input NAME=FILE --target FILE)"
              + " [options]",
          "Trains or fine-tunes a model on arrays or on a time series, and writes the result.",
          OPTIONS,
          TrainVerb::run);

  private TrainVerb() {}

  private static int run(Arguments arguments, Terminal terminal) {
    List<Path> source = NewModelArguments.isAsked(arguments) ? List.of() : arguments.paths("MODEL");
    Path destination =
        arguments.path("output").orElseThrow(() -> new UsageException("--output is missing"));
    FitOptions fitOptions = FitArguments.parse(arguments);
    List<LossArguments> losses = LossArguments.parse(arguments);
    UnaryOperator<TrainingOptions> changes =
        usual -> TrainingArguments.apply(usual, arguments, losses);
    // Mistakes in the flags are reported before any file is read.
    TrainingOptions options = changes.apply(TrainingOptions.defaults());
    if (arguments.has("report")) {
      losses.get(0).checkReport();
    }
    boolean isSeries = TrainingData.isSeries(arguments, losses);
    Optional<SeriesData> series;
    Fit fit;
    ValueInfo output;
    if (source.isEmpty()) {
      RecurrentStack stack = NewModelArguments.stack(arguments);
      SeriesData data = SeriesData.forNewModel(arguments, terminal);
      fit = Forecaster.newFit(stack, data.windowing(), data.series(), fitOptions, changes);
      output = losses.get(0).valueOf(fit.model());
      Windowing made = Windowing.of(fit.model()).orElseThrow();
      series = Optional.of(new SeriesData(data.series(), made));
      SeriesData.describe(made, fit.model(), terminal);
    } else {
      Model model = ModelFiles.read(source.get(0));
      series =
          isSeries
              ? Optional.of(SeriesData.forTraining(model, arguments, terminal))
              : Optional.empty();
      Trainer trainer = Trainer.of(model, options);
      output = losses.get(0).valueOf(model);
      Dataset data = TrainingData.read(model, losses, series, arguments, terminal);
      fit = Fit.of(trainer, data, fitOptions);
      data.fixedBatchSize()
          .ifPresent(
              size ->
                  terminal.note(
                      "the model takes batches of exactly "
                          + size
                          + (size > 1 ? ", so a remainder is left out" : "")));
      if (!arguments.has("any-scale") && !arguments.has("resume")) {
        Scale.checkTraining(
            model,
            trainer,
            data,
            output.name(),
            problem -> {
              throw new UsageException(problem + "; --any-scale trains on it as it is");
            });
      }
    }
    if (arguments.has("report") && fit.split().validation().isEmpty()) {
      throw new UsageException(
          "--report needs held-out samples; give --validation a share above 0");
    }
    prepare(fit, arguments, terminal);
    try (EpochPrinter printer = new EpochPrinter(fit.epochs(), terminal)) {
      fit.run(printer);
    } catch (NonFiniteLossException e) {
      if (replaced(arguments).isPresent()) {
        terminal.note("training has failed, so " + replaced(arguments).get() + " stays as it was");
      } else if (fit.trainer().steps() > 0) {
        terminal.note("training has stopped; writing the last good weights");
        write(fit, /* failed= */ true, output, series, destination, arguments, terminal);
      }
      throw e;
    }
    boolean inPlace = source.stream().anyMatch(file -> FileIdentity.isSame(file, destination));
    double ratio = fit.relativeLoss();
    boolean worse = ratio > (inPlace ? 1 : 2);
    String problem =
        String.format(Locale.ROOT, "training has made the loss %.3g times as large", ratio);
    if (worse && replaced(arguments).isPresent()) {
      throw new UsageException(
          problem
              + ", so "
              + replaced(arguments).get()
              + " stays as it was; lower --learning-rate, or write to new files");
    }
    write(fit, /* failed= */ false, output, series, destination, arguments, terminal);
    if ((source.isEmpty() || arguments.has("report")) && !fit.split().validation().isEmpty()) {
      report(fit, output, series, arguments, terminal);
    }
    if (worse) {
      throw new UsageException(problem + "; lower --learning-rate");
    }
    return Verb.SUCCESS;
  }

  /** Returns a file that the results would replace. A failed run replaces none. */
  private static Optional<Path> replaced(Arguments arguments) {
    return Stream.of("output", "curve")
        .flatMap(option -> arguments.path(option).stream())
        .filter(FileIdentity::hasContent)
        .findFirst();
  }

  /** Resumes if asked, and says what is about to happen. */
  private static void prepare(Fit fit, Arguments arguments, Terminal terminal) {
    Trainer trainer = fit.trainer();
    if (arguments.has("resume")) {
      fit.resume();
      terminal.note("resuming after epoch " + fit.history().size());
    }
    WeightPlan plan = trainer.plan();
    if (!NewModelArguments.isAsked(arguments)) {
      WeightListing.lines(plan).forEach(terminal.err()::println);
    }
    if (arguments.has("resume")) {
      plan.warnings().forEach(terminal::note);
    }
    plan.lengths()
        .forEach(
            (value, lengths) ->
                terminal.note(
                    "the loss of \""
                        + value
                        + "\" counts only the steps within the lengths \""
                        + lengths
                        + "\""));
    terminal.print(
        String.format(
            Locale.ROOT,
            "training %,d parameters in %d tensors on %,d samples, validating on %,d",
            trainer.parameters().values().stream().mapToLong(Tensor::size).sum(),
            trainer.parameters().size(),
            fit.split().training().size(),
            fit.split().validation().size()));
  }

  private static void write(
      Fit fit,
      boolean failed,
      ValueInfo output,
      Optional<SeriesData> series,
      Path destination,
      Arguments arguments,
      Terminal terminal) {
    if (fit.keptEpoch() < fit.history().size()) {
      terminal.print(
          "keeping epoch "
              + fit.keptEpoch()
              + (failed ? "" : ", which has the least validation loss"));
    }
    Model model = fit.model();
    ModelFiles.write(
        series.map(data -> data.windowing().recordIn(model)).orElse(model), destination);
    terminal.print("wrote " + destination);
    Optional<Path> curve = arguments.path("curve");
    if (curve.isPresent()) {
      LossChart.of("Loss of " + output.name(), fit.history()).write(curve.get());
      terminal.print("wrote " + curve.get());
    }
  }

  private static void report(
      Fit fit,
      ValueInfo output,
      Optional<SeriesData> data,
      Arguments arguments,
      Terminal terminal) {
    if (data.isEmpty()) {
      ErrorReport.of(fit.report(), terminal::print);
      return;
    }
    SessionOptions options = SessionArguments.parse(arguments);
    Model model = fit.testModel();
    Forecaster forecaster =
        Forecaster.of(
            model.withGraph(model.graph().withOutputs(List.of(output))),
            data.get().windowing(),
            options);
    ErrorReport.ofForecasts(
        forecaster.backtest(data.get().series(), fit.testSamples()),
        "held-out windows",
        arguments,
        terminal::print);
  }
}
