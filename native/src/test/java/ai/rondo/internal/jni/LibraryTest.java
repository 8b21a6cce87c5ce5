package ai.rondo.internal.jni;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.rondo.internal.kernel.Backends;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The library is loaded once per class loader, so most cases start a JVM. */
class LibraryTest {
  private static final String FALLBACK = "not rondo-native";

  @BeforeEach
  void needsTheLibrary() {
    Native.kernels();
  }

  @Test
  void loadsWithoutTheVectorModuleAndLeavesNoFile(@TempDir Path folder) throws Exception {
    assertThat(fork("-Djava.io.tmpdir=" + folder))
        .containsPattern("chose native .*; other kernels: scalar")
        .doesNotContain("Rondo uses");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void saysThatTheOtherKernelsUseTheVectorModule() throws Exception {
    assertThat(fork("--add-modules=jdk.incubator.vector"))
        .containsPattern("chose native .*; other kernels: vector, ");
  }

  @Test
  void canBeTurnedOff() throws Exception {
    assertThat(fork("-Drondo.native=false")).contains("chose scalar").doesNotContain(FALLBACK);
  }

  @ParameterizedTest
  @CsvSource({
    "-Djava.io.tmpdir=/no/such/folder, set java.io.tmpdir",
    "-Dos.arch=riscv64, Linux on riscv64",
    "-Drondo.native.variant=sse, can run only"
  })
  void fallsBackAndSaysWhyOnce(String flag, String reason) throws Exception {
    assertThat(fork(flag)).containsOnlyOnce(FALLBACK).contains(reason, "chose scalar");
  }

  @Test
  void fallsBackIfNativeAccessIsDenied() throws Exception {
    assumeTrue(Runtime.version().feature() >= 24, "older JDKs cannot deny it");
    assertThat(fork("--illegal-native-access=deny"))
        .containsOnlyOnce(FALLBACK)
        .contains("--enable-native-access=ALL-UNNAMED", "chose scalar");
  }

  @Test
  void aSecondClassLoaderGetsItTooAndCanBeCollected() throws Exception {
    WeakReference<ClassLoader> loader = deploy();
    for (int i = 0; i < 10 && loader.get() != null; i++) {
      System.gc();
    }
    assertThat(loader.get()).isNull();
  }

  /** A critical section holds up the collector, and some VMs answer it with a copy of the array. */
  @Test
  void noSourceEntersACriticalSection() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("src/main/c"))) {
      assertThat(files)
          .isNotEmpty()
          .allSatisfy(file -> assertThat(file).content(UTF_8).doesNotContainPattern("\\wCritical"));
    }
  }

  private static WeakReference<ClassLoader> deploy() throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    try (URLClassLoader loader =
        new URLClassLoader(path.toArray(new URL[0]), ClassLoader.getPlatformClassLoader())) {
      Class<?> library = loader.loadClass(Library.class.getName());
      var load = library.getDeclaredMethod("load");
      load.setAccessible(true);
      assertThat(load.invoke(null)).isInstanceOf(library).isNotInstanceOf(Library.class);
      return new WeakReference<>(loader);
    }
  }

  private static String fork(String flag) throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process process =
        new ProcessBuilder(
                java, flag, "-cp", System.getProperty("java.class.path"), Forked.class.getName())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  /** What the other JVM runs. */
  static final class Forked {
    private Forked() {}

    public static void main(String[] args) {
      Backends.create(true, 1);
      System.out.println("chose " + Backends.create(true, 2).description());
    }
  }
}
