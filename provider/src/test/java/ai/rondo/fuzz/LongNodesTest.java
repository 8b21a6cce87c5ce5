package ai.rondo.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.error.RunCancelledException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One node whose work is out of proportion to its tensors must not hold on to its thread. */
class LongNodesTest {
  private static final Duration PROMPT = Duration.ofSeconds(2);

  /** Processor time, which a busy machine doesn't stretch. */
  private static Duration timeOf(Runnable work) {
    long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    work.run();
    return Duration.ofNanos(ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before);
  }

  private static void run(Specimen specimen, RunOptions options) {
    Session.open(specimen.model(), SessionOptions.defaults().withThreads(1))
        .runValues(specimen.inputs(), options);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "AveragePool 1x32x200000 kernel_shape=190000",
        "MaxPool*2 1x32x200000 kernel_shape=190000",
        "ai.rondo::AveragePoolGrad 1x1x200000 1x1x100001 kernel_shape=100000",
        "ai.rondo::MaxPoolGrad 1x1x200000 1x1x100001 kernel_shape=100000",
        "Conv 1x1x2000000 1x1x1000000",
        "Conv 1x1x1500x1500 1x1x700x700",
        "Conv 1x2x1000000 2x2x500000",
        "Conv 1x2x1000000 32x2x50000",
        "Einsum 3000x3000 3000x3000 3000x3000 equation=ij,jk,kl",
        "MatMul 4000x4000 4000x4000",
        "RNN 20000x1x1 1x1000x1 1x1000x1000"
      })
  void stopsSoonAfterItsDeadline(String line) {
    Specimen specimen = NodeSeeds.parse(line);
    RunOptions options = RunOptions.defaults().withTimeout(Duration.ofMillis(100));
    assertThat(
            timeOf(
                () ->
                    assertThatThrownBy(() -> run(specimen, options))
                        .isInstanceOf(RunCancelledException.class)))
        .isLessThan(PROMPT);
  }

  @Test
  void emptyRowsTakeNoTime() {
    Specimen backward =
        Seeds.backward(NodeSeeds.parse("Concat" + " 2000000000x0".repeat(8) + " axis=1"))
            .orElseThrow();
    assertThat(timeOf(() -> run(backward, RunOptions.defaults()))).isLessThan(PROMPT);
    assertThat(timeOf(() -> run(NodeSeeds.parse("EyeLike 2000000000x0"), RunOptions.defaults())))
        .isLessThan(PROMPT);
  }
}
