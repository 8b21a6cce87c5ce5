package ai.rondo.benchmark;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.internal.reference.Ort;
import ai.rondo.internal.timing.Latency;
import ai.rondo.tensor.Tensor;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Opens Silero VAD in a fresh JVM, and prints the nanoseconds from the start of {@code main} to the
 * first result. Given a third argument, it prints those until calls reach full speed.
 */
public final class ColdStart {
  private static final int FRAME = 576;
  private static final int STATE = 128;
  private static final long RATE = 16_000;
  private static final int WINDOWS = 60;
  private static final long WINDOW_NANOS = 100_000_000;
  private static final double NEAR_FULL_SPEED = 1.2;

  private ColdStart() {}

  /** Takes {@code rondo} or {@code onnxruntime}, and the model's file. */
  public static void main(String[] args) throws OrtException {
    long start = System.nanoTime();
    if (args[0].equals("onnxruntime")) {
      firstResultOfOnnxRuntime(args[1]);
      System.out.println(System.nanoTime() - start);
      return;
    }
    Session session = Session.open(Path.of(args[1]), SessionOptions.defaults().withThreads(1));
    Map<String, Tensor> inputs =
        Map.of(
            "input",
            Tensor.of(new float[FRAME], 1, FRAME),
            "state",
            Tensor.of(new float[2 * STATE], 2, 1, STATE),
            "sr",
            Tensor.of(new long[] {RATE}));
    Objects.requireNonNull(session.run(inputs).get("output").toFloatArray());
    System.out.println(
        (args.length > 2 ? fullSpeed(() -> session.run(inputs)) : System.nanoTime()) - start);
  }

  private static void firstResultOfOnnxRuntime(String model) throws OrtException {
    OrtEnvironment environment = Ort.environment();
    OrtSession.SessionOptions options = new OrtSession.SessionOptions();
    options.setIntraOpNumThreads(1);
    OrtSession.Result result =
        environment
            .createSession(model, options)
            .run(
                Map.of(
                    "input", OnnxTensor.createTensor(environment, new float[1][FRAME]),
                    "state", OnnxTensor.createTensor(environment, new float[2][1][STATE]),
                    "sr",
                        OnnxTensor.createTensor(
                            environment, LongBuffer.wrap(new long[] {RATE}), new long[0])));
    Objects.requireNonNull(result.get(0).getValue());
  }

  /** Returns the end of the first window whose median is within 20% of that of the last windows. */
  private static long fullSpeed(Runnable call) {
    double[] medians = new double[WINDOWS];
    long[] ends = new long[WINDOWS];
    for (int i = 0; i < WINDOWS; i++) {
      medians[i] = Latency.measure(List.of(call), Duration.ofNanos(WINDOW_NANOS)).get(0).median();
      ends[i] = System.nanoTime();
    }
    double settled = Latency.of(Arrays.copyOfRange(medians, WINDOWS - 10, WINDOWS)).median();
    return ends[
        IntStream.range(0, WINDOWS)
            .filter(i -> medians[i] <= NEAR_FULL_SPEED * settled)
            .findFirst()
            .orElseThrow()];
  }
}
