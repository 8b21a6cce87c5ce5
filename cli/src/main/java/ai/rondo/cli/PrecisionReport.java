package ai.rondo.cli;

import ai.rondo.Precision;
import ai.rondo.conformance.Comparison;
import ai.rondo.conformance.Tolerance;
import ai.rondo.internal.timing.Latency;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Shows what {@code --precision} costs and gains, against the same model in float. */
final class PrecisionReport {
  private PrecisionReport() {}

  /** Returns a precision's name as the option takes it. */
  static String name(Precision precision) {
    return precision.name().toLowerCase(Locale.ROOT);
  }

  /** Prints each output's error, and then the gain. The times are medians in nanoseconds. */
  static void print(
      Precision precision,
      Map<String, ? extends Value> rounded,
      Map<String, ? extends Value> inFloat,
      double roundedTime,
      double floatTime,
      Terminal terminal) {
    List<List<String>> rows = new ArrayList<>();
    double worst = 0;
    for (Map.Entry<String, Comparison> output :
        new Tolerance(0, 0).compare(rounded, inFloat).entrySet()) {
      Comparison found = output.getValue();
      if (inFloat.get(output.getKey()) instanceof Tensor tensor
          && !tensor.type().isFloatingPoint()) {
        rows.add(List.of(output.getKey(), found.mismatch().orElse("the same")));
      } else {
        worst = Math.max(worst, found.relativeError());
        rows.add(
            List.of(
                output.getKey(),
                String.format(
                    Locale.ROOT,
                    "largest error %.2e, which is %.1e of the largest value",
                    found.largestError(),
                    found.relativeError())));
      }
    }
    terminal.print(name(precision) + " against float");
    terminal.table(rows);
    terminal.print(
        String.format(
            Locale.ROOT,
            "gain over float: %.2fx (%s against %s), at an error of %.1e",
            floatTime / roundedTime,
            Latency.format(roundedTime),
            Latency.format(floatTime),
            worst));
  }
}
