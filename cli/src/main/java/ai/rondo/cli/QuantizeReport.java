package ai.rondo.cli;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells what quantising a model saved, and what it cost in its outputs. */
final class QuantizeReport {
  /** The largest {@link OutputError#share} that is accepted on the user's inputs. */
  private static final double MOST_ON_GIVEN = 0.1;

  /** Seeded inputs are unlike what a model has learned from, which enlarges its errors. */
  private static final double MOST_ON_SEEDED = 0.25;

  /** Seeded inputs are drawn this often, since one output of one run may be near 0 by chance. */
  private static final int DRAWS = 8;

  private QuantizeReport() {}

  /** Prints the report, and returns false if an output is too far off. */
  static boolean print(Model before, Model after, Arguments arguments, Terminal terminal) {
    int from = ModelFiles.toBytes(before).length;
    int to = ModelFiles.toBytes(after).length;
    terminal.print(
        String.format(
            Locale.ROOT,
            "size: %,d bytes before quantising, %,d after (%.0f%%)",
            from,
            to,
            100.0 * to / from));
    if (to >= from) {
      terminal.note(
          "the model did not shrink; only the float weights of recurrent nodes, products and"
              + " embeddings are quantised");
    }
    Optional<Original> first =
        Original.run(before, "the error is not measured", arguments, terminal);
    if (first.isEmpty()) {
      return true;
    }
    Session quantized = Session.open(after);
    Map<String, OutputError> errors = new LinkedHashMap<>();
    for (Original run : first.get().redrawn(before, DRAWS, arguments)) {
      Map<String, Value> actual = quantized.runValues(run.inputs(), RunOptions.defaults());
      run.outputs()
          .forEach(
              (name, value) ->
                  errors
                      .computeIfAbsent(name, key -> new OutputError())
                      .add(value, actual.get(name)));
    }
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("output", "largest error", "RMS error", "of its own RMS")));
    errors.forEach((name, error) -> rows.add(error.row(name)));
    terminal.print("the error of quantising; give real inputs with --input to judge it");
    terminal.table(rows);
    double most = arguments.has("input") ? MOST_ON_GIVEN : MOST_ON_SEEDED;
    return errors.values().stream().allMatch(error -> error.share() <= most);
  }

  /** The error of one output over several runs. Labels and texts are either the same or not. */
  private static final class OutputError {
    private boolean labels;
    private double largest;
    private double squaredErrors;
    private double squaredValues;
    private long count;
    private long changed;

    void add(Value before, @Nullable Value after) {
      if (before instanceof TensorSequence expected
          && after instanceof TensorSequence actual
          && expected.tensors().size() == actual.tensors().size()) {
        for (int i = 0; i < expected.tensors().size(); i++) {
          add(expected.tensors().get(i), actual.tensors().get(i));
        }
      } else if (before instanceof Tensor expected
          && after instanceof Tensor actual
          && expected.type() != ElementType.STRING
          && Arrays.equals(expected.shape(), actual.shape())) {
        labels |= !expected.type().isFloatingPoint();
        add(expected.toDoubleArray(), actual.toDoubleArray());
      } else {
        labels = true;
        add(new double[] {0}, new double[] {before.equals(after) ? 0 : 1});
      }
    }

    private void add(double[] before, double[] after) {
      for (int i = 0; i < before.length; i++) {
        if (!Double.isFinite(before[i])) {
          continue;
        }
        double error = Math.abs(after[i] - before[i]);
        largest = Math.max(largest, error);
        squaredErrors += error * error;
        squaredValues += before[i] * before[i];
        changed += error == 0 ? 0 : 1;
        count++;
      }
    }

    /** Returns the error over the values, as root mean squares, or the share of changed labels. */
    double share() {
      return changed == 0
          ? 0
          : labels ? (double) changed / count : Math.sqrt(squaredErrors / squaredValues);
    }

    List<String> row(String name) {
      if (count == 0) {
        return List.of(name, "not measured: no finite value", "", "");
      }
      return labels
          ? List.of(name, changed + " of " + count + " differ", "", "")
          : List.of(
              name,
              String.format(Locale.ROOT, "%.2e", largest),
              String.format(Locale.ROOT, "%.2e", Math.sqrt(squaredErrors / count)),
              String.format(Locale.ROOT, "%.2f%%", 100 * share()));
    }
  }
}
