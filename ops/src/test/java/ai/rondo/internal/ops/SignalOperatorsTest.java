package ai.rondo.internal.ops;

import static ai.rondo.internal.ops.SingleNode.floats;
import static ai.rondo.internal.ops.SingleNode.scalar;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the Fourier transforms against their definition. */
class SignalOperatorsTest {
  private static Tensor noise(int... shape) {
    return Tensor.wrap(new Random(1).doubles(Shapes.size(shape), -1, 1).toArray(), shape);
  }

  /** Sums every bin of n complex numbers. */
  private static double[] bySummation(double[] x, int parts, int n, boolean inverse) {
    double[] y = new double[2 * n];
    for (int k = 0; k < n; k++) {
      for (int j = 0; j < Math.min(n, x.length / parts); j++) {
        double angle = (inverse ? 2 : -2) * Math.PI * (j * k % n) / n;
        double im = parts == 2 ? x[2 * j + 1] : 0;
        y[2 * k] += (x[parts * j] * Math.cos(angle) - im * Math.sin(angle)) / (inverse ? n : 1);
        y[2 * k + 1] += (x[parts * j] * Math.sin(angle) + im * Math.cos(angle)) / (inverse ? n : 1);
      }
    }
    return y;
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "1, 1", "2, 0", "2, 1"})
  void everyLengthMatchesTheSum(int parts, int inverse) {
    for (int n :
        IntStream.concat(IntStream.rangeClosed(1, 76), IntStream.of(257, 400, 512, 514))
            .toArray()) {
      // The signal is padded for most lengths, and cut for the shortest.
      Tensor x = noise(1, n < 9 ? 11 : n - n % 3, parts);
      assertThat(SingleNode.of("DFT", "inverse", inverse).run(x, scalar(n)).toDoubleArray())
          .as("length %d", n)
          .containsExactly(bySummation(x.toDoubleArray(), parts, n, inverse == 1), within(1e-12));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 7, 12, 74, 20_011})
  void theOneSidedInverseUndoesTheOneSidedTransform(int n) {
    Tensor x = noise(n, 2, 1);
    Tensor half = SingleNode.of("DFT", "onesided", 1).run(x, null, scalar(0));
    assertThat(half.shape()).containsExactly(n / 2 + 1, 2, 2);
    Tensor back = SingleNode.of("DFT", "onesided", 1, "inverse", 1).run(half, scalar(n), scalar(0));
    assertThat(back.toDoubleArray()).containsExactly(x.toDoubleArray(), within(1e-12));
  }

  @Test
  void theRealBinsOfARealSignalHaveNoPhaseOfMinusPi() {
    double[] y =
        SingleNode.of("DFT", "inverse", 1).run(floats(-3, 1, -2, 1).reshape(4, 1)).toDoubleArray();
    assertThat(new double[] {Math.atan2(y[1], y[0]), Math.atan2(y[5], y[4])}).containsOnly(Math.PI);
  }

  @Test
  void stftTransformsEachWindowedFrame() {
    double[] signal = noise(2, 13).toDoubleArray();
    double[] window = noise(5).toDoubleArray();
    Tensor y = SingleNode.of("STFT").run(noise(2, 13), scalar(4), noise(5));
    assertThat(y.shape()).containsExactly(2, 3, 3, 2);
    double[] last =
        IntStream.range(0, 5).mapToDouble(j -> signal[13 + 8 + j] * window[j]).toArray();
    assertThat(Arrays.copyOfRange(y.toDoubleArray(), 30, 36))
        .containsExactly(Arrays.copyOf(bySummation(last, 1, 5, false), 6), within(1e-14));
  }

  @Test
  void refusesWhatHasNoTransform() {
    SingleNode.of("DFT").refuses("1 (real) or 2 (complex)", noise(4, 3));
    SingleNode.of("DFT").refuses("real and imaginary parts", noise(4, 2), null, scalar(-1));
    SingleNode.of("DFT").refuses("length 0", noise(0, 1));
    SingleNode.of("STFT").refuses("hold a whole frame", noise(1, 4, 1), scalar(1), noise(5));
    SingleNode.of("STFT")
        .refuses(
            "window is double[3], expected [4]", noise(1, 8, 1), scalar(1), noise(3), scalar(4));
    SingleNode.of("MelWeightMatrix")
        .refuses(
            "half the sample rate", scalar(8), scalar(64), scalar(8000), floats(0), floats(8000));
  }

  @Test
  void aSymmetricWindowOfOneSampleIsOne() {
    assertThat(SingleNode.of("HannWindow", "periodic", 0).run(scalar(1))).isEqualTo(floats(1));
  }
}
