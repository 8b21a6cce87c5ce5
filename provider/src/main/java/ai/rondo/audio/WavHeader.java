package ai.rondo.audio;

import ai.rondo.error.InvalidDataException;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.List;

/**
 * What the chunks before a WAV file's samples say. The file may be RIFF, its big-endian form RIFX,
 * or RF64 and BW64, whose sizes have 64 bits.
 *
 * @param encoding how the bytes hold a sample
 * @param width the bytes that a sample takes, which are 4 for some files of 24 bits
 * @param channels the samples at each point in time
 * @param rate in Hz
 * @param dataBytes the size that the samples claim
 * @param isSizeKnown false if that size is a mere placeholder
 * @param fileBytes the size that the whole file claims
 */
record WavHeader(
    Encoding encoding,
    int width,
    int channels,
    int rate,
    long dataBytes,
    boolean isSizeKnown,
    long fileBytes) {
  /** A chunk starts with a tag and a size. */
  static final int CHUNK_START = 8;

  private static final List<String> KINDS = List.of("RIFF", "RIFX", "RF64", "BW64");
  private static final int INTEGERS = 1;
  private static final int FLOATS = 3;
  private static final int A_LAW = 6;
  private static final int MU_LAW = 7;
  private static final int EXTENSIBLE = 0xFFFE;
  private static final int PLAIN_FORMAT_BYTES = 16;
  private static final int EXTENSIBLE_FORMAT_BYTES = 40;
  private static final int MOST_FRAME_BYTES = 1 << 15;

  /** Programs that write to a pipe claim about 2 or 4 GB, since they cannot know the length. */
  private static final long UNKNOWN_BYTES = 0x7FFF0000L;

  private static final String CONVERT =
      "; convert it first, for example with \"ffmpeg -i IN OUT.wav\"";

  /** Reads up to the first sample, and leaves the bytes in the file's order. */
  static WavHeader read(WavBytes in, String name) throws IOException {
    if (!in.has(12) || !KINDS.contains(in.tag(0)) || !in.tag(8).equals("WAVE")) {
      throw new InvalidDataException(
          name + (in.has(1) ? " is not a WAV file" + CONVERT : " is empty, expected a WAV file"));
    }
    in.buffer.order(in.tag(0).equals("RIFX") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    long fileBytes = CHUNK_START + in.unsigned32(4);
    long longDataBytes = -1;
    WavHeader format = null;
    in.skip(12);
    while (in.has(CHUNK_START)) {
      String tag = in.tag(0);
      long size = in.unsigned32(4);
      in.skip(CHUNK_START);
      if (tag.equals("data")) {
        if (format == null) {
          throw new InvalidDataException(name + " has no format before its samples" + CONVERT);
        }
        boolean isLong = longDataBytes >= 0 && size == 0xFFFFFFFFL;
        size = isLong ? longDataBytes : size;
        boolean known = size > 0 && (isLong || size < UNKNOWN_BYTES);
        return new WavHeader(
            format.encoding, format.width, format.channels, format.rate, size, known, fileBytes);
      } else if (tag.equals("ds64") && size >= 16 && in.has(16)) {
        fileBytes = CHUNK_START + in.signed64(0);
        longDataBytes = in.signed64(8);
      } else if (tag.equals("fmt ") && in.has((int) Math.min(size, EXTENSIBLE_FORMAT_BYTES))) {
        format = format(in, size, name);
      }
      in.skip(size);
      // A byte should pad a chunk of an odd size, but some programs leave it out.
      if (size % 2 == 1 && !(in.has(4) && in.tag(0).matches("fmt |data|LIST"))) {
        in.skip(1);
      }
    }
    throw new InvalidDataException(
        name
            + " is not a WAV file with samples: it ends after "
            + in.position()
            + " bytes of its header");
  }

  private static WavHeader format(WavBytes in, long size, String name) {
    boolean extensible = size >= PLAIN_FORMAT_BYTES && in.unsigned16(0) == EXTENSIBLE;
    if (size < (extensible ? EXTENSIBLE_FORMAT_BYTES : PLAIN_FORMAT_BYTES)) {
      throw new InvalidDataException(name + " is damaged: its format has only " + size + " bytes");
    }
    int code = in.unsigned16(extensible ? 24 : 0);
    int channels = in.unsigned16(2);
    long rate = in.unsigned32(4);
    int bits = in.unsigned16(14);
    if (code != INTEGERS && code != FLOATS && code != A_LAW && code != MU_LAW) {
      throw new InvalidDataException(
          "%s has format 0x%04X, expected uncompressed samples, A-law or µ-law%s"
              .formatted(name, code, CONVERT));
    }
    if (channels < 1 || rate < 1 || rate > Integer.MAX_VALUE) {
      throw new InvalidDataException(
          "%s is damaged: it has a rate of %d Hz and %d channels".formatted(name, rate, channels));
    }
    // Some programs give the bytes of one sample, or none, where those of all channels belong.
    int needed = (bits + 7) / 8;
    int width = Math.max(in.unsigned16(12) / channels, needed);
    // Under an extensible header, a narrow sample always lies in the highest bytes.
    int filled = extensible && code == INTEGERS ? width : needed;
    Encoding encoding =
        switch (code) {
          case MU_LAW -> Encoding.MU_LAW;
          case A_LAW -> Encoding.A_LAW;
          case FLOATS -> filled == 8 ? Encoding.FLOAT_64 : Encoding.FLOAT_32;
          default ->
              List.of(Encoding.PCM_8, Encoding.PCM_16, Encoding.PCM_24, Encoding.PCM_32)
                  .get(Math.max(0, Math.min(filled, 4) - 1));
        };
    boolean fits = width == filled || (encoding == Encoding.PCM_24 && width == 4);
    if (!fits || filled != encoding.bytes() || width * channels > MOST_FRAME_BYTES) {
      throw new InvalidDataException(
          "%s has %d channels of %d bits in %d bytes each, expected integers of 8 to 32 bits, floats of 32 or 64, or codes of 8%s"
              .formatted(name, channels, bits, width, CONVERT));
    }
    return new WavHeader(encoding, width, channels, (int) rate, 0, false, 0);
  }

  /** Returns the bytes that hold one sample of each channel. */
  int frameBytes() {
    return width * channels;
  }
}
