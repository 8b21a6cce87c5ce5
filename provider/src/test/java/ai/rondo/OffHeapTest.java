package ai.rondo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.rondo.error.LimitExceededException;
import ai.rondo.internal.kernel.Backends;
import ai.rondo.tensor.Tensor;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The native kernels keep their memory off the heap. {@code .ci/cases.d/memory} tries more JVMs.
 */
class OffHeapTest {
  @BeforeEach
  void needsTheNativeKernels() {
    assumeTrue(Backends.create(true, 1).description().startsWith("native"));
  }

  @Test
  void itCountsAgainstTheLimitOfARunBeforeItIsAllocated() {
    Limits limits = Limits.defaults().withMaxRunBytes(1 << 20);
    Session session =
        Session.open(OffHeapChecks.widening(), SessionOptions.defaults().withLimits(limits));
    Map<String, Tensor> fits = Map.of("x", OffHeapChecks.noise(200, 1));
    Map<String, Tensor> expected = session.run(fits);
    long before = directBytes();
    for (int rows : new int[] {257, 25_000}) {
      assertThatThrownBy(() -> session.run(Map.of("x", OffHeapChecks.noise(rows, 1))))
          .isInstanceOf(LimitExceededException.class)
          .hasMessageContaining("maxRunBytes");
    }
    assertThat(directBytes() - before).isLessThan(limits.maxRunBytes());
    assertThat(session.run(fits)).isEqualTo(expected);
  }

  private static long directBytes() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }

  @Test
  void aRefusalIsALimitAndSpoilsNothing() throws Exception {
    fork("refusals", "-Xmx256m", "-XX:MaxDirectMemorySize=16m", "--limit-modules=java.base");
  }

  @Test
  void deadMemoryIsNoReasonToRefuseEvenWithoutExplicitCollections() throws Exception {
    fork(
        "garbage", "-Xms512m", "-Xmn400m", "-XX:MaxDirectMemorySize=16m", "-XX:+DisableExplicitGC");
  }

  @Test
  void neitherNewLengthsNorDroppedSessionsGrowTheProcess() throws Exception {
    // This collector is the quickest to take young objects for old.
    fork(
        "lengths sessions",
        "-XX:+UseParallelGC",
        "-Xms64m",
        "-Xmx64m",
        "-XX:+AlwaysPreTouch",
        "-XX:MaxDirectMemorySize=4g",
        "-XX:+DisableExplicitGC");
  }

  @Test
  void threadsAreRightWhileTheJvmChecksEveryNativeCall() throws Exception {
    assertThat(fork("threads", "-Xcheck:jni")).doesNotContain("in native method", "JNI");
  }

  private static String fork(String checks, String... flags) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-XX:TieredStopAtLevel=1");
    command.addAll(List.of(flags));
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), OffHeapChecks.class.getName()));
    command.addAll(List.of(checks.split(" ", -1)));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
