package ai.rondo.audio;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.steps.FloatQueue;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.regex.Pattern;

/**
 * Decodes the samples of a WAV file, as one channel.
 *
 * <p>A recorder that writes to a pipe, or is stopped short, leaves a wrong size in the header. So
 * the samples end at that size only if the file ends there too, or goes on with metadata.
 */
final class WavSamples {
  /** In place of a channel, for the mean of all. */
  static final int ALL = -1;

  private static final int MOST_FRAMES = 8192;
  private static final Pattern CHUNK_TAG = Pattern.compile("\\w[\\w -]{3}");

  /** How the tags start that players append without making a chunk of them. */
  private static final Pattern APPENDED_TAG = Pattern.compile("(?s)ID3[\2-\4]|TAG.|APET");

  /** A chunk that the file's own size leaves out is believed up to this size. */
  private static final long MOST_STRAY_BYTES = 1 << 24;

  private final WavBytes in;
  private final WavHeader header;
  private final String name;
  private final float[] other;
  private Encoding encoding;

  /** Where the samples end in the file, as far as is known. */
  private long end;

  private boolean hasSound;

  WavSamples(WavBytes in, WavHeader header, String name) {
    this.in = in;
    this.header = header;
    this.name = name;
    encoding = header.encoding();
    end = in.position() + Math.min(header.dataBytes(), Long.MAX_VALUE / 2);
    other = new float[header.channels() > 1 ? MOST_FRAMES : 0];
  }

  /**
   * Adds the samples that have arrived to a queue, and waits only if there are none.
   *
   * @param channel counted from 0, or {@link #ALL}
   * @return their number, which is 0 at the end
   */
  int read(int channel, FloatQueue queue) throws IOException {
    int stride = header.frameBytes();
    if (end - in.position() < stride) {
      if (!goesOn((int) (end - in.position()))) {
        return 0;
      }
      end = Long.MAX_VALUE;
    }
    if (!in.has(stride)) {
      return 0;
    }
    int arrived = (int) Math.min(in.buffer.remaining(), end - in.position());
    int count = Math.min(arrived / stride, MOST_FRAMES);
    byte[] bytes = in.buffer.array();
    int from = in.buffer.position();
    if (in.buffer.order() == ByteOrder.BIG_ENDIAN) {
      reverseEach(bytes, from, from + count * stride);
    }
    if (encoding.bytes() < header.width()) {
      findSpareByte(bytes, from, from + count * stride);
    }
    int at = queue.extend(count);
    float[] samples = queue.array();
    encoding.decode(
        bytes, from + Math.max(channel, 0) * header.width(), stride, samples, at, count);
    if (channel == ALL && header.channels() > 1) {
      for (int next = 1; next < header.channels(); next++) {
        encoding.decode(bytes, from + next * header.width(), stride, other, 0, count);
        for (int i = 0; i < count; i++) {
          samples[at + i] += other[i];
        }
      }
      for (int i = 0; i < count; i++) {
        samples[at + i] /= header.channels();
      }
    }
    in.skip((long) count * stride);
    return count;
  }

  /** Returns whether samples follow the claimed end, which lies so many bytes ahead. */
  private boolean goesOn(int ahead) throws IOException {
    int padded = ahead + (int) (header.dataBytes() % 2);
    if (!in.has(padded + WavHeader.CHUNK_START)) {
      return header.dataBytes() == 0;
    }
    return !isMetadata(padded) && !isMetadata(ahead);
  }

  private boolean isMetadata(int ahead) {
    String tag = in.tag(ahead);
    if (tag.equals("RIFF")) {
      throw new InvalidDataException(
          name + " goes on with a second WAV file; join the two with \"sox A.wav B.wav OUT.wav\"");
    }
    long size = in.unsigned32(ahead + 4);
    long room = header.fileBytes() - (in.position() + ahead + WavHeader.CHUNK_START);
    return APPENDED_TAG.matcher(tag).matches()
        || (CHUNK_TAG.matcher(tag).matches() && size <= Math.max(room, MOST_STRAY_BYTES));
  }

  /**
   * A plain header does not say which of four bytes is spare beside 24 bits. ALSA's recorders fill
   * the highest with the sign or with zeros, and other programs fill the lowest with zeros.
   */
  private void findSpareByte(byte[] bytes, int from, int to) {
    boolean usesHighest = false;
    boolean usesLowest = false;
    boolean sounds = false;
    for (int at = from; at < to; at += 4) {
      usesHighest |= bytes[at + 3] != 0 && bytes[at + 3] != bytes[at + 2] >> 7;
      usesLowest |= bytes[at] != 0;
      sounds |= (bytes[at] | bytes[at + 1] | bytes[at + 2]) != 0;
    }
    if (usesHighest && (usesLowest || hasSound)) {
      throw new InvalidDataException(
          name
              + " claims 24 bits in 4 bytes, and does not show which byte is spare; save it with 24"
              + " bits in 3 bytes, or with 32");
    }
    encoding = usesHighest ? Encoding.PCM_32 : encoding;
    hasSound |= sounds;
  }

  private void reverseEach(byte[] bytes, int from, int to) {
    for (int sample = from; sample < to; sample += header.width()) {
      for (int low = sample, high = sample + header.width() - 1; low < high; low++, high--) {
        byte first = bytes[low];
        bytes[low] = bytes[high];
        bytes[high] = first;
      }
    }
  }
}
