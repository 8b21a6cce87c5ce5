package ai.rondo.audio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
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
import org.junit.jupiter.params.provider.ValueSource;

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
    assertThat(all(WavReader.open(wav(7, 8, 1, 8000, true, new byte[] {0x7E, 0x45}))))
        .containsExactly(-8 / 32768f, -1564 / 32768f);
    assertThat(all(WavReader.open(wav(6, 8, 1, 8000, false, new byte[] {0x55, -86, 0x45}))))
        .containsExactly(-8 / 32768f, 32256 / 32768f, -264 / 32768f);
  }

  /** Reads bytes that come one at a time, as the slowest pipe would give them. */
  private static WavReader trickle(byte[] bytes) {
    return WavReader.open(
        new ByteArrayInputStream(bytes) {
          @Override
          public synchronized int read(byte[] to, int offset, int length) {
            return super.read(to, offset, Math.min(length, 1));
          }
        });
  }

  /** Joins words, of which those of hexadecimal digits are bytes, and any other is a tag. */
  private static byte[] bytes(String words) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (String word :
        words
            .replace("MONO16", "fmt_ 10000000 0100 0100 401f0000 803e0000 0200 1000")
            .replace("SAMPLES", "0040 0080 0000 0000 0000 0020")
            .split(" ", -1)) {
      all.writeBytes(
          word.matches("[0-9a-f]+")
              ? HexFormat.of().parseHex(word)
              : ascii(word.replace('_', ' ')));
    }
    return all.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "RIFF 24000000 WAVE MONO16 data 00000000 SAMPLES",
        "RIFF ffffffff WAVE MONO16 data ffffffff SAMPLES",
        "RIFF 27000000 WAVE MONO16 data 03000000 SAMPLES",
        "RIFF 3c000000 WAVE MONO16 data 0c000000 SAMPLES LIST 04000000 INFO",
        "RIFF 30000000 WAVE MONO16 data 0c000000 SAMPLES LIST 04000000 INFO",
        "RIFF 30000000 WAVE MONO16 data 0c000000 SAMPLES ID3 0300 0000 0000 00",
        "RIFF 3a000000 WAVE JUNK 01000000 0000 MONO16 data 0c000000 SAMPLES",
        "RIFF 39000000 WAVE JUNK 01000000 00 MONO16 data 0c000000 SAMPLES",
        "RF64 ffffffff WAVE ds64 10000000 5400000000000000 0c00000000000000 MONO16 data ffffffff"
            + " SAMPLES LIST 04000000 INFO",
        "RIFX 00000030 WAVE fmt_ 00000010 0001 0001 00001f40 00003e80 0002 0010 data 0000000c"
            + " 4000 8000 0000 0000 0000 2000",
        "RIFF 3c000000 WAVE fmt_ 10000000 0100 0100 401f0000 007d0000 0400 1800 data 18000000"
            + " 00004000 000080ff 00000000 00000000 00000000 00002000",
        "RIFF 3c000000 WAVE fmt_ 10000000 0100 0100 401f0000 007d0000 0400 1800 data 18000000"
            + " 00000040 00000080 00000000 00000000 00000000 00000020"
      })
  void filesAsRecordersLeaveThemGiveAllTheirSamplesAndNoMore(String words) {
    assertThat(all(trickle(bytes(words)))).containsExactly(0.5f, -1, 0, 0, 0, 0.25f);
    assertThat(all(WavReader.open(new ByteArrayInputStream(bytes(words)))))
        .containsExactly(0.5f, -1, 0, 0, 0, 0.25f);
  }

  @ParameterizedTest
  @CsvSource({
    "MThd 00000006 0000 0001 0060, is not a WAV file",
    "RIFF 00000000 WAVE data 00000000 SAMPLES, no format",
    "RIFF 00000000 WAVE MONO16 JUNK ffffff7f SAMPLES, ends after 56 bytes",
    "RIFF 00000000 WAVE MONO16 data 0c000000 SAMPLES RIFF 00000000 WAVE, a second WAV file",
    "RIFF 00000000 WAVE fmt_ 10000000 0300 0100 401f0000 803e0000 0200 1000, 16 bits in 2 bytes",
    "RIFF 00000000 WAVE fmt_ 10000000 0100 0100 401f0000 007d0000 0400 1800 data 04000000 12345678,"
        + " which byte is spare"
  })
  void whatCannotBeReadIsRefused(String words, String message) {
    assertThatThrownBy(() -> all(trickle(bytes(words)))).hasMessageContaining(message);
  }

  @Test
  void oneChannelIsReadAsItArrives() throws IOException {
    byte[] file = Files.readAllBytes(wav(1, 16, 2, 8000, false, bytes("SAMPLES")));
    WavReader reader = trickle(file);
    assertThatThrownBy(() -> reader.selectChannel(3)).hasMessageContaining("from 1 to 2");
    reader.selectChannel(2);
    float[] first = new float[9];
    assertThat(reader.readAvailable(first, 0, 9)).isOne();
    assertThat(first[0]).isEqualTo(-1);
    assertThat(all(reader)).containsExactly(0, 0.25f);
  }

  @ParameterizedTest
  @CsvSource({
    "44100, 16000, 1000, 1",
    "44100, 16000, 7500, 1",
    "44100, 16000, 8010, 0",
    "48000, 16000, 15000, 0",
    "8000, 44100, 3700, 1",
    "22051, 16000, 5000, 1",
    "22051, 16000, 8010, 0",
    "8001, 16000, 3700, 1"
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
