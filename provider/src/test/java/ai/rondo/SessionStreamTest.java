package ai.rondo;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.RondoException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

/** Streams over a model that takes and returns its state. */
class SessionStreamTest {
  private static final int ROUNDS = 6;
  private static final Map<String, String> PAIRS =
      Map.of("total", "sum", "last", "previous", "delayed", "older");

  /** Written by the first release. Every later one must restore it. */
  private static final String GOLDEN =
      "524e445300000001c48215368b8979631b5d210972c726785e7ca3aedf236d30a58dbe53f0b15842"
          + "000000030000000100000001000000023f800000400000000000000100000001000000024040000000000000"
          + "00000001000000010000000241000000408000008622af10";

  private final Session session = Session.open(model(2, "n"));

  /** total = sum + gain * table[id], beside a delay line whose outputs are views of its inputs. */
  private static Model model(float gain, String stateSize) {
    GraphBuilder builder = new GraphBuilder("sums", 17);
    Wire table = builder.constant("table", Tensor.of(new float[] {0, 1, 2, 3}, 4));
    Wire x = table.apply("Gather", builder.input(ValueInfo.tensor("id", INT64, "n")));
    Wire sum = builder.input(ValueInfo.tensor("sum", FLOAT, stateSize));
    Wire previous = builder.input(ValueInfo.tensor("previous", FLOAT, stateSize));
    Wire older = builder.input(ValueInfo.tensor("older", FLOAT, stateSize));
    builder.output(
        sum.add(x.mul(builder.constant("gain", Tensor.of(new float[] {gain})))),
        ValueInfo.undeclared("total"));
    builder.output(x, ValueInfo.undeclared("last"));
    builder.output(previous, ValueInfo.undeclared("delayed"));
    builder.output(older, ValueInfo.undeclared("y"));
    return builder.buildModel();
  }

  private static Map<String, Tensor> ids(long... ids) {
    return Map.of("id", Tensor.of(ids, ids.length));
  }

  private static float[] step(SessionStream stream, String output, long... ids) {
    return Objects.requireNonNull(stream.step(ids(ids)).get(output)).toFloatArray();
  }

  /**
   * Takes the least of several rounds, as the JVM itself allocates once in a while as it warms up.
   */
  private static long allocatedBy(Runnable work) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long least = Long.MAX_VALUE;
    for (int round = 0; round < ROUNDS; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      work.run();
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
    return least;
  }

  @Test
  void carriesResetsAndCopies() {
    SessionStream stream = session.stream(PAIRS);
    assertThat(step(stream, "total", 1, 2)).containsExactly(2, 4);
    SessionStream copy = stream.copy();
    assertThat(step(stream, "total", 3, 3)).containsExactly(8, 10);
    assertThat(step(copy, "total", 1, 0)).containsExactly(4, 4);
    stream.reset();
    assertThat(step(stream, "total", 1)).containsExactly(2);
  }

  @Test
  void warmingUpNeedsNoStateAndLeavesTheStreamWhereItWas() {
    SessionStream stream = session.stream(PAIRS);
    assertThat(step(stream, "total", 1, 2)).containsExactly(2, 4);
    stream.warmUp(ids(2, 2), Duration.ofMillis(50));
    assertThat(step(stream, "total", 3, 3)).containsExactly(8, 10);
  }

  @Test
  void statesMayPassIntoOneAnother() {
    SessionStream stream = session.stream(PAIRS);
    for (int t = 0; t < 9; t++) {
      assertThat(step(stream, "y", t % 4)).containsExactly(Math.max(t - 2, 0) % 4);
    }
  }

  @Test
  void sizesUnnamedDimensionsFromTheInputs() {
    assertThat(step(Session.open(model(2, "")).stream(PAIRS), "y", 1, 2, 3))
        .containsExactly(0, 0, 0);
  }

  @Test
  void startsFromACopyOfGivenStates() {
    float[] initial = {10};
    SessionStream stream = session.stream(PAIRS, Map.of("sum", Tensor.wrap(initial, 1)));
    initial[0] = 99;
    assertThat(step(stream, "total", 1)).containsExactly(12);
    stream.reset();
    assertThat(step(stream, "total", 2)).containsExactly(14);
  }

  @Test
  void aFailedStepChangesNothing() {
    SessionStream stream = session.stream(PAIRS);
    step(stream, "y", 1);
    byte[] before = stream.snapshot();
    float[] buffer = {-1};
    Tensor total = Tensor.wrap(buffer, 1);
    refuses("index 4", () -> stream.step(ids(4), Map.of("total", total)));
    refuses(
        "expected float[1]",
        () -> stream.step(ids(1), Map.of("total", total, "y", Tensor.zeros(FLOAT, 2))));
    refuses(
        "\"z\" is not an output", () -> stream.step(ids(1), Map.of("total", total, "z", total)));
    refuses("\"id\" is missing", () -> stream.step(Map.of()));
    refuses(
        "\"sum\" is not an input of a step",
        () -> stream.step(Map.of("id", Tensor.zeros(INT64, 1), "sum", total)));
    refuses("expected int64[n]", () -> stream.step(Map.of("id", total)));
    assertThat(stream.snapshot()).isEqualTo(before);
    assertThat(buffer).containsExactly(-1);
  }

  @Test
  void refusesBadPairs() {
    refuses("\"nope\" is not an output", () -> session.stream(Map.of("nope", "sum")));
    refuses("\"nope\" is not an input", () -> session.stream(Map.of("total", "nope")));
    refuses("more than one", () -> session.stream(Map.of("total", "sum", "y", "sum")));
    refuses("no pairs", () -> session.stream(Map.of()));
    refuses("\"id\" is not a state", () -> session.stream(PAIRS, ids(1)));
    refuses(
        "expected float[n]", () -> session.stream(PAIRS, Map.of("sum", Tensor.zeros(INT64, 1))));
  }

  @Test
  void aWarmStepIntoBuffersAllocatesNothing() {
    SessionStream stream = session.stream(PAIRS);
    long[] id = {0};
    float[] total = {0};
    Map<String, Tensor> inputs = Map.of("id", Tensor.wrap(id, 1));
    Map<String, Tensor> outputs = Map.of("total", Tensor.wrap(total, 1));
    int steps = 20_000;
    Runnable work =
        () -> {
          for (int t = 0; t < steps; t++) {
            id[0] = t % 4;
            stream.step(inputs, outputs);
          }
        };
    assertThat(allocatedBy(work)).isZero();
    assertThat(total).containsExactly(ROUNDS * 3 * steps);
  }

  @Test
  void aLoopWithASlidingSliceAllocatesNothingEither() {
    GraphBuilder builder = new GraphBuilder("running", 17);
    Wire x = builder.input(ValueInfo.tensor("x", FLOAT, "500"));
    Wire sum = builder.input(ValueInfo.tensor("sum", FLOAT, "1"));
    GraphBuilder body = builder.subgraph("body");
    Wire i = body.input(ValueInfo.tensor("i", INT64, "1"));
    body.output(body.input(ValueInfo.undeclared("go")), ValueInfo.undeclared("again"));
    Wire next =
        body.input(ValueInfo.undeclared("so far")).add(body.op("Slice", x, i, i.add(body.ints(1))));
    body.output(next, ValueInfo.undeclared("next"));
    body.output(next, ValueInfo.undeclared("scanned"));
    List<Wire> results =
        builder.op(
            "Loop",
            Map.of("body", Attribute.of(body.build())),
            2,
            List.of(builder.ints(500), builder.wire(""), sum));
    builder.output(results.get(0), ValueInfo.undeclared("total"));
    builder.output(results.get(1), ValueInfo.undeclared("y"));
    // Vector kernels allocate until the JVM has compiled them.
    SessionStream stream =
        Session.open(builder.buildModel(), SessionOptions.defaults().withVectorKernels(false))
            .stream(Map.of("total", "sum"));
    float[] ones = new float[500];
    Arrays.fill(ones, 1);
    float[] y = new float[500];
    Map<String, Tensor> inputs = Map.of("x", Tensor.wrap(ones, 500));
    Map<String, Tensor> outputs = Map.of("y", Tensor.wrap(y, 500, 1));
    Runnable work =
        () -> {
          for (int t = 0; t < 100; t++) {
            stream.step(inputs, outputs);
          }
        };
    assertThat(allocatedBy(work)).isZero();
    assertThat(y[499]).isEqualTo(ROUNDS * 100 * 500);
  }

  @Test
  void idleStreamsCostLittleMoreThanTheirStates() {
    Session fixed = Session.open(model(2, "256"));
    Tensor zeros = Tensor.zeros(FLOAT, 256);
    Map<String, Tensor> inputs =
        Map.of("id", Tensor.zeros(INT64, 256), "previous", zeros, "older", zeros);
    List<SessionStream> streams = new ArrayList<>();
    fixed.stream(Map.of("total", "sum")).step(inputs, Map.of());
    long before = usedHeap();
    for (int i = 0; i < 10_000; i++) {
      streams.add(fixed.stream(Map.of("total", "sum")));
      streams.get(i).step(inputs, Map.of());
    }
    assertThat((usedHeap() - before) / streams.size()).isLessThan(256 * Float.BYTES + 400);
    assertThat(streams.get(0).step(inputs)).containsEntry("total", zeros);
  }

  private static long usedHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  @Test
  void aSnapshotOfTheFirstReleaseRestores() {
    SessionStream stream = session.stream(PAIRS);
    step(stream, "y", 1, 2);
    step(stream, "y", 3, 0);

    Model renamed = model(2, "n").withMetadata(new Metadata("another producer", "", "", Map.of()));
    SessionStream restored = Session.open(ModelFiles.toBytes(renamed)).stream(PAIRS);
    restored.restore(HexFormat.of().parseHex(GOLDEN));
    assertThat(restored.step(ids(1, 1))).isEqualTo(stream.step(ids(1, 1)));
  }

  @Test
  void refusesSnapshotsOfOtherModelsAndStreams() {
    byte[] golden = HexFormat.of().parseHex(GOLDEN);
    refuses("different model", () -> Session.open(model(3, "n")).stream(PAIRS).restore(golden));
    refuses(
        "other states",
        () ->
            session.stream(Map.of("last", "sum", "total", "previous", "delayed", "older"))
                .restore(golden));
    golden[7] = 3;
    refuses("version 3, expected 2", () -> session.stream(PAIRS).restore(golden));
  }

  @Test
  void refusesEveryTruncatedOrAlteredSnapshot() {
    byte[] golden = HexFormat.of().parseHex(GOLDEN);
    SessionStream stream = session.stream(PAIRS);
    stream.restore(golden);
    byte[] restored = stream.snapshot();
    for (int i = 0; i < golden.length; i++) {
      byte[] truncated = Arrays.copyOf(golden, i);
      byte[] altered = golden.clone();
      altered[i] ^= 0x40;
      refuses("snapshot", () -> stream.restore(truncated));
      refuses("snapshot", () -> stream.restore(altered));
    }
    assertThat(stream.snapshot()).isEqualTo(restored);
  }

  @Test
  void refusesBadCountsEvenUnderARightChecksum() {
    SessionStream stream = session.stream(PAIRS);
    // The number of states, then the first one's type, rank and size.
    for (int offset = 40; offset < 56; offset += Integer.BYTES) {
      for (int value : new int[] {-1, 0, 7, Integer.MAX_VALUE}) {
        ByteBuffer altered = ByteBuffer.wrap(HexFormat.of().parseHex(GOLDEN)).putInt(offset, value);
        CRC32 crc = new CRC32();
        crc.update(altered.array(), 0, altered.limit() - Integer.BYTES);
        altered.putInt(altered.limit() - Integer.BYTES, (int) crc.getValue());
        assertThatThrownBy(() -> stream.restore(altered.array()))
            .isInstanceOf(RondoException.class);
      }
    }
  }

  private static void refuses(String message, Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining(message);
  }
}
