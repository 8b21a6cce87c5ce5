package ai.rondo.cli;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.conformance.Comparison;
import ai.rondo.conformance.SeededInputs;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.internal.cases.StartingStates;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.tensor.Value;
import java.util.Map;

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
    SeededInputs source = InputArguments.seeded(before, arguments, terminal);
    Map<String, Value> inputs;
    Map<String, Value> expected;
    Session original;
    try {
      original = Session.open(before);
      inputs = source.draw(before, values -> original.runValues(values, RunOptions.defaults()));
      expected = original.runValues(inputs, RunOptions.defaults());
    } catch (UnsupportedModelException | InvalidDataException e) {
      if (InputArguments.areChosen(arguments)) {
        throw e;
      }
      // A rewrite is still of use to a model that only another runtime can run.
      printNodes(before, after, terminal);
      terminal.note("the two models are not compared, since the original did not run:");
      String.valueOf(e.getMessage()).lines().forEach(terminal::note);
      return true;
    }
    Map<String, Value> actual =
        Session.open(after)
            .runValues(StartingStates.add(inputs, original, exposed), RunOptions.defaults());
    Map<String, Comparison> outputs = Comparisons.tolerance(before).compare(actual, expected);
    printNodes(before, after, terminal);
    InputArguments.print(inputs, arguments, terminal);
    terminal.print("outputs, after against before");
    Comparisons.print(outputs, actual, "difference", terminal);
    return Comparisons.noteRandomness(before, inputs, terminal) || Comparisons.allMatch(outputs);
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
