package ai.rondo.manual;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.audio.AudioModel;
import ai.rondo.audio.AudioModels;
import ai.rondo.audio.AudioStream;
import ai.rondo.audio.Encoding;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The example of docs/audio.md, on a stand-in that has Silero VAD's inputs and outputs. */
class PhoneCallsTest {
  /** Takes the packets of all calls, every 20 ms. */
  static List<String> findSpeech(Session session, int count, Iterable<byte[][]> ticks) {
    AudioModel silero = AudioModel.of(session);
    List<String> speech = new ArrayList<>();
    List<AudioStream> calls = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String name = "call " + i;
      AudioStream call = silero.stream(Encoding.MU_LAW, 8000);
      calls.add(call.onSegment((start, end) -> speech.add(name + ": " + start + " to " + end)));
    }
    for (byte[][] packets : ticks) {
      for (int i = 0; i < count; i++) {
        calls.get(i).push(packets[i]);
      }
      silero.stepAll(calls);
    }
    calls.forEach(AudioStream::finish);
    return speech;
  }

  @Test
  void findsTheLoudPartsOfEachCall() {
    byte[] silent = new byte[160];
    Arrays.fill(silent, (byte) 0xFF);
    byte[] loud = new byte[160];
    List<byte[][]> ticks =
        IntStream.range(0, 80)
            .mapToObj(t -> new byte[][] {t < 56 ? silent : loud, t >= 8 && t < 24 ? loud : silent})
            .toList();
    assertThat(findSpeech(Session.open(AudioModels.silero(true, "state")), 2, ticks))
        .containsExactly("call 1: 0.13 to 0.51", "call 0: 1.09 to 1.6");
  }
}
