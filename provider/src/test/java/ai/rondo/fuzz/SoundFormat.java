package ai.rondo.fuzz;

import static ai.rondo.fuzz.Verdict.attempt;

import ai.rondo.audio.WavReader;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** The files of audio that Rondo reads. */
enum SoundFormat implements Format.Source {
  WAV;

  private static final String SAMPLES = "0000003f000080bf0000003e00000000";

  @Override
  public Format in(Path folder) {
    List<byte[]> samples =
        Stream.of(
                // Two channels of 16 bits, with a chunk of an odd size before them and one behind.
                "524946464a00000057415645666d74201000000001000200401f0000007d000004001000"
                    + "4a554e4b010000000000"
                    + ("6461746110000000" + SAMPLES + "4c49535404000000494e464f"),
                // Floats under an extensible header, and no sizes.
                "52494646ffffffff57415645666d742028000000feff0100401f0000007d000004002000"
                    + "16002000040000000300000000001000800000aa00389b71"
                    + ("6461746100000000" + SAMPLES),
                // RF64 with µ-law.
                "52463634ffffffff57415645647336341c000000"
                    + "58000000000000001000000000000000100000000000000000000000"
                    + "666d74201000000007000100401f0000401f000001000800"
                    + ("64617461ffffffff" + SAMPLES),
                // RIFX with 24 bits in 4 bytes.
                "524946580000002c57415645666d7420000000100001000100001f4000007d0000040018"
                    + "646174610000000800123456ffedcba9")
            .map(HexFormat.of()::parseHex)
            .toList();
    return new Format(samples, bytes -> attempt(() -> read(bytes)).isPresent());
  }

  /** Reads to the end, and checks that the samples are finite and no more than the file holds. */
  private static int read(byte[] bytes) {
    try (WavReader reader = WavReader.open(new ByteArrayInputStream(bytes))) {
      float[] samples = new float[bytes.length];
      int count = reader.read(samples, 0, samples.length);
      for (float sample : samples) {
        if (!Float.isFinite(sample) || count == samples.length) {
          throw new AssertionError(count + " samples, among which is " + sample);
        }
      }
      return count;
    }
  }
}
