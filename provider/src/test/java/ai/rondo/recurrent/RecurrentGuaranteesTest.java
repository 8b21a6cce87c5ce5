package ai.rondo.recurrent;

import static ai.rondo.recurrent.Closeness.assertClose;
import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Limits;
import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.error.RunCancelledException;
import ai.rondo.tensor.Tensor;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"RNN", "GRU", "LSTM", "SRU"})
class RecurrentGuaranteesTest {
  private final String kind;
  private final RandomNodes random = new RandomNodes(1);

  RecurrentGuaranteesTest(String kind) {
    this.kind = kind;
  }

  @Test
  void staysCloseToDoubleOverAThousandSteps() {
    RecurrentNode node = random.plain(kind, 1000, 2, 24, 50, "bidirectional");
    assertClose(run(node, 1), Reference.run(node), 1e-5);
  }

  @Test
  void staysCloseToDoubleWhenRIsLargerThanTheCache() {
    RecurrentNode node = random.plain(kind, 5, 1, 7, kind.equals("RNN") ? 601 : 333, "forward");
    assertClose(run(node, 1), Reference.run(node), 1e-5);
  }

  @Test
  void givesTheSameBitsOnAnyNumberOfThreads() {
    for (int batch : new int[] {1, 13}) {
      for (String direction : List.of("forward", "bidirectional")) {
        RecurrentNode node = random.plain(kind, 300, batch, 90, 83, direction);
        assertThat(run(node, 4)).isEqualTo(run(node, 1));
        random.fillLengths(node);
        assertThat(run(node, 4)).isEqualTo(run(node, 1));
      }
    }
  }

  @Test
  void givesTheSameBitsWhenThreadsShareTheColumnsOfALargeR() {
    for (int batch : new int[] {3, 19}) {
      RecurrentNode node = random.plain(kind, 12, batch, 40, 371, "forward");
      random.fillLengths(node);
      assertThat(run(node, 2)).isEqualTo(run(node, 1));
    }
  }

  @Test
  void givesTheSameBitsWhenFedInChunks() {
    RecurrentNode node = random.plain(kind, 200, 3, 11, 21, "forward");
    random.fill(node, "initial_h", 1);
    random.fill(node, "initial_c", 1);
    Session session = Session.open(node.model(FLOAT));
    Map<String, Tensor> feeds = node.feeds(FLOAT);
    float[] whole = output(session.run(feeds), "Y");
    float[] x = node.input("X").toFloatArray();
    for (int from = 0, length = 1; from < node.steps; from += length, length *= 3) {
      int to = Math.min(node.steps, from + length);
      feeds.put("X", Tensor.of(Arrays.copyOfRange(x, from * 33, to * 33), to - from, 3, 11));
      Map<String, Tensor> outputs = session.run(feeds);
      assertThat(output(outputs, "Y")).isEqualTo(Arrays.copyOfRange(whole, from * 63, to * 63));
      feeds.replaceAll((name, value) -> outputs.getOrDefault(name.replace("initial", "Y"), value));
    }
  }

  @Test
  void statesNeverGoSubnormalInSilence() {
    RecurrentNode node = random.plain(kind, 1500, 1, 3, 20, "forward");
    random.fill(node, "initial_h", 1);
    random.fill(node, "initial_c", 1);
    node.with("X", Tensor.zeros(FLOAT, node.shapeOf("X"))).inputs.remove("B");
    float[] y = output(run(node, 1), "Y");
    assertThat(y[0]).isNotZero();
    assertThat(Math.abs(y[y.length - 1])).isZero();
    for (float value : y) {
      assertThat(value == 0 || Math.abs(value) >= Float.MIN_NORMAL).isTrue();
    }
  }

  @Test
  void nanStaysInItsRowAndSaturationStaysFinite() {
    RecurrentNode node = random.plain(kind, 3, 3, 1, 19, "forward");
    node.with(
        "X", Tensor.of(new double[] {0.5, 3e4, 1, Double.NaN, -3e4, 1, 0.5, 1e30, 1}, 3, 3, 1));
    assertClose(run(node, 1), Reference.run(node), 1e-5);
  }

  @Test
  void needsNoMemoryPerStepForFinalStates() {
    RecurrentNode node = random.plain(kind, 20_000, 1, 1, 64, "forward");
    node.wanted.retainAll(List.of("Y_h", "Y_c"));
    SessionOptions oneMegabyte =
        SessionOptions.defaults().withLimits(Limits.defaults().withMaxRunBytes(1 << 20));
    assertThat(Session.open(node.model(FLOAT), oneMegabyte).run(node.feeds(FLOAT)))
        .isEqualTo(run(node, 1));
  }

  @Test
  void aWarmRunAllocatesNothingPerStep() {
    RecurrentNode node = random.plain(kind, 1000, 3, 2, 4, "bidirectional");
    random.fillLengths(node);
    node.wanted.retainAll(List.of("Y_h", "Y_c"));
    // Vector kernels allocate until they are compiled.
    Session session =
        Session.open(node.model(FLOAT), SessionOptions.defaults().withVectorKernels(false));
    Map<String, Tensor> feeds = node.feeds(FLOAT);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long least = Long.MAX_VALUE;
    for (int run = 0; run < 4; run++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      session.run(feeds);
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
    assertThat(least).isLessThan(2000);
  }

  @Test
  void stopsAtItsDeadline() {
    RecurrentNode node =
        random
            .plain(kind, 1, 1, 0, 64, "forward")
            .with("X", Tensor.zeros(FLOAT, 2_000_000_000, 1, 0));
    node.wanted.retainAll(List.of("Y_h", "Y_c"));
    Session session = Session.open(node.model(FLOAT));
    RunOptions brief = RunOptions.defaults().withTimeout(Duration.ofMillis(20));
    assertThatThrownBy(() -> session.run(node.feeds(FLOAT), brief))
        .isInstanceOf(RunCancelledException.class);
  }

  private static float[] output(Map<String, Tensor> outputs, String name) {
    return Objects.requireNonNull(outputs.get(name)).toFloatArray();
  }

  private static Map<String, Tensor> run(RecurrentNode node, int threads) {
    return Session.open(node.model(FLOAT), SessionOptions.defaults().withThreads(threads))
        .run(node.feeds(FLOAT));
  }
}
