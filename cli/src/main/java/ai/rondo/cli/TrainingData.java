package ai.rondo.cli;

import ai.rondo.data.Dataset;
import ai.rondo.data.Datasets;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.feed.InputFiles;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.cli.Option;

/** The data that {@code rondo train} is given: arrays, or series to cut into windows. */
final class TrainingData {
  private static final List<Option> ARRAYS =
      List.of(
          Verb.option(
              "input",
              "NAME=FILE",
              "arrays: all samples of an input, as .npy or .csv; a state that is left out is"
                  + " zeros"),
          Verb.option(
              "target", "FILE", "arrays: what the output should be for them, as .npy or .csv"));

  static final List<Option> OPTIONS =
      Verb.join(
          ARRAYS,
          SeriesData.OPTIONS,
          CsvArguments.OPTIONS,
          List.of(
              Verb.option(
                  "batch-axis",
                  "NAME=N",
                  "the axis of samples of an input, or of \"target\" (default: from the model)")));

  private TrainingData() {}

  /** Returns whether the data is a series, and refuses the options of the other kind. */
  static boolean isSeries(Arguments arguments) {
    if (arguments.has("csv")) {
      arguments.refuse(ARRAYS, "is for arrays, and cannot go with --csv");
    } else {
      arguments.refuse(Verb.join(SeriesData.OPTIONS, CsvArguments.CONTENT), "needs --csv");
    }
    return arguments.has("csv");
  }

  /** Returns the windows of the series if there are any, and else the samples of the arrays. */
  static Dataset read(
      Model model,
      ValueInfo output,
      Optional<SeriesData> series,
      Arguments arguments,
      Terminal terminal) {
    Datasets datasets = Datasets.of(model).withOutput(output).withNotes(terminal::note);
    for (Map.Entry<String, String> axis : arguments.pairs("batch-axis").entrySet()) {
      datasets =
          datasets.withBatchAxis(
              axis.getKey(), Arguments.toInteger("batch-axis", axis.getValue(), 0));
    }
    if (series.isEmpty()) {
      return arrays(datasets, model, output, arguments, terminal);
    }
    Dataset windows = datasets.windows(series.get().series(), series.get().windowing());
    terminal.note(
        "predicting "
            + series.get().windowing().targets()
            + " from "
            + series.get().windowing().columns()
            + ", as input "
            + Inputs.required(model.graph()).get(0));
    return windows;
  }

  /** Returns every file that the data may come from. */
  static List<Path> files(Arguments arguments) {
    return Stream.of(
            arguments.all("csv"), arguments.all("target"), arguments.pairs("input").values())
        .flatMap(Collection::stream)
        .map(Arguments::toPath)
        .toList();
  }

  private static Dataset arrays(
      Datasets datasets, Model model, ValueInfo output, Arguments arguments, Terminal terminal) {
    Optional<Path> target = arguments.path("target");
    if (target.isEmpty() || !arguments.has("input")) {
      throw new UsageException("there is no data; give --csv, or --input and --target");
    }
    if (files(arguments).stream().noneMatch(InputFiles::isCsv)) {
      arguments.refuse(CsvArguments.SPELLING, "needs --csv, or a .csv file among the arrays");
    }
    // Inputs and targets are paired by their place, so dates must not reorder either.
    InputFiles reader =
        new InputFiles(CsvArguments.parse(arguments, terminal).withoutDates(), terminal::note);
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
    return datasets.arrays(arrays, reader.readTarget(target.get(), output));
  }
}
