package ai.rondo.internal.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.internal.tensor.Casts;
import ai.rondo.tensor.ElementType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The choice of kernels is made once per JVM, so each case starts one, which checks its kernels.
 */
class BackendsTest {
  private static final String MODULE = "--add-modules=jdk.incubator.vector";
  private static final String WARNING = "slower scalar kernels";

  @ParameterizedTest
  @ValueSource(ints = {128, 256, 512})
  void kernelsAreRightAtEveryWidth(int bits) throws Exception {
    assertThat(fork(MODULE, "-Drondo.vector.bits=" + bits))
        .contains("vector, " + bits + " bits")
        .doesNotContain(WARNING);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Drondo.vector.fma=false", "-XX:-UseFMA"})
  void kernelsAreRightWithoutFma(String flag) throws Exception {
    assertThat(fork(MODULE, flag)).contains("bits, no FMA");
  }

  @Test
  void missingModuleIsReportedOnceWithTheFix() throws Exception {
    assertThat(fork())
        .containsOnlyOnce(WARNING)
        .contains("--add-modules jdk.incubator.vector", "kernels: scalar");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-XX:TieredStopAtLevel=1",
        "-XX:TieredStopAtLevel=3",
        "-XX:CompilationMode=quick-only"
      })
  void missingCompilerIsReported(String flag) throws Exception {
    assertThat(fork(MODULE, flag)).contains("C2", "kernels: scalar");
  }

  @Test
  void graalIsReported() throws Exception {
    // This JDK has no Graal, and would stop at the first method that it gave to it.
    assertThat(
            fork(
                MODULE,
                "-XX:+UnlockExperimentalVMOptions",
                "-XX:+UseJVMCICompiler",
                "-XX:TieredStopAtLevel=1"))
        .contains("Graal", "kernels: scalar");
  }

  @Test
  void theSizeOfHeadersIsKnown() throws Exception {
    boolean compact = Runtime.version().feature() >= 25;
    assertThat(fork(compact ? "-XX:+UseCompactObjectHeaders" : "-XX:-UseCompressedClassPointers"))
        .doesNotContain("header: 16");
  }

  @Test
  void narrowVectorsAreReported() throws Exception {
    assertThat(fork(MODULE, "-Drondo.vector.bits=64")).contains("64 bits", "kernels: scalar");
  }

  private static String fork(String... flags) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Drondo.rehearsal=false");
    command.addAll(List.of(flags));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Forked.class.getName()));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  /** What the other JVM runs. */
  static final class Forked {
    private Forked() {}

    public static void main(String[] args) throws ReflectiveOperationException {
      int header =
          Class.forName("sun.misc.Unsafe").getField("ARRAY_FLOAT_BASE_OFFSET").getInt(null);
      assertThat(VmOptions.arrayHeaderBytes()).isEqualTo(header);
      System.out.println("header: " + header);
      Backend backend = Backends.create(true, 1);
      if (backend.description().startsWith("vector")) {
        new MatrixKernelsTest().vectorFloats();
        WindowKernelsTest windows = new WindowKernelsTest();
        windows.everyLengthGivesTheSumsAndWritesNothingElse();
        windows.theLargestTapWinsAndNanIsLargest();
        windows.runsOfEveryLengthAndStepAreCopiedExactly();
        compareArrayKernels(backend);
        compareShortRunsWithLongOnes(backend.provider().arrays());
      }
      System.out.println("kernels: " + Backends.create(true, 2).description());
    }

    private static void compareArrayKernels(Backend backend) {
      Random random = new Random(2);
      for (int n = 1; n < 70; n++) {
        Object x =
            Casts.converted(
                ElementType.DOUBLE, random.doubles(n, -4, 4).toArray(), ElementType.FLOAT, n);
        assertThat(results(backend, x, n))
            .containsExactly(results(Backends.create(false, 1), x, n), within(2e-5f));
      }
    }

    private static void compareShortRunsWithLongOnes(ArrayKernels kernels) {
      float[] x = new float[2_000];
      Random random = new Random(3);
      for (int i = 0; i < x.length; i++) {
        x[i] = i % 2 == 0 ? Float.intBitsToFloat(random.nextInt()) : 200 * random.nextFloat() - 100;
      }
      x[0] = -0f;
      x[2] = Float.POSITIVE_INFINITY;
      x[4] = Float.NEGATIVE_INFINITY;
      for (Op op : List.of(Op.EXP, Op.SIGMOID, Op.TANH, Op.LOG)) {
        float[] together = new float[x.length];
        float[] alone = new float[x.length];
        kernels.map(op, 0, 0, x, 0, together, 0, x.length);
        for (int i = 0; i < x.length; i++) {
          kernels.map(op, 0, 0, x, i, alone, i, 1);
        }
        assertThat(alone).isEqualTo(together);
      }
    }

    private static float[] results(Backend backend, Object x, int n) {
      ArrayKernels kernels = backend.arrays();
      float[] y = new float[4 * n + 3];
      kernels.map(Op.SIGMOID, 0, 0, x, 0, y, 0, n);
      kernels.map(Op.TANH, 0, 0, x, 0, y, n, n);
      kernels.map(Op.EXP, 0, 0, y, n, y, 2 * n, n);
      kernels.map(Op.HORNER, 0.3, -2, x, 0, y, 0, y, 3 * n, n);
      kernels.foldRows(Fold.SUM, n, 1, n, x, 0, 0, x, 0, 0, y, 4 * n);
      kernels.foldRows(Fold.DOT, n, 1, n, x, 0, 0, y, 0, 0, y, 4 * n + 1);
      kernels.foldRows(Fold.LARGEST, 1, 1, n, x, 0, 0, x, 0, 0, y, 4 * n + 2);
      return y;
    }
  }
}
