package ai.rondo.internal.file;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;

/** Tells what a path leads to, whatever links or spellings lie on the way. */
public final class FileIdentity {
  private FileIdentity() {}

  /**
   * Returns whether two paths lead to one file, or would once it is written. The names of files
   * that don't exist yet count as equal if they differ only in letter case or in how accents are
   * encoded, as they do on macOS and Windows.
   */
  public static boolean isSame(Path first, Path second) {
    try {
      if (Files.exists(first) || Files.exists(second)) {
        return Files.exists(first) && Files.exists(second) && Files.isSameFile(first, second);
      }
      Path one = AtomicFile.followLinks(first);
      Path other = AtomicFile.followLinks(second);
      return name(one).equalsIgnoreCase(name(other))
          && Files.isSameFile(one.resolveSibling("."), other.resolveSibling("."));
    } catch (IOException e) {
      throw FileBytes.failure("write", first, e);
    }
  }

  /** Returns whether writing to this path would replace any content. */
  public static boolean hasContent(Path path) {
    try {
      return Files.isRegularFile(path) && Files.size(path) > 0;
    } catch (IOException e) {
      throw FileBytes.failure("read", path, e);
    }
  }

  private static String name(Path file) {
    return Normalizer.normalize(String.valueOf(file.getFileName()), Normalizer.Form.NFC);
  }
}
