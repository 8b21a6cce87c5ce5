package ai.rondo.benchmark;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.audio.AudioModel;
import ai.rondo.audio.AudioStream;
import ai.rondo.audio.Encoding;
import ai.rondo.conformance.Tolerance;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * The whole path from the µ-law packets of many calls to their segments of speech, beside the steps
 * of Silero VAD alone. So the speed-up is the model's share of the time.
 */
final class PhoneCalls {
  /** The audio in one turn: 8 packets of 20 ms, which are 5 frames of 32 ms. */
  static final int MILLIS = 160;

  private static final int RATE = 8000;
  private static final int PACKET = 160;
  private static final int FRAME = 256;
  private static final int CONTEXT = 32;
  private static final int SAMPLES = RATE * MILLIS / 1000;
  private static final int COUNT = SileroCalls.COUNT;

  /** The calls are noise of two levels: these codes of µ-law stand for −7932 and 7932. */
  private static final byte LOW = 0x20;

  private static final byte HIGH = (byte) 0xA0;
  private static final float LEVEL = 7932 / 32768f;

  private PhoneCalls() {}

  static Duel duel(Work silero) {
    AudioModel model = AudioModel.of(Session.open(silero.model(), silero.options()));
    Session session = Session.open(silero.model(), silero.options());
    Tensor rate = Tensor.of(new long[] {RATE});
    SplittableRandom random = new SplittableRandom(1);
    byte[][] audio = new byte[COUNT][SAMPLES];
    float[] heard = new float[COUNT];
    double[] spoken = new double[1];
    List<AudioStream> calls = new ArrayList<>();
    List<SessionStream> streams = new ArrayList<>();
    List<Map<String, Tensor>> inputs = new ArrayList<>();
    List<Map<String, Tensor>> outputs = new ArrayList<>();
    for (int i = 0; i < COUNT; i++) {
      float[] frame = new float[CONTEXT + FRAME];
      for (int at = 0; at < SAMPLES; at++) {
        audio[i][at] = random.nextBoolean() ? HIGH : LOW;
      }
      for (int at = 0; at < FRAME; at++) {
        frame[CONTEXT + at] = audio[i][at] == HIGH ? LEVEL : -LEVEL;
      }
      int index = i;
      calls.add(
          model.stream(Encoding.MU_LAW, RATE)
              .onProbability((seconds, probability) -> heard[index] = probability)
              .onSegment((start, end) -> spoken[0] += end - start));
      // Calls start at any time, so they complete their frames with different packets.
      calls.get(i).push(audio[i], 0, FRAME + i % FRAME);
      streams.add(session.stream(model.states()));
      inputs.add(Map.of("input", Tensor.wrap(frame, 1, frame.length), "sr", rate));
      outputs.add(Map.of("output", Tensor.wrap(new float[1], 1, 1)));
    }
    model.stepAll(calls);
    session.stepAll(streams, inputs, outputs);
    for (int i = 0; i < COUNT; i++) {
      Tensor ours = Tensor.of(new float[] {heard[i]}, 1, 1);
      Duel.requireAgreement(Map.of("output", ours), outputs.get(i), new Tolerance(0, 0));
    }
    return new Duel(
        () -> {
          for (int at = 0; at < SAMPLES; at += PACKET) {
            for (int i = 0; i < COUNT; i++) {
              calls.get(i).push(audio[i], at, PACKET);
            }
            model.stepAll(calls);
          }
          return spoken;
        },
        () -> {
          for (int at = 0; at < SAMPLES; at += FRAME) {
            session.stepAll(streams, inputs, outputs);
          }
          return outputs;
        });
  }
}
