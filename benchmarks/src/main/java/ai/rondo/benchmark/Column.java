package ai.rondo.benchmark;

import ai.rondo.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A column of the table: a JVM, and the kernels that Rondo may use in it.
 *
 * @param javaHome the JDK
 * @param nativeKernels whether {@code rondo-native} is allowed
 */
record Column(Path javaHome, boolean nativeKernels) {
  /** Prints this JVM's version and kernels, for {@link #describe}. */
  public static void main(String[] args) {
    System.out.println("JDK " + Runtime.version().feature());
    System.out.println(
        Runtime.version() + ", " + Session.open(new Layer("RNN", 1, 1, 1).model()).kernels());
  }

  String java() {
    return javaHome.resolve("bin").resolve("java").toString();
  }

  String[] flags(boolean vectorModule) {
    List<String> flags = new ArrayList<>();
    if (vectorModule) {
      flags.add("--add-modules=jdk.incubator.vector");
    }
    if (!nativeKernels) {
      flags.add("-Drondo.native=false");
    }
    return flags.toArray(new String[0]);
  }

  /**
   * What a column's JVM says of itself.
   *
   * @param title the column's heading
   * @param details the exact version, and the kernels that really run
   */
  record Description(String title, String details) {}

  Description describe() {
    List<String> lines = lastLines(2, Column.class);
    return new Description(lines.get(0) + (nativeKernels ? ", native" : ", Java"), lines.get(1));
  }

  /**
   * Runs a main class in a fresh JVM, and returns the last lines of its standard output. Warnings
   * go to this JVM's standard error, since they can come between any two lines.
   */
  List<String> lastLines(int count, Class<?> main, String... arguments) {
    try {
      Process process = jvm(main, List.of(arguments)).redirectError(Redirect.INHERIT).start();
      List<String> lines = process.inputReader(StandardCharsets.UTF_8).lines().toList();
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(
            main.getSimpleName() + " failed in " + javaHome + ": " + lines);
      }
      return lines.subList(lines.size() - count, lines.size());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a main class in a fresh JVM that shares this one's output, and says if it succeeded. */
  boolean run(Class<?> main, List<String> arguments) {
    try {
      return jvm(main, arguments).inheritIO().start().onExit().join().exitValue() == 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ProcessBuilder jvm(Class<?> main, List<String> arguments) {
    List<String> command = new ArrayList<>(List.of(java()));
    command.addAll(List.of(flags(true)));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(arguments);
    return new ProcessBuilder(command);
  }
}
