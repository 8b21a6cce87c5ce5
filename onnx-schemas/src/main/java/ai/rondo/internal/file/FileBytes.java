package ai.rondo.internal.file;

import ai.rondo.error.FileAccessException;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.internal.tensor.Shapes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads whole files and streams within a limit, and words what goes wrong. */
public final class FileBytes {
  private FileBytes() {}

  /** Returns the default limit on what one file may take in memory: half of the largest heap. */
  public static long defaultLimit() {
    return Runtime.getRuntime().maxMemory() / 2;
  }

  /** Reads a file of at most {@link #defaultLimit} bytes. */
  public static byte[] read(Path path) {
    return read(path, defaultLimit());
  }

  /** Reads a file of at most {@code maxBytes}. */
  public static byte[] read(Path path, long maxBytes) {
    Objects.requireNonNull(path, "path is null");
    try {
      if (Files.isRegularFile(path) || Files.isDirectory(path)) {
        checkSize(path.toString(), Files.size(path), maxBytes);
        return Files.readAllBytes(path);
      }
      // A pipe does not know its size.
      try (InputStream in = Files.newInputStream(path)) {
        return read(in, path.toString(), maxBytes);
      }
    } catch (IOException e) {
      throw failure("read", path, e);
    } catch (OutOfMemoryError e) {
      throw outOfMemory(path.toString(), e);
    }
  }

  /** Reads a stream to its end, which must come within {@code maxBytes}, and leaves it open. */
  public static byte[] read(@Nullable InputStream in, String name, long maxBytes) {
    if (in == null) {
      throw new InvalidDataException(
          "the stream for "
              + name
              + " is null: if it came from getResourceAsStream, check the resource's name, and"
              + " that the build puts it in the jar");
    }
    int limit = (int) Math.max(0, Math.min(maxBytes, Shapes.MAX_SIZE));
    try {
      byte[] bytes = in.readNBytes(limit + 1);
      if (bytes.length > limit) {
        throw new LimitExceededException(name + " is longer than the limit of " + limit + " bytes");
      }
      return bytes;
    } catch (IOException e) {
      throw new FileAccessException("cannot read " + name + ": " + e.getMessage(), e);
    } catch (OutOfMemoryError e) {
      throw outOfMemory(name, e);
    }
  }

  /** Refuses a size above {@code maxBytes}, or above what an array holds. */
  public static void checkSize(String name, long size, long maxBytes) {
    long limit = Math.min(maxBytes, Shapes.MAX_SIZE);
    if (size > limit) {
      throw new LimitExceededException(
          name + " has " + size + " bytes, more than the limit of " + limit);
    }
  }

  /** Returns the exception for a file that was within its limit, yet did not fit in the heap. */
  public static LimitExceededException outOfMemory(String name, OutOfMemoryError cause) {
    return new LimitExceededException(
        name + " does not fit in the free memory; raise the heap size with -Xmx", cause);
  }

  /** Returns the exception for a failure to {@code "read"} or {@code "write"} a file. */
  public static FileAccessException failure(String verb, Path path, IOException cause) {
    String reason = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    if (Files.isDirectory(path)) {
      reason = "it is a folder, expected a file";
    } else if (cause instanceof NoSuchFileException) {
      reason = verb.equals("write") ? "its folder does not exist" : "no such file";
    } else if (cause instanceof ClosedByInterruptException) {
      reason = "the thread was interrupted";
    } else if (cause instanceof AccessDeniedException) {
      reason = "permission denied";
    } else if (cause instanceof FileSystemException system && system.getReason() != null) {
      reason = system.getReason();
    }
    return new FileAccessException("cannot " + verb + " " + path + ": " + reason, cause);
  }
}
