package ai.rondo.streams;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.graph.Model;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.stream.StateExposer;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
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
   * Feeds chunks of these sizes in turn, through a snapshot after every third, and checks each
   * against the whole. An output that describes the sequence so far is checked at the end.
   */
  static void check(
      Supplier<SessionStream> streams,
      Map<String, Tensor> inputs,
      Map<String, Tensor> whole,
      Map<String, Integer> axes,
      int... sizes) {
    String first = inputs.keySet().iterator().next();
    int steps = inputs.get(first).shape()[axes.get(first)];
    SessionStream stream = streams.get();
    for (int i = 0, from = 0; from < steps || sizes[i % sizes.length] == 0; i++) {
      int start = from;
      int end = Math.min(from + sizes[i % sizes.length], steps);
      Map<String, Tensor> chunk = new HashMap<>();
      inputs.forEach((name, input) -> chunk.put(name, cut(input, axes.get(name), start, end)));
      Map<String, Tensor> outputs = stream.step(chunk);
      whole.forEach(
          (name, expected) -> {
            int axis = axes.get(name);
            if (axis != LAST || end == steps) {
              assertClose(
                  name + " from step " + start,
                  outputs.get(name),
                  axis == LAST ? expected : cut(expected, axis, start, end));
            }
          });
      if (i % 3 == 2) {
        byte[] snapshot = stream.snapshot();
        stream = streams.get();
        stream.restore(snapshot);
      }
      from = end;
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

  /** Returns streams of the file that {@code convert --streaming} writes, started from zeros. */
  static Supplier<SessionStream> exposed(Model model) {
    Session session = Session.open(ModelFiles.toBytes(StateExposer.expose(model)));
    Map<String, String> pairs =
        Graphs.names(session.inputs()).stream()
            .filter(name -> name.startsWith("state_"))
            .collect(Collectors.toMap(name -> name + "_out", name -> name));
    return () -> session.stream(pairs);
  }
}
