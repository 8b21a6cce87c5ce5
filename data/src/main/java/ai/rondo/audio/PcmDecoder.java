package ai.rondo.audio;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.file.FileBytes;
import java.io.IOException;
import java.nio.file.Path;
import javax.sound.sampled.AudioFormat;
import javax.sound.sampled.AudioFormat.Encoding;
import javax.sound.sampled.AudioInputStream;

/**
 * Turns PCM frames into the mean of their channels. An integer of n bits is divided by 2ⁿ⁻¹, as it
 * is where models are trained; the JDK's own conversion scales positive values a little more.
 */
final class PcmDecoder implements Samples {
  private static final int BUFFER_BYTES = 1 << 16;

  private final Path file;
  private final AudioInputStream audio;
  private final AudioFormat format;
  private final int width;
  private final boolean floating;
  private final boolean unsigned;
  private final byte[] bytes;
  private long count;

  PcmDecoder(Path file, AudioInputStream audio) {
    this.file = file;
    this.audio = audio;
    format = audio.getFormat();
    width = format.getFrameSize() / format.getChannels();
    floating = format.getEncoding().equals(Encoding.PCM_FLOAT);
    unsigned = format.getEncoding().equals(Encoding.PCM_UNSIGNED);
    boolean integers = unsigned || format.getEncoding().equals(Encoding.PCM_SIGNED);
    if (!(floating ? width == 4 || width == 8 : integers && width >= 1 && width <= 4)) {
      throw new InvalidDataException(
          file + " holds " + format + ", expected integers of 8 to 32 bits, or floats");
    }
    bytes = new byte[Math.max(BUFFER_BYTES, format.getFrameSize())];
  }

  /** Returns the number of samples read so far. */
  long count() {
    return count;
  }

  @Override
  public int read(float[] samples, int offset, int length) {
    int frameSize = format.getFrameSize();
    int done = 0;
    while (done < length) {
      int frames = readFrames(Math.min(length - done, bytes.length / frameSize));
      if (frames == 0) {
        break;
      }
      for (int frame = 0; frame < frames; frame++) {
        double sum = 0;
        for (int at = frame * frameSize; at < (frame + 1) * frameSize; at += width) {
          sum += sample(at);
        }
        float mean = (float) (sum / format.getChannels());
        if (!Float.isFinite(mean)) {
          throw new InvalidDataException(
              file + ": sample " + count + " is " + mean + ", expected a finite number");
        }
        samples[offset + done++] = mean;
        count++;
      }
    }
    return done;
  }

  private int readFrames(int frames) {
    try {
      return audio.readNBytes(bytes, 0, frames * format.getFrameSize()) / format.getFrameSize();
    } catch (IOException e) {
      throw FileBytes.failure("read", file, e);
    }
  }

  private double sample(int at) {
    // The sample's highest bit becomes the highest of the long.
    long bits = 0;
    for (int i = 0; i < width; i++) {
      bits = bits >>> 8 | (long) bytes[at + (format.isBigEndian() ? width - 1 - i : i)] << 56;
    }
    if (floating) {
      return width == 8 ? Double.longBitsToDouble(bits) : Float.intBitsToFloat((int) (bits >> 32));
    }
    return (unsigned ? bits ^ Long.MIN_VALUE : bits) * 0x1p-63;
  }
}
