package ai.rondo.models;

import static ai.rondo.models.Fixtures.assertClose;
import static ai.rondo.models.Fixtures.sigmoid;

import ai.rondo.Session;
import ai.rondo.graph.Model;
import ai.rondo.models.RecurrentStack.Mask;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntBinaryOperator;
import org.junit.jupiter.api.Test;

/** Holds the three SRU layouts against the equations, indexing each array as its library does. */
class Nd4jLayoutTest {
  private static final int STEPS = 4;
  private static final int BATCH = 2;
  private static final int SIZE = 6;

  private final Fixtures fixtures = new Fixtures();
  private final Tensor weight = fixtures.random(SIZE, 3 * SIZE);
  private final Tensor bias = fixtures.random(2 * SIZE);
  private final Tensor c0 = fixtures.random(1, BATCH, SIZE);
  private final Tensor mask = fixtures.random(BATCH, SIZE);
  private final Tensor x = fixtures.random(STEPS, BATCH, SIZE);

  @Test
  void sruCell() {
    check(
        RecurrentStack.of(List.of(LayerWeights.nd4jSruCell(weight, bias))),
        SequenceLayout.TIME_FIRST,
        false,
        false,
        (input, sum) -> input * 3 * SIZE + sum);
  }

  @Test
  void sru() {
    check(
        RecurrentStack.of(List.of(LayerWeights.nd4jSru(weight.reshape(3 * SIZE, SIZE), bias)))
            .withMask(Mask.INPUT),
        SequenceLayout.TIME_LAST,
        true,
        false,
        (input, sum) -> sum * SIZE + input);
  }

  @Test
  void sruBi() {
    check(
        RecurrentStack.of(List.of(LayerWeights.nd4jSruBi(weight, bias)))
            .withMask(Mask.INPUT_AND_CELL),
        SequenceLayout.TIME_FIRST,
        true,
        true,
        (input, sum) -> input * 3 * SIZE + sum % SIZE * 3 + sum / SIZE);
  }

  /** {@code index} finds the weight from an input to a sum: the candidates, then f's, then r's. */
  private void check(
      RecurrentStack stack,
      SequenceLayout layout,
      boolean masked,
      boolean bi,
      IntBinaryOperator index) {
    double[] in = x.toDoubleArray();
    double[] w = weight.toDoubleArray();
    double[] b = bias.toDoubleArray();
    double[] m = mask.toDoubleArray();
    double[] c = c0.toDoubleArray();
    double[] y = new double[in.length];
    double[] cells = new double[in.length];
    for (int i = 0; i < y.length; i++) {
      int j = i % SIZE;
      int n = i / SIZE % BATCH;
      int step = i / (SIZE * BATCH);
      int t = bi && j >= SIZE / 2 ? STEPS - 1 - step : step;
      double[] row = new double[SIZE];
      double[] u = new double[3];
      for (int input = 0; input < SIZE; input++) {
        row[input] = in[at(layout, t, n, input)] * (masked ? m[n * SIZE + input] : 1);
        for (int block = 0; block < 3; block++) {
          u[block] += row[input] * w[index.applyAsInt(input, block * SIZE + j)];
        }
      }
      double f = sigmoid(u[1] + b[j]);
      double r = sigmoid(u[2] + b[SIZE + j]);
      int unit = n * SIZE + j;
      c[unit] = f * c[unit] + (1 - f) * u[0];
      cells[at(layout, t, n, j)] = c[unit];
      y[at(layout, t, n, j)] = r * Math.tanh(c[unit]) * (bi ? m[unit] : 1) + (1 - r) * row[j];
    }

    int[] shape = layout == SequenceLayout.TIME_LAST ? new int[] {BATCH, SIZE, STEPS} : x.shape();
    Map<String, Tensor> inputs = new HashMap<>(Map.of("input", x.reshape(shape), "c0", c0));
    if (masked) {
      inputs.put("mask", mask);
    }
    Model model =
        NetworkBuilder.features(SIZE)
            .layout(layout)
            .recurrent(stack.withInitialStates().withFinalStates().withCellSequence())
            .build();
    Map<String, Tensor> outputs = Session.open(model).run(inputs);

    assertClose(outputs.get("output"), Tensor.of(y, shape));
    assertClose(outputs.get("cells"), Tensor.of(cells, shape));
    assertClose(outputs.get("cn"), Tensor.of(c, c0.shape()));
  }

  private static int at(SequenceLayout layout, int t, int n, int feature) {
    return layout == SequenceLayout.TIME_LAST
        ? (n * SIZE + feature) * STEPS + t
        : (t * BATCH + n) * SIZE + feature;
  }
}
