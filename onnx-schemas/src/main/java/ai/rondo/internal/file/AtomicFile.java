package ai.rondo.internal.file;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.concurrent.ThreadLocalRandom;

/** Writes a file so that a reader, or a crash, finds either the old content or all of the new. */
public final class AtomicFile {
  private static final int CHUNK_BYTES = 1 << 20;

  private AtomicFile() {}

  /**
   * Writes a file, whose folder must exist. One that is replaced keeps its permissions, and a link
   * to it stays a link.
   */
  public static void write(Path path, byte[] content) {
    try {
      if (!Files.exists(path)) {
        replace(path, content);
      } else if (Files.isRegularFile(path)) {
        replace(path.toRealPath(), content);
      } else {
        // A rename would destroy a pipe or a device.
        Files.write(path, content);
      }
    } catch (IOException e) {
      throw FileBytes.failure("write", path, e);
    }
  }

  private static void replace(Path target, byte[] content) throws IOException {
    // Not Files.createTempFile, whose result only its owner could read.
    Path temporary =
        target.resolveSibling(
            ".rondo-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
    FileChannel channel =
        FileChannel.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    try {
      try (channel) {
        PosixFileAttributeView old =
            Files.getFileAttributeView(target, PosixFileAttributeView.class);
        if (old != null && Files.exists(target)) {
          Files.setPosixFilePermissions(temporary, old.readAttributes().permissions());
        }
        for (int done = 0; done < content.length; ) {
          done +=
              channel.write(
                  ByteBuffer.wrap(content, done, Math.min(CHUNK_BYTES, content.length - done)));
        }
        channel.force(true);
      }
      Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }
}
