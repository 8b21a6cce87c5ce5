package ai.rondo.models;

import static ai.rondo.models.Fixtures.assertClose;
import static ai.rondo.models.Fixtures.sigmoid;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds stacks of PyTorch's arrays against the equations in PyTorch's documentation. */
class PyTorchLayoutTest {
  private static final int STEPS = 5;
  private static final int BATCH = 3;
  private static final int INPUTS = 4;
  private static final int HIDDEN = 3;
  private static final int LAYERS = 2;
  private static final int[] LENGTHS = {5, 2, 3};

  private final Fixtures fixtures = new Fixtures();

  @ParameterizedTest
  @CsvSource({"1,1,false", "1,2,true", "3,1,true", "3,2,false", "4,1,false", "4,2,true"})
  void followsTheEquations(int gates, int directions, boolean normalized) {
    Tensor input = fixtures.random(STEPS, BATCH, INPUTS);
    Tensor h0 = fixtures.random(LAYERS * directions, BATCH, HIDDEN);
    Tensor c0 = fixtures.random(LAYERS * directions, BATCH, HIDDEN);
    double[] h = h0.toDoubleArray();
    double[] c = c0.toDoubleArray();
    double[] x = input.toDoubleArray();
    List<LayerWeights> layers = new ArrayList<>();
    for (int layer = 0; layer < LAYERS; layer++) {
      int size = x.length / (STEPS * BATCH);
      double[] y = new double[STEPS * BATCH * directions * HIDDEN];
      for (int d = 0; d < directions; d++) {
        List<Tensor> p =
            List.of(
                fixtures.random(gates * HIDDEN, size),
                fixtures.random(gates * HIDDEN, HIDDEN),
                fixtures.random(gates * HIDDEN),
                fixtures.random(gates * HIDDEN));
        LayerWeights weights = LayerWeights.pytorch(p.get(0), p.get(1), p.get(2), p.get(3));
        layers.add(d == 0 ? weights : layers.remove(layer).andReverse(weights));
        for (int n = 0; n < BATCH; n++) {
          int state = ((layer * directions + d) * BATCH + n) * HIDDEN;
          for (int step = 0; step < LENGTHS[n]; step++) {
            int row = (d == 0 ? step : LENGTHS[n] - 1 - step) * BATCH + n;
            step(
                affine(p.get(0), p.get(2), x, row * size),
                affine(p.get(1), p.get(3), h, state),
                h,
                c,
                state);
            System.arraycopy(h, state, y, (row * directions + d) * HIDDEN, HIDDEN);
          }
        }
      }
      x = y;
    }

    NetworkBuilder network =
        NetworkBuilder.features(INPUTS)
            .lengths()
            .recurrent(
                RecurrentStack.of(layers).withDropout(0.5f).withInitialStates().withFinalStates());
    Map<String, Tensor> inputs =
        new HashMap<>(Map.of("input", input, "h0", h0, "lengths", Tensor.of(LENGTHS, BATCH)));
    if (gates == 4) {
      inputs.put("c0", c0);
    }
    Map<String, Tensor> outputs =
        Session.open((normalized ? network.weightNorm("rnn.l0.W", "rnn.l1.R") : network).build())
            .run(inputs);

    assertClose(outputs.get("output"), Tensor.of(x, STEPS, BATCH, directions * HIDDEN));
    assertClose(outputs.get("hn"), Tensor.of(h, h0.shape()));
    if (gates == 4) {
      assertClose(outputs.get("cn"), Tensor.of(c, c0.shape()));
    }
  }

  private static void step(double[] fromX, double[] fromH, double[] h, double[] c, int state) {
    for (int j = 0; j < HIDDEN; j++) {
      double[] sums = new double[fromX.length / HIDDEN];
      for (int gate = 0; gate < sums.length; gate++) {
        sums[gate] = fromX[gate * HIDDEN + j] + fromH[gate * HIDDEN + j];
      }
      int at = state + j;
      if (sums.length == 1) {
        h[at] = Math.tanh(sums[0]);
      } else if (sums.length == 3) {
        double candidate =
            Math.tanh(fromX[2 * HIDDEN + j] + sigmoid(sums[0]) * fromH[2 * HIDDEN + j]);
        h[at] = (1 - sigmoid(sums[1])) * candidate + sigmoid(sums[1]) * h[at];
      } else {
        c[at] = sigmoid(sums[1]) * c[at] + sigmoid(sums[0]) * Math.tanh(sums[2]);
        h[at] = sigmoid(sums[3]) * Math.tanh(c[at]);
      }
    }
  }

  private static double[] affine(Tensor weight, Tensor bias, double[] x, int from) {
    double[] sums = bias.toDoubleArray();
    double[] w = weight.toDoubleArray();
    int columns = weight.shape()[1];
    for (int i = 0; i < w.length; i++) {
      sums[i / columns] += w[i] * x[from + i % columns];
    }
    return sums;
  }

  @Test
  void refusesArraysThatDoNotFit() {
    assertThatThrownBy(() -> LayerWeights.pytorch(fixtures.random(6, 2), fixtures.random(6, 3)))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining("weight_hh is float[6,3]");
    assertThatThrownBy(() -> LayerWeights.pytorch(fixtures.random(9, 2), fixtures.random(12, 3)))
        .hasMessageContaining("expected 12 rows");
    LayerWeights lstm = LayerWeights.pytorch(fixtures.random(12, 2), fixtures.random(12, 3));
    assertThat(lstm).hasToString("LSTM(input 2, hidden 3)");
    assertThatThrownBy(
            () ->
                NetworkBuilder.features(2)
                    .recurrent(RecurrentStack.of(List.of(lstm, lstm)))
                    .build())
        .hasMessage(
            "layer 1 has the weights of LSTM(input 2, hidden 3), expected LSTM(input 3, hidden 3)");
    assertThatThrownBy(
            () ->
                lstm.andReverse(LayerWeights.pytorch(fixtures.random(9, 2), fixtures.random(9, 3))))
        .hasMessageContaining("GRU");
  }
}
