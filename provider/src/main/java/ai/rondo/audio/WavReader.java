package ai.rondo.audio;

import ai.rondo.error.FileAccessException;
import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.steps.FloatQueue;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads a WAV file as one channel of floats from −1 to 1, at any rate, in constant memory. The file
 * may hold integers of 8 to 32 bits, floats, A-law or µ-law; its channels are averaged unless one
 * is selected. One thread uses a reader at a time.
 *
 * @since 0.2.0
 */
public final class WavReader implements AutoCloseable {
  private final InputStream in;
  private final @Nullable Path file;
  private final String name;
  private final WavHeader header;
  private final WavSamples samples;
  private final Resampler resampler;
  private final int rate;
  private int channel = WavSamples.ALL;
  private boolean ended;

  private WavReader(InputStream in, @Nullable Path file, int wanted) throws IOException {
    this.in = in;
    this.file = file;
    name = file == null ? "the input" : file.toString();
    WavBytes bytes = new WavBytes(in);
    header = WavHeader.read(bytes, name);
    samples = new WavSamples(bytes, header, name);
    rate = wanted > 0 ? wanted : header.rate();
    resampler = new Resampler(SincFilter.between(header.rate(), rate), new FloatQueue());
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
    return start(file, Resampler.checkRate(rate));
  }

  /**
   * Reads a WAV file from a stream, such as a pipe, at its own rate. This waits for the header.
   * Closing the reader closes the stream.
   *
   * @since 0.3.0
   */
  public static WavReader open(InputStream in) {
    try {
      return new WavReader(in, null, 0);
    } catch (IOException e) {
      throw failure(null, e);
    }
  }

  private static WavReader start(Path file, int rate) {
    try {
      InputStream in = Files.newInputStream(file);
      try {
        return new WavReader(in, file, rate);
      } catch (IOException | RuntimeException e) {
        in.close();
        throw e;
      }
    } catch (IOException e) {
      throw failure(file, e);
    }
  }

  /**
   * Reads only one channel, such as one side of a call. Call it before the first read.
   *
   * @param number counted from 1, which is the left one of two
   * @since 0.3.0
   */
  public void selectChannel(int number) {
    if (resampler.received() > 0) {
      throw new IllegalStateException("a channel must be selected before the first read");
    }
    if (number < 1 || number > channels()) {
      throw new InvalidDataException(
          "%s has no channel %d, expected one from 1 to %d".formatted(name, number, channels()));
    }
    channel = number - 1;
  }

  /** Returns the rate of the samples that {@link #read} gives, in Hz. */
  public int rate() {
    return rate;
  }

  /** Returns the rate of the file itself, in Hz. */
  public int fileRate() {
    return header.rate();
  }

  /** Returns the number of the file's channels. */
  public int channels() {
    return header.channels();
  }

  /** Returns the length that the file's header gives, in seconds, or NaN if it gives none. */
  public double seconds() {
    long frames = header.dataBytes() / header.frameBytes();
    return header.isSizeKnown() ? (double) frames / fileRate() : Double.NaN;
  }

  /**
   * Returns how much of the file has been decoded. At its end, that is less than {@link #seconds}
   * if it was cut off, and more if its recorder left a stale size in the header.
   */
  public double secondsRead() {
    return (double) resampler.received() / fileRate();
  }

  /**
   * Stores the next samples in a part of an array.
   *
   * @return how many there were, which is less than {@code length} only at the end of the file
   */
  public int read(float[] destination, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, destination.length);
    int done = 0;
    for (int count = 1; done < length && count > 0; done += count) {
      count = readAvailable(destination, offset + done, length - done);
    }
    return done;
  }

  /**
   * As {@link #read}, but waits only for the first sample, which suits live audio from a pipe.
   *
   * @return how many samples there were, which is 0 only at the end of the file or if none fit
   * @since 0.3.0
   */
  public int readAvailable(float[] destination, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, destination.length);
    while (length > 0 && !resampler.fill(1) && !ended) {
      decode();
    }
    int count = Math.min(length, resampler.output.size());
    resampler.output.take(destination, offset, count);
    return count;
  }

  private void decode() {
    try {
      int count = samples.read(channel, resampler.input);
      if (header.encoding().isFloatingPoint()) {
        resampler.checkNewest(count, name);
      }
      if (count == 0) {
        ended = true;
        resampler.finish();
      }
    } catch (IOException e) {
      throw failure(file, e);
    }
  }

  @Override
  public void close() {
    try {
      in.close();
    } catch (IOException e) {
      throw failure(file, e);
    }
  }

  private static FileAccessException failure(@Nullable Path file, IOException cause) {
    return file == null
        ? new FileAccessException("cannot read the input: " + cause.getMessage(), cause)
        : FileBytes.failure("read", file, cause);
  }
}
