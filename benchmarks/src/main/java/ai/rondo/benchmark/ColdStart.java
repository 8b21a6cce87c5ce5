package ai.rondo.benchmark;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.internal.reference.Ort;
import ai.rondo.tensor.Tensor;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;

/** Opens Silero VAD in a fresh JVM and runs frames, timed from the start of {@code main}. */
public final class ColdStart {
  static final String ID = "cold/silero";

  private static final int JVMS = 5;
  private static final int FRAMES = 1000;
  private static final int FRAME = 576;
  private static final int STATE = 128;
  private static final long RATE = 16_000;

  private ColdStart() {}

  /** Returns the lines for the first result and for all the frames. */
  static List<Line> measure(Path model, List<Column> columns) {
    Map<Column, Outcome> first = new LinkedHashMap<>();
    Map<Column, Outcome> all = new LinkedHashMap<>();
    for (Column column : columns) {
      double[] toFirst = new double[2 * JVMS];
      double[] toLast = new double[2 * JVMS];
      for (int turn = 0; turn < 2 * JVMS; turn++) {
        List<String> times =
            column.lastLines(
                2, ColdStart.class, turn % 2 == 0 ? "rondo" : Rows.ONNXRUNTIME, model.toString());
        toFirst[turn] = Double.parseDouble(times.get(0));
        toLast[turn] = Double.parseDouble(times.get(1));
      }
      first.put(column, Outcome.of(List.of(Rows.ONNXRUNTIME), toFirst));
      all.put(column, Outcome.of(List.of(Rows.ONNXRUNTIME), toLast));
    }
    return List.of(
        new Line(ID + "-first", "Open Silero and run one frame, in a fresh JVM", first),
        new Line(ID, "Open Silero and run 1,000 frames, in a fresh JVM", all));
  }

  /**
   * Takes {@code rondo} or {@code onnxruntime}, and the model's file. Prints the nanoseconds to the
   * first result, and to the last.
   */
  public static void main(String[] args) throws OrtException {
    long start = System.nanoTime();
    float[] frame = new float[FRAME];
    Random random = new Random(1);
    for (int i = 0; i < FRAME; i++) {
      frame[i] = random.nextFloat() - 0.5f;
    }
    long first =
        args[0].equals(Rows.ONNXRUNTIME) ? onOnnxRuntime(args[1], frame) : onRondo(args[1], frame);
    long last = System.nanoTime();
    System.out.println(first - start);
    System.out.println(last - start);
  }

  /** Runs the frames, and returns the moment of the first result. */
  private static long onRondo(String model, float[] frame) {
    Session session = Session.open(Path.of(model), SessionOptions.defaults().withThreads(1));
    Tensor rate = Tensor.of(new long[] {RATE});
    Tensor state = Tensor.of(new float[2 * STATE], 2, 1, STATE);
    long first = 0;
    for (int i = 0; i < FRAMES; i++) {
      Map<String, Tensor> outputs =
          session.run(Map.of("input", Tensor.of(frame, 1, FRAME), "state", state, "sr", rate));
      Objects.requireNonNull(Objects.requireNonNull(outputs.get("output")).toFloatArray());
      state = Objects.requireNonNull(outputs.get("stateN"));
      first = i == 0 ? System.nanoTime() : first;
    }
    return first;
  }

  private static long onOnnxRuntime(String model, float[] frame) throws OrtException {
    OrtEnvironment environment = Ort.environment();
    OrtSession.SessionOptions options = new OrtSession.SessionOptions();
    options.setIntraOpNumThreads(1);
    OrtSession session = environment.createSession(model, options);
    OnnxTensor rate =
        OnnxTensor.createTensor(environment, LongBuffer.wrap(new long[] {RATE}), new long[0]);
    FloatBuffer state = FloatBuffer.allocate(2 * STATE);
    long first = 0;
    for (int i = 0; i < FRAMES; i++) {
      try (OnnxTensor input =
              OnnxTensor.createTensor(environment, FloatBuffer.wrap(frame), new long[] {1, FRAME});
          OnnxTensor before =
              OnnxTensor.createTensor(environment, state, new long[] {2, 1, STATE});
          OrtSession.Result result =
              session.run(Map.of("input", input, "state", before, "sr", rate))) {
        Objects.requireNonNull(((OnnxTensor) result.get(0)).getFloatBuffer());
        state = ((OnnxTensor) result.get(1)).getFloatBuffer();
      }
      first = i == 0 ? System.nanoTime() : first;
    }
    return first;
  }
}
