package ai.rondo.io;

import ai.rondo.error.FileAccessException;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.file.AtomicFile;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.file.Lookalikes;
import ai.rondo.internal.npy.NpyCodec;
import ai.rondo.internal.onnx.TensorCodec;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/**
 * Reads and writes values as NumPy's {@code .npy} and ONNX's {@code .pb} files.
 *
 * <p>An {@code .npy} file may have either byte order and either axis order. Its uint32 and uint64
 * become int64, and its text ({@code U} or {@code S}) becomes strings. It has no bfloat16, which is
 * written as float32. Reading throws {@link InvalidDataException} for damaged data, and {@link
 * FileAccessException} if the file cannot be read.
 */
public final class TensorFiles {
  private TensorFiles() {}

  /** Reads a tensor. The format is told from the content. */
  public static Tensor read(Path path) {
    return (Tensor) read(path, new ValueType.Undeclared());
  }

  /**
   * Reads a sequence if that is what is declared, and otherwise a tensor; a {@code .pb} file does
   * not say which it holds. Elements keep the type that they have in the file.
   */
  public static Value read(Path path, ValueType declared) {
    if (declared instanceof ValueType.Unsupported) {
      throw new UnsupportedModelException(
          "cannot read " + path + " as the unsupported type " + declared);
    }
    byte[] bytes = FileBytes.read(path);
    boolean npy = NpyCodec.recognizes(bytes);
    try {
      if (declared instanceof ValueType.OfSequence sequence) {
        return TensorCodec.decodeSequence(bytes, sequence.element().elementType());
      }
      return npy || hasExtension(path, ".npy") ? NpyCodec.decode(bytes) : TensorCodec.decode(bytes);
    } catch (InvalidDataException e) {
      boolean wantsSequence = declared instanceof ValueType.OfSequence;
      String problem =
          "cannot be read as a "
              + (wantsSequence ? "sequence (.pb): " : "tensor (.npy or .pb): ")
              + e.getMessage();
      throw new InvalidDataException(
          path + " " + (npy ? problem : Lookalikes.describe(bytes).orElse(problem)), e);
    } catch (LimitExceededException e) {
      throw new LimitExceededException(path + ": " + e.getMessage(), e);
    } catch (OutOfMemoryError e) {
      throw FileBytes.outOfMemory(path.toString(), e);
    }
  }

  /**
   * Reads an ONNX {@code OptionalProto}, as the backend tests hold one for an optional value.
   *
   * @param element the declared type of what the optional holds
   * @since 0.2.0
   */
  public static Optional<Value> readOptional(Path path, ValueType element) {
    try {
      return TensorCodec.decodeOptional(FileBytes.read(path), element);
    } catch (InvalidDataException e) {
      throw new InvalidDataException(
          path + " cannot be read as an optional (.pb): " + e.getMessage(), e);
    }
  }

  /**
   * Writes a tensor as {@code .npy} or {@code .pb}, by the path's extension, or a sequence as
   * {@code .pb}. The file appears whole or not at all.
   */
  public static void write(Value value, Path path) {
    Objects.requireNonNull(value, "value is null");
    Objects.requireNonNull(path, "path is null");
    if (hasExtension(path, ".pb")) {
      AtomicFile.write(path, TensorCodec.encode(value));
    } else if (value instanceof Tensor tensor && hasExtension(path, ".npy")) {
      AtomicFile.write(path, NpyCodec.encode(tensor));
    } else {
      throw new InvalidDataException(
          "cannot write "
              + path
              + ": expected a name that ends in "
              + (value instanceof Tensor ? ".npy or .pb" : ".pb for a sequence"));
    }
  }

  private static boolean hasExtension(Path path, String extension) {
    return path.toString().toLowerCase(Locale.ROOT).endsWith(extension);
  }
}
