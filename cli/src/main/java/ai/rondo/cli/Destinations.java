package ai.rondo.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds a wrong path before the work, and not after it. */
final class Destinations {
  private Destinations() {}

  /** Insists that each of these options names a file that is no source and no other destination. */
  static void check(Arguments arguments, List<Path> sources, String... options) {
    Set<Path> taken = new HashSet<>();
    sources.forEach(file -> taken.add(file.toAbsolutePath().normalize()));
    for (String option : options) {
      Optional<Path> given = arguments.path(option).map(path -> path.toAbsolutePath().normalize());
      if (given.isEmpty()) {
        continue;
      }
      Path file = given.get();
      if (Files.isDirectory(file)
          || file.getParent() == null
          || !Files.isDirectory(file.getParent())
          || !taken.add(file)) {
        throw new UsageException(
            "--" + option + " is " + file + ", expected a file of its own in a folder that exists");
      }
    }
  }
}
