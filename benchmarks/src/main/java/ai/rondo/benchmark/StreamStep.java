package ai.rondo.benchmark;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** A step of an LSTM stream into the caller's buffers. JMH's GC profiler runs it by itself. */
@State(Scope.Thread)
public class StreamStep implements Supplier<Map<String, Tensor>> {
  private static final Layer LAYER = new Layer("LSTM", 1, 1, 128);
  private static final int SILENT_STEPS = 20_000;

  private final float[] frame = Objects.requireNonNull(LAYER.inputs().get("X")).toFloatArray();
  private final Map<String, Tensor> inputs = Map.of("X", Tensor.wrap(frame, 1, 1, LAYER.hidden()));
  private final Map<String, Tensor> outputs =
      Map.of("Y", Tensor.zeros(ElementType.FLOAT, 1, 1, 1, LAYER.hidden()));
  private final SessionStream stream;

  /** Starts a stream that is fed one frame of noise over and over. */
  public StreamStep() {
    // With a forget bias and no other, silence decays the state into subnormal numbers.
    float[] bias = new float[8 * LAYER.hidden()];
    Arrays.fill(bias, 2 * LAYER.hidden(), 3 * LAYER.hidden(), 1);
    Map<String, Tensor> weights = LAYER.weights();
    weights.put("B", Tensor.of(bias, 1, bias.length));
    stream =
        Session.open(LAYER.model(weights), Work.ONE_THREAD).stream(Map.of("Y_h", "h", "Y_c", "c"));
  }

  static StreamStep afterSilence() {
    StreamStep step = new StreamStep();
    step.get();
    Arrays.fill(step.frame, 0);
    for (int i = 0; i < SILENT_STEPS; i++) {
      step.get();
    }
    return step;
  }

  @Benchmark
  @Override
  public Map<String, Tensor> get() {
    stream.step(inputs, outputs);
    return outputs;
  }
}
