package ai.rondo.benchmark;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.internal.reference.PinnedRun;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;

/**
 * Many calls to Silero VAD at 16 kHz. Rondo gathers and scatters their frames and states, while
 * onnxruntime is handed one finished batch.
 */
final class SileroCalls {
  static final int COUNT = 300;

  /** A frame of 512 samples, after 64 of the frame before. */
  private static final int SAMPLES = 576;

  private static final int STATE = 128;
  private static final Tensor RATE = Tensor.of(new long[] {16_000});

  private SileroCalls() {}

  static Duel duel(Work silero) {
    double[] noise = new SplittableRandom(1).doubles(COUNT * SAMPLES, -0.3, 0.3).toArray();
    Tensor frames = Tensor.wrap(noise, COUNT, SAMPLES).cast(ElementType.FLOAT);
    Tensor states = Tensor.zeros(ElementType.FLOAT, 2, COUNT, STATE);
    PinnedRun batch =
        PinnedRun.of(silero.model(), Map.of("input", frames, "state", states, "sr", RATE), 1);

    Session session = Session.open(silero.model(), silero.options());
    float[] samples = frames.toFloatArray();
    float[][] speech = new float[COUNT][1];
    List<SessionStream> calls = new ArrayList<>();
    List<Map<String, Tensor>> inputs = new ArrayList<>();
    List<Map<String, Tensor>> outputs = new ArrayList<>();
    for (int i = 0; i < COUNT; i++) {
      float[] frame = Arrays.copyOfRange(samples, i * SAMPLES, (i + 1) * SAMPLES);
      calls.add(session.stream(Map.of("stateN", "state")));
      inputs.add(Map.of("input", Tensor.wrap(frame, 1, SAMPLES), "sr", RATE));
      outputs.add(Map.of("output", Tensor.wrap(speech[i], 1, 1)));
    }
    session.stepAll(calls, inputs, outputs);

    float[] ours = new float[COUNT];
    for (int i = 0; i < COUNT; i++) {
      ours[i] = speech[i][0];
    }
    Duel.requireAgreement(
        Map.of("output", Tensor.wrap(ours, COUNT, 1)),
        Map.of("output", Objects.requireNonNull(batch.outputs().get("output"))),
        silero.tolerance());
    return new Duel(
        () -> {
          session.stepAll(calls, inputs, outputs);
          return speech;
        },
        () -> {
          batch.run();
          return batch;
        });
  }
}
