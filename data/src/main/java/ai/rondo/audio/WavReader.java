package ai.rondo.audio;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.file.FileBytes;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import javax.sound.sampled.AudioFormat;
import javax.sound.sampled.AudioFormat.Encoding;
import javax.sound.sampled.AudioInputStream;
import javax.sound.sampled.AudioSystem;
import javax.sound.sampled.UnsupportedAudioFileException;

/**
 * Reads a WAV file as one channel of floats from −1 to 1, at any rate, in constant memory. The file
 * may hold integers of 8 to 32 bits, floats, A-law or µ-law; its channels are averaged. One thread
 * uses a reader at a time.
 *
 * @since 0.2.0
 */
public final class WavReader implements AutoCloseable {
  /** Beyond this ratio of rates, the file's header is more likely damaged than meant. */
  private static final int WIDEST_RATIO = 1000;

  /** Programs that write to a pipe claim about 2 or 4 GB, since they cannot know the length. */
  private static final long UNKNOWN_BYTES = 0x7FFF0000L;

  private final Path file;
  private final AudioInputStream audio;
  private final PcmDecoder decoder;
  private final Samples samples;
  private final int rate;

  private WavReader(Path file, AudioInputStream audio, int wanted) {
    this.file = file;
    this.audio = audio;
    int own = fileRate();
    rate = wanted > 0 ? wanted : own;
    if (own < 1 || Math.max(own, rate) > (long) WIDEST_RATIO * Math.min(own, rate)) {
      throw new InvalidDataException(
          file + " has a rate of " + own + " Hz, which cannot be brought to " + rate + " Hz");
    }
    decoder = new PcmDecoder(file, audio);
    samples = rate == own ? decoder : new Resampler(decoder, own, rate);
  }

  /**
   * Opens a file at its own rate.
   *
   * @throws InvalidDataException if it is no WAV file, or a compressed one
   */
  public static WavReader open(Path file) {
    return start(file, 0);
  }

  /** Opens a file, and resamples it to a rate in Hz unless it has that already. */
  public static WavReader open(Path file, int rate) {
    if (rate < 1) {
      throw new InvalidDataException("the rate is " + rate + " Hz, expected at least 1");
    }
    return start(file, rate);
  }

  /** Returns the rate of the samples that {@link #read} gives, in Hz. */
  public int rate() {
    return rate;
  }

  /** Returns the rate of the file itself, in Hz. */
  public int fileRate() {
    return Math.round(audio.getFormat().getSampleRate());
  }

  /** Returns the number of the file's channels. */
  public int channels() {
    return audio.getFormat().getChannels();
  }

  /** Returns the length that the file's header gives, in seconds, or NaN if it gives none. */
  public double seconds() {
    long frames = audio.getFrameLength();
    boolean known = frames >= 0 && frames * audio.getFormat().getFrameSize() < UNKNOWN_BYTES;
    return known ? (double) frames / fileRate() : Double.NaN;
  }

  /** Returns how much of the file has been decoded. At its end, that is less if it was cut off. */
  public double secondsRead() {
    return (double) decoder.count() / fileRate();
  }

  /**
   * Stores the next samples in a part of an array.
   *
   * @return how many there were, which is less than {@code length} only at the end of the file
   */
  public int read(float[] destination, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, destination.length);
    return samples.read(destination, offset, length);
  }

  @Override
  public void close() {
    try {
      audio.close();
    } catch (IOException e) {
      throw FileBytes.failure("read", file, e);
    }
  }

  private static WavReader start(Path file, int rate) {
    try {
      InputStream in = new BufferedInputStream(Files.newInputStream(file));
      try {
        return new WavReader(file, linear(AudioSystem.getAudioInputStream(in)), rate);
      } catch (IOException | UnsupportedAudioFileException | RuntimeException e) {
        in.close();
        throw e;
      }
    } catch (UnsupportedAudioFileException | EOFException e) {
      throw new InvalidDataException(
          file
              + " is not a WAV file of uncompressed samples; convert it first, for example with"
              + " \"ffmpeg -i IN OUT.wav\"",
          e);
    } catch (IOException e) {
      throw FileBytes.failure("read", file, e);
    }
  }

  /** Expands the two codes of telephony to 16 bits. */
  private static AudioInputStream linear(AudioInputStream audio) {
    AudioFormat format = audio.getFormat();
    boolean coded =
        format.getEncoding().equals(Encoding.ALAW) || format.getEncoding().equals(Encoding.ULAW);
    return coded && AudioSystem.isConversionSupported(Encoding.PCM_SIGNED, format)
        ? AudioSystem.getAudioInputStream(Encoding.PCM_SIGNED, audio)
        : audio;
  }
}
