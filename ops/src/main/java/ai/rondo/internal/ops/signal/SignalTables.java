package ai.rondo.internal.ops.signal;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.function.IntUnaryOperator;

/** The operators that make a window or a bank of mel filters. */
public final class SignalTables {
  private SignalTables() {}

  /** Returns the factory of the window a₀ − a₁ · cos φ + a₂ · cos 2φ, where φ makes one turn. */
  public static Operator.Factory cosineWindow(double a0, double a1, double a2) {
    return node -> {
      ElementType type = node.outputType("output_datatype");
      boolean periodic = node.attributes().getFlag("periodic");
      return call -> {
        int size = Shapes.dimension(InputChecks.integer(call, 0, "size"));
        int period = periodic ? size : size - 1;
        Buffer y = call.output(0, type, size);
        Pace pace = new Pace(call);
        return () -> {
          for (int i = 0; i < size; i++) {
            // A symmetric window of one sample has no period, and is its own peak.
            double phase = period == 0 ? Math.PI : 2 * Math.PI * i / period;
            double cos = Math.cos(phase);
            y.set(i, a0 + a2 * (2 * cos * cos - 1) - a1 * cos);
            pace.advance(1);
          }
        };
      };
    };
  }

  /** MelWeightMatrix: triangles [bins, bands] whose corners are rounded down to whole bins. */
  public static Operator mel(NodeDefinition node) {
    ElementType type = node.outputType("output_datatype");
    return call -> {
      int bands = Shapes.dimension(InputChecks.integer(call, 0, "num_mel_bins"));
      int length = Shapes.dimension(InputChecks.integer(call, 1, "dft_length"));
      long rate = InputChecks.integer(call, 2, "sample_rate");
      double lowest = InputChecks.real(call, 3, "lower_edge_hertz");
      double highest = InputChecks.real(call, 4, "upper_edge_hertz");
      double binsPerHertz = (length + 1.0) / (double) rate;
      int bins = length / 2 + 1;
      double melStep = (toMel(highest) - toMel(lowest)) / (bands + 2.0);
      IntUnaryOperator corner = i -> (int) (binsPerHertz * toHertz(toMel(lowest) + i * melStep));
      if (!(rate > 0 && lowest >= 0 && lowest <= highest && Double.isFinite(highest))
          || corner.applyAsInt(bands + 1) >= bins) {
        throw new InvalidDataException(
            "the bands run from %s to %s Hz, expected a range from 0 to half the sample rate of %s"
                .formatted(lowest, highest, rate));
      }
      Buffer y = call.output(0, type, bins, bands);
      Pace pace = new Pace(call);
      return () -> {
        y.clear();
        for (int band = 0; band < bands; band++) {
          int left = corner.applyAsInt(band);
          int peak = corner.applyAsInt(band + 1);
          int right = corner.applyAsInt(band + 2);
          for (int bin = left; bin <= right; bin++) {
            pace.advance(1);
            int foot = bin < peak ? left : right;
            y.set(
                bin * bands + band,
                bin == peak ? 1 : (double) Math.abs(bin - foot) / Math.abs(peak - foot));
          }
        }
      };
    };
  }

  private static double toMel(double hertz) {
    return 2595 * Math.log10(1 + hertz / 700);
  }

  private static double toHertz(double mel) {
    return 700 * (Math.pow(10, mel / 2595) - 1);
  }
}
