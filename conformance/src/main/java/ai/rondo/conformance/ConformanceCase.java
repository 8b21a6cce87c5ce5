package ai.rondo.conformance;

import ai.rondo.error.FileAccessException;
import ai.rondo.error.RondoException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.cases.CaseFiles;
import ai.rondo.internal.cases.Randomness;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Value;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A folder in ONNX's backend-test layout: {@code model.onnx}, folders {@code test_data_set_N} of
 * {@code input_K.pb} and {@code output_K.pb}, and perhaps a {@code data.json} with tolerances.
 */
public final class ConformanceCase {
  private final Path folder;

  ConformanceCase(Path folder) {
    this.folder = folder;
  }

  /** Returns the folder, if it is a case, and every case below it, sorted by path. */
  public static List<ConformanceCase> find(Path root) {
    if (!Files.isDirectory(root)) {
      throw new FileAccessException(root + " is not a folder");
    }
    try (Stream<Path> paths = Files.walk(root, FileVisitOption.FOLLOW_LINKS)) {
      return paths
          .filter(path -> Files.isRegularFile(path.resolve(CaseFiles.MODEL)))
          .filter(path -> !CaseFiles.dataSets(path).isEmpty())
          .sorted()
          .map(ConformanceCase::new)
          .toList();
    } catch (IOException | UncheckedIOException e) {
      throw new FileAccessException("cannot search " + root + ": " + e, e);
    }
  }

  /** Returns the case's folder. */
  public Path folder() {
    return folder;
  }

  @Override
  public String toString() {
    return name();
  }

  /** Returns the name of the case's folder. */
  public String name() {
    return String.valueOf(folder.toAbsolutePath().normalize().getFileName());
  }

  /** Runs every data set on one loaded model. Whatever goes wrong is reported, not thrown. */
  public CaseResult run(Engine engine) {
    long start = System.nanoTime();
    CaseResult.Status status;
    String reason;
    try {
      reason = firstMismatch(engine).orElse("");
      status = reason.isEmpty() ? CaseResult.Status.PASSED : CaseResult.Status.FAILED;
    } catch (UnsupportedModelException e) {
      status = CaseResult.Status.SKIPPED;
      reason = String.join("; ", e.problems());
    } catch (RuntimeException e) {
      status = CaseResult.Status.FAILED;
      reason = e instanceof RondoException ? String.valueOf(e.getMessage()) : e.toString();
    }
    return new CaseResult(name(), status, reason, Duration.ofNanos(System.nanoTime() - start));
  }

  private Optional<String> firstMismatch(Engine engine) {
    Model model = ModelFiles.read(folder.resolve(CaseFiles.MODEL));
    Tolerance tolerance = CaseFiles.tolerance(folder);
    List<Path> dataSets = CaseFiles.dataSets(folder);
    if (dataSets.isEmpty()) {
      return Optional.of("there is no test_data_set folder");
    }
    try (Engine.Instance instance = engine.load(model)) {
      for (Path dataSet : dataSets) {
        Map<String, Value> inputs = CaseFiles.inputs(dataSet, model.graph());
        Optional<Node> random = Randomness.source(model.graph(), inputs);
        if (random.isPresent()) {
          throw new UnsupportedModelException(
              "the output of " + random.get().label() + " is random");
        }
        Map<String, Value> expected = CaseFiles.outputs(dataSet, model.graph());
        Map<String, ? extends Value> actual = instance.run(inputs);
        Map<String, Comparison> comparisons = tolerance.compare(actual, expected);
        for (String name : Graphs.names(model.graph().outputs())) {
          Comparison comparison = comparisons.get(name);
          if (comparison == null ? actual.containsKey(name) : !comparison.matches()) {
            String why = Objects.toString(comparison, "expected an empty optional");
            return Optional.of(dataSet.getFileName() + ", output \"" + name + "\": " + why);
          }
        }
      }
    }
    return Optional.empty();
  }
}
