package ai.rondo.audio;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.internal.file.AtomicFile;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Iterator;

/**
 * Writes one channel of 16-bit samples as a WAV file.
 *
 * @since 0.2.0
 */
public final class WavWriter {
  private static final int HEADER_BYTES = 44;
  private static final long MOST_SAMPLES = (0xFFFFFFFFL - HEADER_BYTES) / Short.BYTES;
  private static final float FULL_SCALE = 32768;

  private final int rate;
  private long count;
  private long clipped;

  private WavWriter(int rate) {
    this.rate = rate;
  }

  /**
   * Writes pieces of audio as they come, in constant memory. If anything fails, the iterator
   * included, a file of that name stays as it was.
   *
   * @param rate in Hz
   * @param pieces finite samples from −1 to 1
   * @return the number of samples that lay beyond that range, and were clipped
   */
  public static long write(Path file, int rate, Iterator<float[]> pieces) {
    WavWriter writer = new WavWriter(Resampler.checkRate(rate));
    AtomicFile.stream(file, channel -> writer.writeTo(channel, pieces));
    return writer.clipped;
  }

  /** The header is written again at the end, when the length is known. */
  private void writeTo(FileChannel channel, Iterator<float[]> pieces) throws IOException {
    OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16);
    out.write(header());
    while (pieces.hasNext()) {
      float[] piece = pieces.next();
      ByteBuffer levels =
          ByteBuffer.allocate(Math.multiplyExact(piece.length, Short.BYTES))
              .order(ByteOrder.LITTLE_ENDIAN);
      for (float sample : piece) {
        levels.putShort((short) level(sample));
      }
      out.write(levels.array());
    }
    out.flush();
    channel.position(0);
    out.write(header());
    out.flush();
  }

  private int level(float sample) {
    if (!Float.isFinite(sample)) {
      throw new InvalidDataException(
          "sample " + count + " of the audio is " + sample + ", expected a finite number");
    }
    if (++count > MOST_SAMPLES) {
      throw new LimitExceededException("the audio is longer than the 4 GB that a WAV file holds");
    }
    clipped += Math.abs(sample) > 1 ? 1 : 0;
    return Math.max(Short.MIN_VALUE, Math.min(Short.MAX_VALUE, Math.round(sample * FULL_SCALE)));
  }

  private byte[] header() {
    int dataBytes = (int) (count * Short.BYTES);
    return ByteBuffer.allocate(HEADER_BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put("RIFF".getBytes(StandardCharsets.US_ASCII))
        .putInt(HEADER_BYTES - 8 + dataBytes)
        .put("WAVEfmt ".getBytes(StandardCharsets.US_ASCII))
        .putInt(16) // The format takes this many bytes.
        .putShort((short) 1) // The samples are integers.
        .putShort((short) 1) // There is one channel.
        .putInt(rate)
        .putInt(rate * Short.BYTES)
        .putShort((short) Short.BYTES)
        .putShort((short) Short.SIZE)
        .put("data".getBytes(StandardCharsets.US_ASCII))
        .putInt(dataBytes)
        .array();
  }
}
