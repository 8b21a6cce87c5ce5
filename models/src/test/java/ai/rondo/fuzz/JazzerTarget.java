package ai.rondo.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The entry points that Jazzer calls. They are in this module because it sees every reader. */
public final class JazzerTarget {
  private static Predicate<byte[]> reader =
      bytes -> {
        throw new IllegalStateException("no format is chosen");
      };

  private JazzerTarget() {}

  /** Takes a format's name and a folder, and puts valid files into that folder's {@code corpus}. */
  public static void fuzzerInitialize(String[] args) throws IOException {
    Path folder = Path.of(args[1]);
    Format format =
        Stream.<Format.Source[]>of(
                TensorFormat.values(),
                SessionFormat.values(),
                SoundFormat.values(),
                WeightFormat.values())
            .flatMap(Arrays::stream)
            .filter(source -> source.toString().equalsIgnoreCase(args[0]))
            .findFirst()
            .orElseThrow()
            .in(folder);
    for (byte[] sample : format.samples()) {
      Files.write(folder.resolve("corpus").resolve("valid" + Arrays.hashCode(sample)), sample);
    }
    reader = format.accepts();
  }

  /** Reads one file, and throws if that shows a fault. */
  public static void fuzzerTestOneInput(byte[] bytes) {
    var unused = reader.test(bytes);
  }
}
