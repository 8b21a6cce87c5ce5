package ai.rondo.cli;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.csv.CsvOptions;
import ai.rondo.internal.csv.CsvTable;
import ai.rondo.internal.feed.InputFiles;
import ai.rondo.internal.fit.ArrayDataset;
import ai.rondo.internal.fit.BatchLayout;
import ai.rondo.internal.fit.Dataset;
import ai.rondo.internal.fit.WindowDataset;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.cli.Option;

/**
 * The data that {@code rondo train} is given: arrays, or a series to cut into windows.
 *
 * @param samples the data
 * @param fixedBatch the batch size, if the model takes only one
 */
record TrainingData(Dataset samples, OptionalInt fixedBatch) {
  private static final List<Option> ARRAYS =
      List.of(
          Verb.option(
              "input",
              "NAME=FILE",
              "arrays: all samples of an input, as .npy; a state that is left out is zeros"),
          Verb.option("target", "FILE", "arrays: what the output should be for them, as .npy"));

  private static final List<Option> SERIES =
      Verb.join(
          List.of(
              Verb.option("csv", "FILE", "series: a time series, one row a step, to forecast"),
              Verb.option("window", "N", "series: the rows that the model sees (default: 32)"),
              Verb.option("horizon", "N", "series: the rows ahead that it predicts (default: 1)"),
              Verb.option(
                  "target-columns",
                  "A,B",
                  "series: the columns that it predicts (default: those that it sees)")),
          CsvArguments.OPTIONS);

  static final List<Option> OPTIONS =
      Verb.join(
          ARRAYS,
          SERIES,
          List.of(
              Verb.option(
                  "batch-axis",
                  "NAME=N",
                  "the axis of samples of an input, or of \"target\" (default: from the model)")));

  static TrainingData read(
      List<ValueInfo> inputs, ValueInfo output, Arguments arguments, Terminal terminal) {
    Map<String, Integer> axes = new HashMap<>();
    arguments
        .pairs("batch-axis")
        .forEach((name, axis) -> axes.put(name, Arguments.toInteger("batch-axis", axis, 0)));
    BatchLayout layout = new BatchLayout(inputs, output, axes);
    Optional<Path> csv = arguments.path("csv");
    if (csv.isPresent()) {
      arguments.refuse(ARRAYS, "is for arrays, and cannot go with --csv");
      return series(csv.get(), layout, arguments, terminal);
    }
    arguments.refuse(SERIES, "needs --csv");
    return arrays(layout, arguments, terminal);
  }

  /** Returns every file that the data may come from. */
  static List<Path> files(Arguments arguments) {
    return Stream.of(
            arguments.all("csv"), arguments.all("target"), arguments.pairs("input").values())
        .flatMap(Collection::stream)
        .map(Arguments::toPath)
        .toList();
  }

  private static TrainingData arrays(BatchLayout layout, Arguments arguments, Terminal terminal) {
    Optional<Path> target = arguments.path("target");
    if (target.isEmpty() || !arguments.has("input")) {
      throw new UsageException("there is no data; give --csv, or --input and --target");
    }
    InputFiles reader = new InputFiles(CsvOptions.DETECT, terminal::note);
    Map<String, Tensor> arrays = new LinkedHashMap<>();
    arguments
        .pairs("input")
        .forEach(
            (name, file) -> {
              if (!(reader.read(Arguments.toPath(file), layout.input(name), Optional.empty())
                  instanceof Tensor array)) {
                throw new InvalidDataException(
                    "input "
                        + layout.input(name)
                        + " is no tensor, so it cannot be cut into batches");
              }
              arrays.put(name, array);
            });
    Dataset samples =
        new ArrayDataset(layout, arrays, TensorFiles.read(target.get()), terminal::note);
    noteZeros(layout, arrays.keySet(), terminal);
    return new TrainingData(
        samples,
        arrays.entrySet().stream()
            .filter(array -> array.getValue().size() > 1)
            .flatMapToInt(
                array ->
                    layout
                        .fixedBatch(layout.input(array.getKey()), array.getValue().shape())
                        .stream())
            .findFirst());
  }

  private static TrainingData series(
      Path file, BatchLayout layout, Arguments arguments, Terminal terminal) {
    CsvOptions options = CsvArguments.parse(arguments);
    CsvTable features = CsvTable.read(file, options, terminal::note);
    CsvTable targets =
        arguments.has("target-columns")
            ? CsvTable.read(file, options.withColumns(arguments.list("target-columns")), note -> {})
            : features;
    Dataset samples =
        new WindowDataset(
            layout,
            features.values(),
            targets.values(),
            arguments.integer("window", 32, 1),
            arguments.integer("horizon", 1, 1));
    ValueInfo input = layout.inputs().get(0);
    terminal.note(
        "predicting " + targets.names() + " from " + features.names() + ", as input " + input);
    noteZeros(layout, Set.of(input.name()), terminal);
    return new TrainingData(samples, layout.fixedBatch(input));
  }

  private static void noteZeros(BatchLayout layout, Set<String> given, Terminal terminal) {
    layout.inputs().stream()
        .filter(input -> !given.contains(input.name()))
        .forEach(input -> terminal.note("input " + input + " is not given, and is taken as zeros"));
  }
}
