package ai.rondo.cli;

import ai.rondo.internal.file.FileIdentity;
import ai.rondo.internal.onnx.ModelReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps a command from writing over a file that it reads, and from writing one file twice. Files
 * are compared by identity, however their paths are spelled.
 *
 * <p>{@link Arguments} reports every path on the command line before the work starts. A verb itself
 * reports only the files that it finds or creates inside a folder.
 */
final class FileGuard {
  /** What a command does with a file. */
  enum Access {
    READ,
    /** The file may be an ONNX model, whose external data is then read with it. */
    READ_MODEL,
    WRITE,
    /** The file is a new version of the model that was read, so it may replace that one. */
    WRITE_MODEL,
    /** The path is a folder, and the verb reports each file before it writes it there. */
    WRITE_INSIDE
  }

  private record Use(Access access, String label, Path file) {}

  private final List<Use> sources = new ArrayList<>();
  private final List<Use> destinations = new ArrayList<>();

  /**
   * Records the use of a file, or refuses it.
   *
   * @param label how a message names the file's role, such as {@code --output}
   */
  void add(Access access, String label, Path file) {
    Use use = new Use(access, label, file);
    switch (access) {
      case READ, READ_MODEL -> {
        destinations.forEach(destination -> protect(use, destination));
        sources.add(use);
      }
      case WRITE, WRITE_MODEL -> addDestination(use);
      case WRITE_INSIDE -> {}
    }
  }

  private void addDestination(Use use) {
    Path file = use.file();
    if (Files.isDirectory(file)) {
      throw refusal(use, "is a folder");
    }
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      // A pipe or a device, such as /dev/null, has no content to lose.
      return;
    }
    if (!Files.isDirectory(file.toAbsolutePath().resolveSibling("."))) {
      throw new UsageException(
          use.label() + " is " + file + ", expected a file of its own in a folder that exists");
    }
    for (Use other : destinations) {
      if (FileIdentity.isSame(file, other.file())) {
        throw refusal(use, "is also written as " + other.label());
      }
    }
    sources.forEach(source -> protect(source, use));
    destinations.add(use);
  }

  private static void protect(Use source, Use destination) {
    if (!Files.isRegularFile(source.file()) || !Files.exists(destination.file())) {
      return;
    }
    boolean isModel = source.access() == Access.READ_MODEL;
    if (FileIdentity.isSame(source.file(), destination.file())) {
      if (!isModel || destination.access() != Access.WRITE_MODEL) {
        throw refusal(destination, "is also read as " + source.label() + " " + source.file());
      }
    } else if (isModel
        && ModelReader.externalFiles(source.file()).stream()
            .anyMatch(data -> FileIdentity.isSame(data, destination.file()))) {
      throw refusal(destination, "holds the weights of " + source.file());
    }
  }

  private static UsageException refusal(Use use, String problem) {
    return new UsageException(
        use.label() + " is " + use.file() + ", which " + problem + "; expected a file of its own");
  }
}
