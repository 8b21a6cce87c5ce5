package ai.rondo.io;

import ai.rondo.error.FileAccessException;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.Model;
import ai.rondo.internal.file.AtomicFile;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.file.Lookalikes;
import ai.rondo.internal.onnx.ModelReader;
import ai.rondo.internal.onnx.ModelWriter;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes ONNX models. A model that is read and written again keeps what Rondo does not
 * use, such as documentation strings. Sparse initializers and constants become dense.
 *
 * <p>Reading throws {@link InvalidModelException} for damaged data, {@link FileAccessException} if
 * a file cannot be read, and {@link LimitExceededException} if the encoded model, or its tensors in
 * memory, would take more than {@code maxBytes}. That limit defaults to half of the largest heap.
 * It does not check that the model can run.
 */
public final class ModelFiles {
  private static final String UNNAMED = "the model";

  private ModelFiles() {}

  /**
   * Reads a file. Its external data, if any, must be in the same folder or below it. If the file is
   * a link, as in a Hugging Face cache, the data may be a link into the folder that it leads to.
   */
  public static Model read(Path path) {
    return read(path, FileBytes.defaultLimit());
  }

  /** Reads a file as {@link #read(Path)} does, within a limit. */
  public static Model read(Path path, long maxBytes) {
    return decode(FileBytes.read(path, maxBytes), path.toString(), path, maxBytes);
  }

  /** Decodes a model that has no external data. The array is not kept. */
  public static Model read(byte[] bytes) {
    return read(bytes, FileBytes.defaultLimit());
  }

  /** Decodes, within a limit, a model that has no external data. The array is not kept. */
  public static Model read(byte[] bytes, long maxBytes) {
    Objects.requireNonNull(bytes, "bytes is null");
    FileBytes.checkSize(UNNAMED, bytes.length, maxBytes);
    return decode(bytes, UNNAMED, null, maxBytes);
  }

  /** Reads a model that has no external data. The stream is read to its end and left open. */
  public static Model read(InputStream in) {
    return read(in, FileBytes.defaultLimit());
  }

  /**
   * Reads, within a limit, a model that has no external data. The stream is read to its end and
   * left open.
   */
  public static Model read(InputStream in, long maxBytes) {
    return read(FileBytes.read(in, UNNAMED, maxBytes), maxBytes);
  }

  /**
   * Writes a model and all of its tensors as one file of at most 2 GiB, which appears whole or not
   * at all.
   */
  public static void write(Model model, Path path) {
    AtomicFile.write(path, toBytes(model));
  }

  /** Returns the bytes that {@link #write} would write. */
  public static byte[] toBytes(Model model) {
    Objects.requireNonNull(model, "model is null");
    return ModelWriter.write(model);
  }

  private static Model decode(byte[] bytes, String name, @Nullable Path file, long maxBytes) {
    try {
      return ModelReader.read(bytes, file, maxBytes);
    } catch (InvalidDataException e) {
      throw new InvalidModelException(
          name
              + " "
              + Lookalikes.describe(bytes).orElse("cannot be read as ONNX: " + e.getMessage()),
          e);
    } catch (OutOfMemoryError e) {
      throw FileBytes.outOfMemory(name, e);
    }
  }
}
