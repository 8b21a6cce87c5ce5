package ai.rondo.internal.file;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/** Writes a file so that a reader, or a crash, finds either the old content or all of the new. */
public final class AtomicFile {
  /** What goes into a file. */
  public interface Content {
    /** Writes it all, and leaves the channel open. */
    void writeTo(FileChannel channel) throws IOException;
  }

  private static final int CHUNK_BYTES = 1 << 20;

  /** As many links in a row as Linux follows. */
  private static final int MAX_LINKS = 40;

  private AtomicFile() {}

  /**
   * Writes a file, whose folder must exist. One that is replaced keeps its permissions and, as far
   * as this process may set them, its owner and group. A link stays a link, even if its target does
   * not exist yet. An interrupt does not stop the write, and stays pending for the caller.
   */
  public static void write(Path path, byte[] content) {
    Objects.requireNonNull(path, "path is null");
    try {
      if (Files.exists(path) && !Files.isRegularFile(path)) {
        // A rename would destroy a pipe or a device.
        Files.write(path, content);
      } else {
        Interrupts.deferring(() -> replace(path, channel -> writeAll(channel, content)));
      }
    } catch (IOException e) {
      throw FileBytes.failure("write", path, e);
    }
  }

  /**
   * Writes a file as {@link #write} does, from content that is made on the way and so can be had
   * only once. An interrupt stops it.
   */
  public static void stream(Path path, Content content) {
    Objects.requireNonNull(path, "path is null");
    try {
      if (Files.exists(path) && !Files.isRegularFile(path)) {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.WRITE)) {
          content.writeTo(channel);
        }
      } else {
        replace(path, content);
      }
    } catch (IOException e) {
      throw FileBytes.failure("write", path, e);
    }
  }

  /** Unlike {@link Path#toRealPath}, this also follows a link to a file that does not exist. */
  static Path followLinks(Path path) throws IOException {
    Path target = path.toAbsolutePath();
    for (int links = 0; Files.isSymbolicLink(target); links++) {
      if (links == MAX_LINKS) {
        throw new FileSystemException(path.toString(), null, "its links lead in a circle");
      }
      target = target.resolveSibling(Files.readSymbolicLink(target));
    }
    return target;
  }

  private static void writeAll(FileChannel channel, byte[] content) throws IOException {
    for (int done = 0; done < content.length; ) {
      done +=
          channel.write(
              ByteBuffer.wrap(content, done, Math.min(CHUNK_BYTES, content.length - done)));
    }
  }

  private static void replace(Path path, Content content) throws IOException {
    Path target = followLinks(path);
    // Not Files.createTempFile, whose result only its owner could read.
    Path temporary =
        target.resolveSibling(
            ".rondo-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
    FileChannel channel =
        FileChannel.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    try {
      try (channel) {
        copyAccess(target, temporary);
        content.writeTo(channel);
        channel.force(true);
      }
      Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
    wherePermitted(() -> syncFolderOf(target));
  }

  private static void copyAccess(Path from, Path to) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(to, PosixFileAttributeView.class);
    if (view != null && Files.exists(from)) {
      PosixFileAttributes old = Files.readAttributes(from, PosixFileAttributes.class);
      view.setPermissions(old.permissions());
      wherePermitted(() -> view.setGroup(old.group()));
      wherePermitted(() -> view.setOwner(old.owner()));
    }
  }

  /** Makes the rename survive a power cut. Windows and some file systems cannot sync a folder. */
  private static void syncFolderOf(Path file) throws IOException {
    try (FileChannel folder = FileChannel.open(file.resolveSibling("."))) {
      folder.force(true);
    }
  }

  private static void wherePermitted(Interrupts.Repeatable<IOException> action) {
    try {
      Interrupts.deferring(action);
    } catch (IOException refused) {
      // The file's content is whole without it.
    }
  }
}
