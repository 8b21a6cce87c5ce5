package ai.rondo;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A session inside a busy server. Work is measured in bytes, which unlike time repeat exactly. */
class HeavyLoadTest {
  private static final long SLACK = 1 << 20;
  private static final RunOptions FINAL_STATE = RunOptions.defaults().withOutputs(List.of("h"));

  private static Tensor noise(long seed, int... shape) {
    return Tensor.wrap(new Random(seed).doubles(Shapes.size(shape), -0.3, 0.3).toArray(), shape)
        .cast(FLOAT);
  }

  /** An LSTM with I = H, whose outputs are y, for every step, and the final h. */
  private static Model lstm(int size, boolean withLengths) {
    GraphBuilder builder = new GraphBuilder("g", 17);
    List<Wire> operands =
        List.of(
            builder.input(ValueInfo.tensor("x", FLOAT, "T", "N", "I")),
            builder.constant("w", noise(1, 1, 4 * size, size)),
            builder.constant("r", noise(2, 1, 4 * size, size)),
            builder.wire(""),
            withLengths
                ? builder.input(ValueInfo.tensor("lengths", ElementType.INT32, "N"))
                : builder.wire(""));
    List<Wire> results = builder.op("LSTM", Map.of(), 2, operands);
    builder.output(results.get(0).tanh(), ValueInfo.undeclared("y"));
    builder.output(results.get(1), ValueInfo.undeclared("h"));
    return builder.buildModel();
  }

  /** The bytes of live objects. The heap's own figure rounds large arrays up to whole regions. */
  private static long heap() {
    try {
      String histogram =
          (String)
              ManagementFactory.getPlatformMBeanServer()
                  .invoke(
                      new ObjectName("com.sun.management:type=DiagnosticCommand"),
                      "gcClassHistogram",
                      new Object[] {null},
                      new String[] {String[].class.getName()});
      String total = histogram.strip();
      return Long.parseLong(total.substring(total.lastIndexOf(' ') + 1));
    } catch (JMException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The first histogram's own classes and caches would count as growth. */
  @BeforeAll
  static void loadTheHistogram() {
    heap();
  }

  private static long heapWith(Object alive) {
    try {
      return heap();
    } finally {
      Reference.reachabilityFence(alive);
    }
  }

  private static long allocatedBy(Runnable work) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    work.run();
    return threads.getCurrentThreadAllocatedBytes() - before;
  }

  /** Scalar kernels allocate nothing even before they are compiled. */
  private static Session scalar(Model model) {
    return Session.open(model, SessionOptions.defaults().withThreads(1).withVectorKernels(false));
  }

  private static Map<String, Tensor> request(int kind, int length) {
    int[] lengths = new int[1 + kind % 5];
    Arrays.fill(lengths, length);
    return Map.of(
        "x",
        noise(kind, 3 + kind, lengths.length, 48),
        "lengths",
        Tensor.of(lengths, lengths.length));
  }

  @Test
  void sixteenThreadsGetTheSingleThreadedAnswers() throws InterruptedException, ExecutionException {
    Model model = lstm(48, true);
    Session alone = Session.open(model, SessionOptions.defaults().withThreads(1));
    List<Map<String, Tensor>> expected =
        IntStream.range(0, 24).mapToObj(kind -> alone.run(request(kind, 2 + kind))).toList();
    Session shared = Session.open(model, SessionOptions.defaults().withThreads(4));
    List<Callable<Integer>> clients = new ArrayList<>();
    for (int client = 0; client < 16; client++) {
      Random random = new Random(client);
      clients.add(
          () -> {
            int right = 0;
            for (int call = 0; call < 60; call++) {
              int kind = random.nextInt(expected.size());
              if (call % 4 == 0) {
                assertThatThrownBy(() -> shared.run(request(kind, 99)))
                    .isInstanceOf(InvalidDataException.class);
              }
              right += shared.run(request(kind, 2 + kind)).equals(expected.get(kind)) ? 1 : 0;
            }
            return right;
          });
    }
    ExecutorService executor = Executors.newFixedThreadPool(clients.size());
    try {
      for (Future<Integer> right : executor.invokeAll(clients)) {
        assertThat(right.get()).isEqualTo(60);
      }
    } finally {
      executor.shutdown();
    }
  }

  @Test
  void heapStaysFlatOverAMillionStreamSteps() {
    SessionStream stream = Session.open(lstm(4, false)).stream();
    Map<String, Tensor> frame = Map.of("x", noise(3, 1, 1, 4));
    stream.step(frame);
    long before = heap();
    for (int step = 0; step < 1_000_000; step++) {
      stream.step(frame);
    }
    assertThat(heapWith(stream) - before).isLessThan(SLACK);
  }

  @Test
  void heapStaysFlatOverTenThousandShapes() {
    Session session = Session.open(lstm(1, false));
    session.run(Map.of("x", Tensor.zeros(FLOAT, 1, 1, 1)));
    long before = heap();
    for (int shape = 0; shape < 10_000; shape++) {
      session.run(Map.of("x", Tensor.zeros(FLOAT, 1 + shape % 100, 1 + shape / 100, 1)));
    }
    // The few workspaces that are kept hold the largest shapes.
    assertThat(heapWith(session) - before).isLessThan(4 * SLACK);
  }

  @Test
  void droppedSessionsLeaveNothingBehind() {
    byte[] model = ModelFiles.toBytes(lstm(32, false));
    Map<String, Tensor> inputs = Map.of("x", noise(3, 2, 1, 32));
    Session.open(model).run(inputs);
    long before = heap();
    for (int i = 0; i < 1000; i++) {
      Session.open(model).run(inputs);
    }
    assertThat(heap() - before).isLessThan(SLACK);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void threadsThatHaveRunKeepNothing(boolean vector) throws Exception {
    Session session =
        Session.open(lstm(128, false), SessionOptions.defaults().withVectorKernels(vector));
    Map<String, Tensor> inputs = Map.of("x", noise(3, 16, 1, 128));
    session.run(inputs);
    ExecutorService threads = Executors.newFixedThreadPool(40);
    try {
      long before = heap();
      // Each task starts another thread, and all of them stay alive.
      for (int i = 0; i < 40; i++) {
        threads.submit(() -> session.run(inputs)).get();
      }
      assertThat(heapWith(session) - before).isLessThan(SLACK / 4);
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void aSessionHoldsLittleMoreThanTwiceItsWeights() {
    byte[] model = ModelFiles.toBytes(lstm(640, false));
    Map<String, Tensor> inputs = Map.of("x", noise(3, 1, 1, 640));
    Session.open(model).run(inputs);
    long before = heap();
    Session session = Session.open(model);
    session.run(inputs);
    session.run(inputs, FINAL_STATE);
    long held = heapWith(session) - before;
    assertThat(held).isBetween((long) model.length, (long) (2.2 * model.length));
  }

  @Test
  void finalStatesNeedNoMoreMemoryForALongerSequence() {
    Session session = scalar(lstm(16, false));
    session.run(Map.of("x", noise(3, 1, 1, 16)), FINAL_STATE);
    Map<String, Tensor> usual = Map.of("x", noise(3, 1000, 1, 16));
    Map<String, Tensor> longer = Map.of("x", noise(3, 10_000, 1, 16));
    assertThat((double) allocatedBy(() -> session.run(longer, FINAL_STATE)))
        .isLessThan(1.2 * (double) allocatedBy(() -> session.run(usual, FINAL_STATE)));
  }

  @Test
  void memoryIsLinearInStepsAndRows() {
    Session session = scalar(lstm(16, false));
    session.run(Map.of("x", noise(3, 1, 1, 16)));
    long[] bytes =
        Stream.of(noise(3, 100, 8, 16), noise(3, 1000, 8, 16), noise(3, 100, 80, 16))
            .mapToLong(x -> allocatedBy(() -> session.run(Map.of("x", x))))
            .toArray();
    assertThat(Math.max(bytes[1], bytes[2])).isLessThan(11 * bytes[0]);
  }

  @Test
  void loadingAndRunningAreLinearInTheNodeCount() {
    long[] bytes =
        IntStream.of(2000, 2000, 20_000)
            .mapToLong(
                nodes -> {
                  GraphBuilder builder = new GraphBuilder("g", 17);
                  Wire value = builder.input(ValueInfo.tensor("x", FLOAT, "4"));
                  for (int i = 0; i < nodes; i += 2) {
                    value = value.add(builder.constant("c", noise(i, 4)).tanh());
                  }
                  builder.output(value, ValueInfo.undeclared("y"));
                  byte[] model = ModelFiles.toBytes(builder.buildModel());
                  return allocatedBy(
                      () ->
                          Session.open(model, SessionOptions.defaults().withVectorKernels(false))
                              .run(Map.of("x", noise(0, 4))));
                })
            .toArray();
    assertThat(bytes[2]).isLessThan(12 * bytes[1]);
  }
}
