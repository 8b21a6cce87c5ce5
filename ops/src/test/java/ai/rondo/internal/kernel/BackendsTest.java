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

    private static void compareShortRunsWithLongOnes(ArrayKernels<float[]> kernels) {
      float[] x = new float[2_000];
      Random random = new Random(3);
      for (int i = 0; i < x.length; i++) {
        x[i] = i % 2 == 0 ? Float.intBitsToFloat(random.nextInt()) : 200 * random.nextFloat() - 100;
      }
      x[0] = -0f;
      x[2] = Float.POSITIVE_INFINITY;
      x[4] = Float.NEGATIVE_INFINITY;
      for (Function function :
          List.<Function>of(kernels::exp, kernels::sigmoid, kernels::tanh, kernels::log)) {
        float[] together = new float[x.length];
        float[] alone = new float[x.length];
        function.apply(x, 0, together, 0, x.length);
        for (int i = 0; i < x.length; i++) {
          function.apply(x, i, alone, i, 1);
        }
        assertThat(alone).isEqualTo(together);
      }
    }

    private interface Function {
      void apply(float[] x, int xAt, float[] y, int yAt, int n);
    }

    private static float[] results(Backend backend, Object x, int n) {
      ArrayKernels<Object> kernels = backend.arrays(ElementType.FLOAT);
      float[] y = new float[4 * n + 3];
      kernels.sigmoid(x, 0, y, 0, n);
      kernels.tanh(x, 0, y, n, n);
      kernels.exp(y, n, y, 2 * n, n);
      kernels.multiplyAdd(x, 0, y, 0, y, n, y, 3 * n, n);
      y[4 * n] = (float) kernels.sum(x, 0, n) / n;
      y[4 * n + 1] = (float) kernels.dot(x, 0, y, 0, n) / n;
      y[4 * n + 2] = (float) kernels.largest(x, 0, n);
      return y;
    }
  }
}
