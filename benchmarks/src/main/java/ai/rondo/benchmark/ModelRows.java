package ai.rondo.benchmark;

import ai.rondo.benchmark.Row.Trait;
import ai.rondo.conformance.ConformanceCase;
import ai.rondo.graph.Model;
import ai.rondo.internal.cases.CaseFiles;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The rows that run public models, each on the first data set of its backend-test case. */
final class ModelRows {
  static final String GROUP = "model/";

  private static final List<String> BOTH = List.of(Rows.ONNXRUNTIME, Rows.PINNED);

  private ModelRows() {}

  /** Adds the rows for the cases in some folders, whose names have commas between them. */
  static void addTo(Rows rows, String folders) {
    for (ConformanceCase found : cases(folders)) {
      rows.add(GROUP + found.name(), found.name(), BOTH, () -> work(found.folder()));
    }
    cases(folders).forEach(found -> addTogether(rows, found));
    silero(folders).ifPresent(folder -> addSilero(rows, () -> work(folder)));
  }

  /** Adds three rows for each case: one for {@code run}, a stream's step and {@code stepAll}. */
  static void addEveryWay(Rows rows, String folders) {
    for (ConformanceCase found : cases(folders)) {
      String name = found.name();
      Supplier<Work> work = () -> work(found.folder());
      rows.add(GROUP + name, name + ", run", List.of(Rows.PINNED), work);
      rows.addDuel(
          "step/" + name, name + ", one stream", Rows.PINNED, () -> Streams.step(work.get()));
      addTogether(rows, found);
    }
  }

  /** Returns the ids of the rows in {@link #GROUP}, folder by folder. */
  static List<List<String>> idsByFolder(String folders) {
    return Stream.of(folders.split(",", -1))
        .map(folder -> cases(folder).stream().map(found -> GROUP + found.name()).toList())
        .toList();
  }

  private static void addTogether(Rows rows, ConformanceCase found) {
    rows.addDuel(
        "together/" + found.name(),
        found.name() + ", " + Streams.COUNT + " streams with stepAll",
        "stepping them alone",
        () -> Streams.againstAlone(work(found.folder())));
  }

  private static void addSilero(Rows rows, Supplier<Work> work) {
    rows.add("silero/pinned", "Silero, one frame", List.of(Rows.PINNED), work);
    rows.addDuel(
        "silero/together",
        "Silero, a frame of each of " + SileroCalls.COUNT + " streams with stepAll",
        Rows.PINNED + ", as one batch",
        () -> SileroCalls.duel(work.get()));
    rows.addDuel(
        "silero/calls",
        "Silero, %d ms of %d calls, from µ-law packets to segments"
            .formatted(PhoneCalls.MILLIS, SileroCalls.COUNT),
        "the model's steps alone",
        () -> PhoneCalls.duel(work.get()));
    String plain = "Silero, one frame, without the vector module";
    rows.add("plain/silero", plain, BOTH, work, Trait.NO_VECTOR_MODULE);
  }

  /** Returns the folder of Silero VAD, if it is among the cases. */
  static Optional<Path> silero(String folders) {
    return cases(folders).stream()
        .map(ConformanceCase::folder)
        .filter(folder -> folder.endsWith("silero_vad_v6"))
        .findFirst();
  }

  static List<ConformanceCase> cases(String folders) {
    return Stream.of(folders.split(",", -1))
        .filter(folder -> !folder.isEmpty())
        .flatMap(folder -> ConformanceCase.find(Path.of(folder)).stream())
        .toList();
  }

  static Work work(Path folder) {
    Model model = ModelFiles.read(folder.resolve(CaseFiles.MODEL));
    Map<String, Tensor> inputs = new LinkedHashMap<>();
    CaseFiles.inputs(CaseFiles.dataSets(folder).get(0), model.graph())
        .forEach((name, value) -> inputs.put(name, (Tensor) value));
    return new Work(model, inputs, Work.ONE_THREAD, CaseFiles.tolerance(folder));
  }
}
