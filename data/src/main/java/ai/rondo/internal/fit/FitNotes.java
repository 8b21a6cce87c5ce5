package ai.rondo.internal.fit;

import ai.rondo.data.Fit.Epoch;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.trainer.Checkpoints;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * What a fit adds to its trainer's checkpoint. Released checkpoints hold these notes, so their
 * names and layouts must not change.
 *
 * @param history the note {@code losses}: double [epochs, 2], for training and validation
 * @param best the note {@code best}: int64, the length of a model's file and then its bytes
 * @param course the note {@code course}: int64 [3], hashes of the held-out samples and of the
 *     schedule's name, and the epochs of warm-up. A run without it held out the last samples, at a
 *     constant rate.
 */
public record FitNotes(List<Epoch> history, Optional<Model> best, Optional<Tensor> course) {
  /**
   * Returns the notes.
   *
   * @param sizes the note {@code split}: the training samples, validation samples and batch size
   */
  public Map<String, Tensor> write(long[] sizes) {
    double[] losses =
        history.stream()
            .flatMapToDouble(epoch -> DoubleStream.of(epoch.training(), epoch.validation()))
            .toArray();
    Map<String, Tensor> notes = new HashMap<>();
    notes.put("split", Tensor.of(sizes, sizes.length));
    notes.put("losses", Tensor.wrap(losses, history.size(), 2));
    course.ifPresent(given -> notes.put("course", given));
    best.ifPresent(model -> notes.put("best", pack(ModelFiles.toBytes(model))));
    return notes;
  }

  /** Reads the notes of a checkpoint, which must have been written for these sizes. */
  public static FitNotes read(Path file, Map<String, Tensor> notes, long[] sizes) {
    Tensor split = notes.get("split");
    Tensor losses = notes.get("losses");
    if (split == null || losses == null) {
      throw new InvalidDataException(file + " was not written by a Fit, so its epoch is unknown");
    }
    if (!Arrays.equals(split.toLongArray(), sizes)) {
      throw new InvalidDataException(
          file
              + ": the training samples, validation samples and batch size were "
              + Arrays.toString(split.toLongArray())
              + ", expected this run's "
              + Arrays.toString(sizes));
    }
    double[] values = losses.toDoubleArray();
    return new FitNotes(
        IntStream.range(0, values.length / 2)
            .mapToObj(i -> new Epoch(i + 1, values[2 * i], values[2 * i + 1]))
            .toList(),
        bestModel(notes),
        Optional.ofNullable(notes.get("course")));
  }

  /** Refuses a run that cannot go on from these notes, given its own course and options. */
  public void checkResumable(Path file, Tensor own, int epochs, boolean keepsBest) {
    if (!course.orElse(own).equals(own)) {
      throw new InvalidDataException(
          file
              + " is from a run that held out other samples, or had another schedule; repeat its"
              + " data, seed, FitOptions.withValidationAtEnd, FitOptions.withSchedule and"
              + " FitOptions.withWarmUp");
    }
    if (history.size() > epochs) {
      throw new InvalidDataException(
          "FitOptions.withEpochs is %d, expected at least the checkpoint's %d"
              .formatted(epochs, history.size()));
    }
    if (keepsBest && best.isEmpty()) {
      throw new InvalidDataException(
          file
              + " is from a run that kept the last epoch, so it lacks the weights of the best"
              + " epoch; leave out FitOptions.withBestEpoch");
    }
  }

  /** Returns a checkpoint's notes, or none if the file is not one. */
  public static Map<String, Tensor> peek(Path file) {
    try {
      return new Checkpoints(FileBytes.read(file)).notes();
    } catch (InvalidDataException reportedByResume) {
      return Map.of();
    }
  }

  /** Returns the best model that a checkpoint's notes hold. */
  public static Optional<Model> bestModel(Map<String, Tensor> notes) {
    return Optional.ofNullable(notes.get("best")).map(words -> ModelFiles.read(unpack(words)));
  }

  private static Tensor pack(byte[] bytes) {
    long[] words = new long[2 + bytes.length / Long.BYTES];
    ByteBuffer buffer = ByteBuffer.allocate(words.length * Long.BYTES);
    buffer.putLong(bytes.length).put(bytes).rewind().asLongBuffer().get(words);
    return Tensor.wrap(words, words.length);
  }

  private static byte[] unpack(Tensor words) {
    ByteBuffer buffer = ByteBuffer.allocate(words.size() * Long.BYTES);
    buffer.asLongBuffer().put(words.toLongArray());
    byte[] bytes = new byte[Math.toIntExact(buffer.getLong())];
    buffer.get(bytes);
    return bytes;
  }
}
