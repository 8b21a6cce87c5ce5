package ai.rondo.cli;

import ai.rondo.data.Dataset;
import ai.rondo.data.Datasets;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.feed.InputFiles;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.ports.Ports;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Target;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.cli.Option;

/** The data that {@code rondo train} is given: arrays, or series to cut into windows. */
final class TrainingData {
  private static final List<Option> ARRAYS =
      Verb.join(
          List.of(
              Verb.reads(
                  "input",
                  "NAME=FILE",
                  "arrays: all samples of an input, as .npy or .csv; a state that is left out is"
                      + " zeros")),
          LossArguments.FILES);

  static final List<Option> OPTIONS =
      Verb.join(
          ARRAYS,
          SeriesData.OPTIONS,
          CsvArguments.OPTIONS,
          List.of(
              Verb.option(
                  "batch-axis",
                  "NAME=N",
                  "the axis of samples of an input, of \"target\" or of one of several (default:"
                      + " from the model)")));

  private TrainingData() {}

  /** Returns whether the data is a series, and refuses the options of the other kind. */
  static boolean isSeries(Arguments arguments, List<LossArguments> losses) {
    if (arguments.has("csv")) {
      if (losses.size() > 1 || losses.get(0).isCtc()) {
        throw new UsageException(
            "--csv trains one output on the series itself; give arrays for"
                + " --loss ctc or for several --of");
      }
      arguments.refuse(ARRAYS, "is for arrays, and cannot go with --csv");
    } else {
      arguments.refuse(Verb.join(SeriesData.OPTIONS, CsvArguments.CONTENT), "needs --csv");
    }
    return arguments.has("csv");
  }

  /** Returns the windows of the series if there are any, and else the samples of the arrays. */
  static Dataset read(
      Model model,
      List<LossArguments> losses,
      Optional<SeriesData> series,
      Arguments arguments,
      Terminal terminal) {
    Datasets datasets =
        Datasets.of(model).withOutput(losses.get(0).valueOf(model)).withNotes(terminal::note);
    for (LossArguments loss : losses) {
      // CTC's labels have a row for each sample, wherever the scores have theirs.
      datasets = loss.isCtc() ? datasets.withBatchAxis(loss.valueOf(model).name(), 0) : datasets;
    }
    for (Map.Entry<String, String> axis : arguments.pairs("batch-axis").entrySet()) {
      datasets =
          datasets.withBatchAxis(
              axis.getKey(), Arguments.toInteger("batch-axis", axis.getValue(), 0));
    }
    if (series.isEmpty()) {
      return arrays(datasets, model, losses, arguments, terminal);
    }
    Dataset windows = datasets.windows(series.get().series(), series.get().windowing());
    SeriesData.describe(series.get().windowing(), model, terminal);
    return windows;
  }

  /** Returns every file that the data may come from. */
  private static List<Path> files(Arguments arguments, List<LossArguments> losses) {
    return Stream.concat(
            Stream.concat(arguments.all("csv").stream(), arguments.pairs("input").values().stream())
                .map(Arguments::toPath),
            losses.stream().flatMap(loss -> loss.files().stream()))
        .toList();
  }

  private static Dataset arrays(
      Datasets datasets,
      Model model,
      List<LossArguments> losses,
      Arguments arguments,
      Terminal terminal) {
    if (!arguments.has("target") || !arguments.has("input")) {
      throw new UsageException("there is no data; give --csv, or --input and --target");
    }
    if (files(arguments, losses).stream().noneMatch(InputFiles::isCsv)) {
      arguments.refuse(CsvArguments.SPELLING, "needs --csv, or a .csv file among the arrays");
    }
    // Inputs and targets are paired by their place, so dates must not reorder either.
    InputFiles reader =
        new InputFiles(
            Ports.of(model),
            CsvArguments.parse(arguments, terminal).withoutDates(),
            terminal::note);
    Map<String, Tensor> arrays = new LinkedHashMap<>();
    arguments
        .pairs("input")
        .forEach(
            (name, file) ->
                arrays.put(
                    name,
                    reader.readSamples(
                        Arguments.toPath(file),
                        Inputs.named(Inputs.required(model.graph()), name))));
    Map<String, Target> targets = new LinkedHashMap<>();
    for (LossArguments loss : losses) {
      ValueInfo value = loss.valueOf(model);
      targets.put(value.name(), loss.target(reader, value));
    }
    return datasets.arrays(arrays, targets);
  }
}
