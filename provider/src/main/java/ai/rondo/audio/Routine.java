package ai.rondo.audio;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.SessionStream;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * A piece of signal processing that is written as a graph, and so runs on the same kernels as a
 * model. Streams borrow its buffers for each run.
 */
final class Routine {
  /** The buffers of a run: fill the input, run, and read the output. */
  static final class Buffers {
    final float[] input;
    final float[] output;
    private final Map<String, Tensor> inputs;
    private final Map<String, Tensor> outputs;
    private final SessionStream stream;

    private Buffers(Session session, int[] inputShape, int[] outputShape) {
      input = new float[Shapes.size(inputShape)];
      output = new float[Shapes.size(outputShape)];
      inputs = Map.of("x", Tensor.wrap(input, inputShape));
      outputs = Map.of("y", Tensor.wrap(output, outputShape));
      stream = session.streamWindows(Map.of(), Map.of());
    }

    void run() {
      stream.step(inputs, outputs);
    }
  }

  private final Session session;

  /** Takes the rank of the input, and what computes the output from it. */
  Routine(int rank, BiFunction<GraphBuilder, Wire, Wire> body) {
    GraphBuilder graph = new GraphBuilder("routine", 20);
    String[] sizes = new String[rank];
    Arrays.setAll(sizes, axis -> "size" + axis);
    Wire x = graph.input(ValueInfo.tensor("x", ElementType.FLOAT, sizes));
    graph.output(body.apply(graph, x), ValueInfo.undeclared("y"));
    session = Session.open(graph.buildModel(), SessionOptions.defaults().withThreads(1));
  }

  Spares<Buffers> buffers(int[] inputShape, int[] outputShape) {
    return new Spares<>(() -> new Buffers(session, inputShape, outputShape));
  }
}
