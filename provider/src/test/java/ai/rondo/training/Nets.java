package ai.rondo.training;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;

/** Small double networks and batches for the trainer's tests. */
final class Nets {
  static final int FEATURES = 2;

  private Nets() {}

  /** Returns x [T,N,2] → LSTM → Dropout → linear → y [T,N,outputs], with seeded weights. */
  static Model lstm(int hidden, int outputs, double dropout) {
    Random random = new Random(1);
    GraphBuilder builder = new GraphBuilder("net", 17);
    Function<int[], Tensor> draw = shape -> Sketch.uniform(random, -0.5, 0.5, shape);
    Wire h =
        builder
            .op(
                "LSTM",
                Map.of("hidden_size", Attribute.of(hidden)),
                builder.input(ValueInfo.tensor("x", ElementType.DOUBLE, "T", "N", "2")),
                builder.constant("rnn.W", draw.apply(new int[] {1, 4 * hidden, FEATURES})),
                builder.constant("rnn.R", draw.apply(new int[] {1, 4 * hidden, hidden})))
            .squeeze(1);
    Wire y =
        h.apply("Dropout", builder.constant("ratio", Tensor.of(new double[] {dropout})))
            .matMul(builder.constant("head.W", draw.apply(new int[] {hidden, outputs})))
            .add(builder.constant("head.B", draw.apply(new int[] {outputs})));
    builder.output(
        y, ValueInfo.tensor("y", ElementType.DOUBLE, "T", "N", Integer.toString(outputs)));
    return builder.buildModel();
  }

  static Map<String, Tensor> x(long seed, int steps, int rows) {
    return Map.of("x", Sketch.uniform(new Random(seed), -1, 1, steps, rows, FEATURES));
  }

  static Tensor y(long seed, int steps, int rows) {
    return Sketch.uniform(new Random(-seed), 0, 1, steps, rows, 1);
  }

  /** Takes a step on the batch that a seed stands for. */
  static double step(Trainer trainer, long seed) {
    return trainer.step(x(seed, 4, 3), y(seed, 4, 3));
  }

  /** Returns a run of slices along the first axis. */
  static Tensor part(Tensor whole, int from, int to) {
    int[] shape = whole.shape();
    int inner = whole.size() / shape[0];
    shape[0] = to - from;
    return Tensor.wrap(Arrays.copyOfRange(whole.toDoubleArray(), from * inner, to * inner), shape)
        .cast(whole.type());
  }

  static Tensor doubles(double... values) {
    return Tensor.of(values, values.length);
  }

  static Tensor longs(long... values) {
    return Tensor.of(values, values.length);
  }

  static Path resource(String name) {
    try {
      return Path.of(Objects.requireNonNull(Nets.class.getResource(name), name).toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
