package ai.rondo.streams;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.StreamTiming;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.stream.StateExposer;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Feeds sequences in chunks and compares the results, with no help from the code under test. */
final class Feeding {
  /** In place of an output's time axis: it describes the sequence so far. */
  static final int LAST = -1;

  private Feeding() {}

  static Tensor random(Random random, int... shape) {
    return Tensor.of(random.doubles(Shapes.size(shape), -0.8, 0.8).toArray(), shape)
        .cast(ElementType.FLOAT);
  }

  static Tensor cut(Tensor whole, int axis, int from, int to) {
    int[] shape = whole.shape();
    int steps = shape[axis];
    int inner = Shapes.size(shape, axis + 1, shape.length);
    double[] all = whole.toDoubleArray();
    shape[axis] = to - from;
    double[] part =
        IntStream.range(0, all.length)
            .filter(i -> i / inner % steps >= from && i / inner % steps < to)
            .mapToDouble(i -> all[i])
            .toArray();
    return Tensor.of(part, shape).cast(whole.type());
  }

  /**
   * One sequence that is being fed, to a stream or to the file that {@code convert --streaming}
   * writes.
   */
  interface Fed {
    Map<String, Tensor> step(Map<String, Tensor> chunk);

    Map<String, Tensor> finish();
  }

  /** Checks a stream. It goes through a snapshot or a copy now and then, and must keep its word. */
  static void check(
      Supplier<SessionStream> streams,
      Map<String, Tensor> inputs,
      Map<String, Tensor> whole,
      Map<String, Integer> axes,
      int... sizes) {
    check(new Streamed(streams), inputs, whole, axes, sizes);
  }

  /**
   * Feeds chunks of these sizes in turn, and checks that their frames and those of the end make up
   * the whole. An output that describes the sequence so far is checked at the end.
   */
  static void check(
      Fed fed,
      Map<String, Tensor> inputs,
      Map<String, Tensor> whole,
      Map<String, Integer> axes,
      int... sizes) {
    String first = inputs.keySet().stream().filter(axes::containsKey).findFirst().orElseThrow();
    int steps = inputs.get(first).shape()[axes.get(first)];
    List<Map<String, Tensor>> results = new ArrayList<>();
    for (int i = 0, from = 0; from < steps || sizes[i % sizes.length] == 0; i++) {
      int start = from;
      int end = Math.min(from + sizes[i % sizes.length], steps);
      Map<String, Tensor> chunk = new HashMap<>(inputs);
      chunk.replaceAll(
          (name, input) -> axes.containsKey(name) ? cut(input, axes.get(name), start, end) : input);
      results.add(fed.step(chunk));
      from = end;
    }
    results.add(fed.finish());
    results.removeIf(Map::isEmpty);

    whole.forEach(
        (name, expected) -> {
          int axis = axes.get(name);
          if (axis == LAST) {
            assertClose(name, results.get(results.size() - 1).get(name), expected);
            return;
          }
          int from = 0;
          for (Map<String, Tensor> result : results) {
            int to = from + result.get(name).shape()[axis];
            assertThat(to).as("frames of " + name).isLessThanOrEqualTo(expected.shape()[axis]);
            assertClose(
                name + " from frame " + from, result.get(name), cut(expected, axis, from, to));
            from = to;
          }
          assertThat(from).as("frames of " + name).isEqualTo(expected.shape()[axis]);
        });
  }

  private static final class Streamed implements Fed {
    private final Supplier<SessionStream> streams;
    private final Map<String, Integer> given = new HashMap<>();
    private SessionStream stream;
    private int calls;
    private int steps;

    Streamed(Supplier<SessionStream> streams) {
      this.streams = streams;
      stream = streams.get();
    }

    @Override
    public Map<String, Tensor> step(Map<String, Tensor> chunk) {
      StreamTiming timing = stream.timing();
      int length =
          timing.inputAxes().entrySet().stream()
              .mapToInt(time -> chunk.get(time.getKey()).shape()[time.getValue()])
              .findFirst()
              .orElse(0);
      Map<String, Integer> promised = new HashMap<>();
      timing
          .outputs()
          .keySet()
          .forEach(name -> promised.put(name, stream.framesReady(name, length)));
      Map<String, Tensor> outputs = stream.step(chunk);
      steps += length;
      timing
          .outputs()
          .forEach(
              (name, output) -> {
                assertThat(outputs.get(name).shape()[output.axis()]).isEqualTo(promised.get(name));
                assertThat(given.merge(name, promised.get(name), Integer::sum) * output.steps())
                    .as("frames of %s after %s steps", name, steps)
                    .isGreaterThanOrEqualTo((steps - output.delay()) * output.frames());
              });

      if (++calls % 3 == 0) {
        byte[] snapshot = stream.snapshot();
        stream = streams.get();
        stream.restore(snapshot);
      } else if (calls % 4 == 0) {
        stream = stream.copy();
      }
      return outputs;
    }

    @Override
    public Map<String, Tensor> finish() {
      return stream.finish();
    }
  }

  static void assertClose(String what, Tensor actual, Tensor expected) {
    assertThat(actual.shape()).as(what).isEqualTo(expected.shape());
    double[] a = actual.toDoubleArray();
    double[] b = expected.toDoubleArray();
    assertThat(
            IntStream.range(0, a.length)
                .mapToDouble(i -> Math.abs(a[i] - b[i]) / (1 + Math.abs(b[i])))
                .max()
                .orElse(0))
        .as(what)
        .isLessThan(2e-5);
  }

  /**
   * Returns a sequence for the file that {@code convert --streaming} writes, started from zeros.
   */
  static Fed exposed(Model model) {
    Model exposed = StateExposer.expose(model);
    Session session = Session.open(ModelFiles.toBytes(exposed), Layers.OPTIONS);
    return new Fed() {
      private final Map<String, Tensor> states = new HashMap<>();
      private Map<String, Tensor> latest = Map.of();

      @Override
      public Map<String, Tensor> step(Map<String, Tensor> chunk) {
        Map<String, Tensor> inputs = new HashMap<>(chunk);
        for (ValueInfo state : session.inputs()) {
          if (state.name().startsWith("state_")) {
            inputs.put(
                state.name(),
                states.computeIfAbsent(
                    state.name(), name -> Ports.of(exposed).firstValue(state, chunk)));
          }
        }
        Map<String, Tensor> outputs = session.run(inputs);
        states.replaceAll((name, state) -> outputs.get(name + "_out"));
        latest = chunk;
        return outputs;
      }

      @Override
      public Map<String, Tensor> finish() {
        if (!states.containsKey("state_position")) {
          return Map.of();
        }
        Map<String, Tensor> chunk = new HashMap<>(latest);
        Session.open(model, Layers.OPTIONS).stream()
            .timing()
            .inputAxes()
            .forEach((name, axis) -> chunk.put(name, cut(latest.get(name), axis, 0, 0)));
        states.put("state_end", Tensor.of(new long[] {1}, 1));
        return step(chunk);
      }
    };
  }
}
