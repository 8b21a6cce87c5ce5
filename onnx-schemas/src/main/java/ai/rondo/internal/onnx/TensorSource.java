package ai.rondo.internal.onnx;

import ai.rondo.error.FileAccessException;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.internal.file.FileBytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the tensors of one file may draw on: an amount of memory, and the files beside it. */
final class TensorSource {
  private static final int CHUNK_BYTES = 1 << 20;

  private final @Nullable Path model;
  private final long maxBytes;
  private final Set<Path> externalFiles = new HashSet<>();
  private long used;

  TensorSource(@Nullable Path model, long maxBytes) {
    this.model = model;
    this.maxBytes = maxBytes;
  }

  /** Returns the files of external data that have been read so far. */
  Set<Path> externalFiles() {
    return externalFiles;
  }

  /** Accounts for memory that is about to be allocated. */
  void reserve(String label, long bytes) {
    used += bytes;
    if (used > maxBytes) {
      throw new LimitExceededException(
          label
              + " brings the tensors to "
              + used
              + " bytes in memory, more than the limit of "
              + maxBytes);
    }
  }

  /**
   * Reads a tensor's external data, which must be {@code expected} bytes long unless that is -1.
   */
  ByteBuffer readExternal(String label, Map<String, String> entries, long expected) {
    String location = entries.getOrDefault("location", "");
    String subject = label + " has its data in \"" + location + "\"";
    try (SeekableByteChannel channel = Files.newByteChannel(resolve(subject, location))) {
      long size = channel.size();
      long offset = number(subject, entries, "offset", 0);
      long length =
          number(subject, entries, "length", expected < 0 ? Math.max(0, size - offset) : expected);
      if (expected >= 0 && length != expected) {
        throw new InvalidDataException(
            subject + " with length " + length + ", expected " + expected + " bytes");
      }
      if (length > size - offset) {
        throw new InvalidDataException(
            subject
                + ", which is truncated: it has "
                + size
                + " bytes, expected "
                + length
                + " from offset "
                + offset);
      }
      FileBytes.checkSize(label, length, maxBytes);
      if (expected < 0) {
        reserve(label, length);
      }
      ByteBuffer bytes = ByteBuffer.allocate((int) length);
      channel.position(offset);
      while (bytes.position() < length) {
        if (channel.read(bytes.limit((int) Math.min(length, (long) bytes.position() + CHUNK_BYTES)))
            < 0) {
          throw new InvalidDataException(subject + ", which was truncated while it was read");
        }
      }
      return bytes.flip();
    } catch (IOException e) {
      throw new FileAccessException(subject + ", which cannot be read: " + e, e);
    }
  }

  private Path resolve(String subject, String location) throws IOException {
    Path folder = model == null ? null : model.toAbsolutePath().getParent();
    if (model == null || folder == null) {
      throw new InvalidDataException(
          subject + ", which can only be found if the model is opened by its path");
    }
    Path root = folder.toRealPath();
    Path relative;
    try {
      relative = root.getFileSystem().getPath(location);
    } catch (InvalidPathException e) {
      throw new InvalidDataException(subject + ", which is not a path", e);
    }
    Path file = root.resolve(relative).normalize();
    // The name is judged first, so that a message never tells whether some other file exists.
    if (!staysBelow(relative)
        || (Files.exists(file) && !isBeside(file.toRealPath(), root, model))) {
      throw new InvalidDataException(
          subject + ", which is outside the model's folder or is reached from outside it");
    }
    if (!Files.isRegularFile(file)) {
      throw new FileAccessException(subject + ", but there is no such file in " + root);
    }
    externalFiles.add(file);
    return file.toRealPath();
  }

  /**
   * In a Hugging Face cache the model and its data are both links into one flat folder, so the
   * folder of the model's real path is allowed too, but none below that.
   */
  private static boolean isBeside(Path realFile, Path root, Path model) throws IOException {
    return realFile.startsWith(root)
        || Objects.equals(realFile.getParent(), model.toRealPath().getParent());
  }

  /** Even a path that leads back in is refused, or a model could test guesses at where it lies. */
  private static boolean staysBelow(Path relative) {
    for (Path name : relative) {
      if (name.toString().equals("..")) {
        return false;
      }
    }
    return relative.getRoot() == null;
  }

  private static long number(
      String subject, Map<String, String> entries, String key, long fallback) {
    String text = entries.get(key);
    long value;
    try {
      value = text == null ? fallback : Long.parseLong(text);
    } catch (NumberFormatException e) {
      value = -1;
    }
    if (value < 0) {
      throw new InvalidDataException(
          subject + " with " + key + " \"" + text + "\", expected a number of bytes");
    }
    return value;
  }
}
