package ai.rondo.audio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WavTest {
  @TempDir Path folder;

  /** Writes a file whose format has this code: 1 for integers, 3 for floats, 7 for µ-law. */
  private Path wav(int code, int bits, int channels, int rate, boolean extensible, byte[] data)
      throws IOException {
    int format = extensible ? 40 : 16;
    int frame = channels * bits / 8;
    ByteBuffer file = ByteBuffer.allocate(28 + format + data.length).order(ByteOrder.LITTLE_ENDIAN);
    file.put(ascii("RIFF")).putInt(file.capacity() - 8).put(ascii("WAVEfmt ")).putInt(format);
    file.putShort((short) (extensible ? 0xFFFE : code)).putShort((short) channels).putInt(rate);
    file.putInt(rate * frame).putShort((short) frame).putShort((short) bits);
    if (extensible) {
      file.putShort((short) 22).putShort((short) bits).putInt(0).putInt(code);
      file.put(HexFormat.of().parseHex("00001000800000aa00389b71"));
    }
    file.put(ascii("data")).putInt(data.length).put(data);
    return Files.write(folder.resolve("a.wav"), file.array());
  }

  private static byte[] ascii(String text) {
    return text.getBytes(StandardCharsets.US_ASCII);
  }

  /** Reads in pieces of an odd size, up to the end. */
  private static float[] all(WavReader reader) {
    try (reader) {
      float[] samples = new float[50_000];
      int count = 0;
      for (int got = 777; got == 777; count += got) {
        got = reader.read(samples, count, 777);
      }
      return Arrays.copyOf(samples, count);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1, 8, false, c000",
    "1, 16, false, 00400080",
    "1, 24, false, 000040000080",
    "1, 24, true, 000040000080",
    "1, 32, true, 0000004000000080",
    "3, 32, false, 0000003f000080bf",
    "3, 32, true, 0000003f000080bf",
    "3, 64, false, 000000000000e03f000000000000f0bf"
  })
  void everyFormatGivesTheSameSamples(int code, int bits, boolean extensible, String hex)
      throws IOException {
    byte[] data = HexFormat.of().parseHex(hex);
    assertThat(all(WavReader.open(wav(code, bits, 1, 8000, extensible, data))))
        .containsExactly(0.5f, -1);
    assertThat(all(WavReader.open(wav(code, bits, 2, 8000, extensible, data))))
        .containsExactly(-0.25f);
  }

  @Test
  void telephoneCodesAreExpanded() throws IOException {
    assertThat(all(WavReader.open(wav(7, 8, 1, 8000, false, new byte[] {-1, -128}))))
        .containsExactly(0, 32124 / 32768f);
  }

  @ParameterizedTest
  @CsvSource({
    "44100, 16000, 1000, 1",
    "44100, 16000, 7500, 1",
    "44100, 16000, 8010, 0",
    "48000, 16000, 15000, 0",
    "8000, 44100, 3700, 1",
    "22051, 16000, 5000, 1"
  })
  void resamplingKeepsTheTonesThatFitAndRemovesTheRest(int from, int to, int tone, int gain)
      throws IOException {
    int count = 9000;
    ByteBuffer data = ByteBuffer.allocate(4 * count).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < count; i++) {
      data.putFloat((float) Math.sin(2 * Math.PI * tone * i / from));
    }
    int length = (int) Math.ceil((double) count * to / from);
    float[] found = new float[length + 1];
    try (WavReader reader = WavReader.open(wav(3, 32, 1, from, false, data.array()), to)) {
      assertThat(reader.read(found, 0, 100) + reader.read(found, 100, length - 99))
          .isEqualTo(length);
    }
    double worst = 0;
    for (int i = length / 10; i < length - length / 10; i++) {
      worst = Math.max(worst, Math.abs(found[i] - gain * Math.sin(2 * Math.PI * tone * i / to)));
    }
    assertThat(worst).isLessThan(1e-4);
  }

  @Test
  void whatIsWrittenReadsBackAndAFailureLeavesTheOldFile() {
    Path file = folder.resolve("out.wav");
    assertThat(
            WavWriter.write(
                file, 8000, List.of(new float[] {0.25f, -1}, new float[] {-3}).iterator()))
        .isOne();
    assertThatThrownBy(
            () -> WavWriter.write(file, 8000, List.of(new float[] {0, Float.NaN}).iterator()))
        .hasMessageContaining("sample 1 of the audio is NaN");
    assertThat(all(WavReader.open(file, 8000))).containsExactly(0.25f, -1, -1);
    assertThat(folder.toFile().list()).containsExactly("out.wav");
  }

  @Test
  void damageIsNamed() throws IOException {
    Path file = wav(1, 16, 1, 100, false, new byte[200]);
    byte[] whole = Files.readAllBytes(file);
    WavReader cut = WavReader.open(Files.write(file, Arrays.copyOf(whole, 44 + 51)));
    assertThat(all(cut)).hasSize(25);
    assertThat(cut.seconds() - cut.secondsRead()).isCloseTo(0.75, within(1e-9));

    Files.write(file, Arrays.copyOf(whole, 30));
    assertThatThrownBy(() -> WavReader.open(file)).hasMessageContaining("is not a WAV file");
    wav(0x55, 16, 1, 8000, false, new byte[4]);
    assertThatThrownBy(() -> WavReader.open(file)).hasMessageContaining("uncompressed");
    wav(1, 16, 1, 0, false, new byte[4]);
    assertThatThrownBy(() -> WavReader.open(file, 8000)).hasMessageContaining("a rate of 0 Hz");
    wav(3, 32, 1, 8000, false, HexFormat.of().parseHex("0000c07f"));
    assertThatThrownBy(() -> all(WavReader.open(file))).hasMessageContaining("sample 0 is NaN");
  }
}
