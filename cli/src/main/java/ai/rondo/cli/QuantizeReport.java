package ai.rondo.cli;

import ai.rondo.conformance.Engine;
import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells what quantising a model saved, and what it cost in its outputs. */
final class QuantizeReport {
  /** The error, as a share of an output's root mean square, that is worth a warning. */
  private static final double LARGE_ERROR = 0.1;

  private QuantizeReport() {}

  static void print(Model before, Model after, Arguments arguments, Terminal terminal) {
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
    Original.run(before, "the error is not measured", arguments, terminal)
        .ifPresent(original -> printErrors(original, after, terminal));
  }

  private static void printErrors(Original original, Model after, Terminal terminal) {
    Map<String, ? extends Value> actual = Engine.rondo().run(after, original.inputs());
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("output", "largest error", "RMS error", "of its own RMS")));
    original
        .outputs()
        .forEach((name, value) -> rows.add(errors(name, value, actual.get(name), terminal)));
    terminal.print("the error of quantising; give real inputs with --input to judge it");
    terminal.table(rows);
  }

  private static List<String> errors(
      String name, Value before, @Nullable Value after, Terminal terminal) {
    if (!(before instanceof Tensor expected && after instanceof Tensor actual)
        || expected.type() == ElementType.STRING
        || !Arrays.equals(expected.shape(), actual.shape())) {
      return List.of(name, before.equals(after) ? "none" : "it differs", "", "");
    }
    double[] x = expected.toDoubleArray();
    double[] y = actual.toDoubleArray();
    double largest = 0;
    double errors = 0;
    double squares = 0;
    for (int i = 0; i < x.length; i++) {
      largest = Math.max(largest, Math.abs(y[i] - x[i]));
      errors += (y[i] - x[i]) * (y[i] - x[i]);
      squares += x[i] * x[i];
    }
    double share = errors == 0 ? 0 : Math.sqrt(errors / squares);
    if (!(share <= LARGE_ERROR)) {
      terminal.note(
          "\""
              + name
              + "\" changed by more than a tenth; check the model on real data before you use it");
    }
    return List.of(
        name,
        String.format(Locale.ROOT, "%.2e", largest),
        String.format(Locale.ROOT, "%.2e", Math.sqrt(errors / Math.max(1, x.length))),
        String.format(Locale.ROOT, "%.2f%%", 100 * share));
  }
}
