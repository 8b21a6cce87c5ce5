package ai.rondo.cli;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.conformance.Comparison;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.cells.Cells;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.stream.Chunks;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Tells what a rewrite changed: in the nodes, and in the outputs on seeded inputs. */
final class RewriteReport {
  private RewriteReport() {}

  /**
   * Prints the report, and returns false if the outputs differ by more than rounding.
   *
   * @param exposed {@code before} with whatever states {@code after} has as further inputs
   */
  static boolean print(
      Model before, Model exposed, Model after, Arguments arguments, Terminal terminal) {
    // A session would raise the original's cells too, and so compare the rewrite with itself.
    Optional<Original> original =
        Original.run(
            Cells.asWritten(before), "the two models are not compared", arguments, terminal);
    printNodes(before, after, terminal);
    if (original.isEmpty()) {
      return true;
    }
    Map<String, Value> inputs = original.get().inputs();
    Map<String, Value> expected = original.get().outputs();
    Session rewritten = Session.open(after);
    Ports ports = Ports.of(exposed);
    Map<String, Tensor> states = new LinkedHashMap<>();
    for (ValueInfo state : ports.inputs()) {
      if (!inputs.containsKey(state.name())) {
        states.put(state.name(), ports.firstValue(state, inputs));
      }
    }
    Map<String, Value> started = new LinkedHashMap<>(inputs);
    started.putAll(Chunks.atTheEnd(states));
    Map<String, Value> actual = rewritten.runValues(started, RunOptions.defaults());
    Map<String, Comparison> outputs = Comparisons.tolerance(before).compare(actual, expected);
    InputArguments.print(inputs, arguments, terminal);
    terminal.print("outputs, after against before");
    Comparisons.print(outputs, actual, "difference", terminal);
    boolean chunksMatch =
        states.isEmpty() || printChunks(before, rewritten, states, inputs, expected, terminal);
    return Comparisons.noteRandomness(before, inputs, terminal)
        || (Comparisons.allMatch(outputs) && chunksMatch);
  }

  /** Feeds the inputs to the streaming model in chunks, and returns whether they give the whole. */
  private static boolean printChunks(
      Model before,
      Session streaming,
      Map<String, Tensor> states,
      Map<String, Value> values,
      Map<String, Value> expected,
      Terminal terminal) {
    Chunks chunks = Chunks.of(before);
    Map<String, Tensor> inputs = tensors(values);
    Map<String, Tensor> whole = tensors(expected);
    if (chunks == null
        || inputs.size() + whole.size() < values.size() + expected.size()
        || chunks.steps(inputs) < 2) {
      terminal.note(
          "the outputs are not compared in chunks, since these inputs cannot be cut along time");
      return true;
    }
    int steps = chunks.steps(inputs);
    int[] sizes = IntStream.of(1, (steps - 1) / 2, steps / 2).filter(size -> size > 0).toArray();
    Map<String, Tensor> actual = chunks.run(streaming::run, states, inputs, sizes);
    Map<String, Comparison> outputs = Comparisons.tolerance(before).compare(actual, whole);
    terminal.print("outputs, in chunks of " + Arrays.toString(sizes) + " steps against the whole");
    Comparisons.print(outputs, actual, "difference", terminal);
    return Comparisons.allMatch(outputs);
  }

  private static Map<String, Tensor> tensors(Map<String, Value> values) {
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    values.forEach(
        (name, value) -> {
          if (value instanceof Tensor tensor) {
            tensors.put(name, tensor);
          }
        });
    return tensors;
  }

  private static void printNodes(Model before, Model after, Terminal terminal) {
    terminal.print(
        "nodes: "
            + Graphs.allNodes(before.graph()).size()
            + " before, "
            + Graphs.allNodes(after.graph()).size()
            + " after");
  }
}
