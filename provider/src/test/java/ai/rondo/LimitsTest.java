package ai.rondo;

import static ai.rondo.tensor.ElementType.BOOL;
import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.RunCancelledException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class LimitsTest {
  private static final Map<String, Tensor> FOREVER = count(Long.MAX_VALUE);

  private static Map<String, Tensor> count(long n) {
    return Map.of("n", Tensor.of(new long[] {n}, 1));
  }

  private static Session open(Model model, Limits limits) {
    return Session.open(model, SessionOptions.defaults().withLimits(limits));
  }

  /** n zeros; or, if the count is given, that many, which folding would compute at load. */
  private static Model fill(long... constantCount) {
    GraphBuilder builder = new GraphBuilder("g", 17);
    Wire n = builder.input(ValueInfo.tensor("n", INT64, "1"));
    builder.add(
        Node.of(
                "ConstantOfShape",
                List.of((constantCount.length > 0 ? builder.ints(constantCount) : n).name()),
                List.of("y"))
            .withName("filler"));
    builder.output(builder.wire("y"), ValueInfo.undeclared("y"));
    return builder.buildModel();
  }

  /** Counts to n in a Loop. */
  private static Model counter() {
    GraphBuilder builder = new GraphBuilder("g", 17);
    Wire n = builder.input(ValueInfo.tensor("n", INT64, "1"));
    GraphBuilder body = builder.subgraph("body");
    body.input(ValueInfo.tensor("i", INT64));
    body.output(body.input(ValueInfo.tensor("go", BOOL)), ValueInfo.tensor("goOn", BOOL));
    body.output(
        body.input(ValueInfo.undeclared("sum")).add(body.ints(1)), ValueInfo.undeclared("next"));
    builder.output(
        n.apply(
            "Loop", Map.of("body", Attribute.of(body.build())), builder.wire(""), builder.ints(0)),
        ValueInfo.undeclared("y"));
    return builder.buildModel();
  }

  private static Session endless() {
    return open(counter(), Limits.defaults().withMaxLoopIterations(Long.MAX_VALUE));
  }

  @Test
  void boundsTheElementsOfATensor() {
    Session session = open(fill(), Limits.defaults().withMaxTensorElements(100));
    assertThatThrownBy(() -> session.run(count(101)))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContainingAll("filler", "101", "maxTensorElements");
    assertThat(session.run(count(100)).get("y")).isEqualTo(Tensor.zeros(FLOAT, 100));
    assertThatThrownBy(() -> session.run(FOREVER)).isInstanceOf(LimitExceededException.class);
  }

  @Test
  void workingMemoryIsNotATensor() {
    GraphBuilder graph = new GraphBuilder("product", 17);
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "3", "3"));
    graph.output(x.matMul(x), ValueInfo.undeclared("y"));
    Limits limits = Limits.defaults().withMaxTensorElements(9);
    Session session =
        Session.open(graph.buildModel(), SessionOptions.defaults().withLimits(limits));
    Tensor zeros = Tensor.zeros(FLOAT, 3, 3);
    assertThat(session.run(Map.of("x", zeros))).containsValue(zeros);
  }

  @Test
  void foldingDoesNotGetRoundALimit() {
    Session session = open(fill(101), Limits.defaults().withMaxTensorElements(100));
    assertThatThrownBy(() -> session.run(count(0)))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("filler");
  }

  @Test
  void boundsTheMemoryOfARunButNotThatOfRunsBeforeIt() {
    Session session = open(fill(), Limits.defaults().withMaxRunBytes(4000));
    for (int n = 1; n <= 1000; n += 37) {
      assertThat(session.run(count(n)).get("y").size()).isEqualTo(n);
    }
    assertThatThrownBy(() -> session.run(count(1001)))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContainingAll("4004 bytes", "maxRunBytes");
  }

  @Test
  void boundsTheAxesOfATensor() {
    GraphBuilder builder = new GraphBuilder("g", 17);
    builder.output(
        builder.input(ValueInfo.undeclared("shape")).apply("ConstantOfShape"),
        ValueInfo.undeclared("y"));
    Session session = Session.open(builder.buildModel());
    assertThatThrownBy(() -> session.run(Map.of("shape", Tensor.zeros(INT64, 100_000))))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageEndingWith("a shape has 100000 axes, expected at most 128");
  }

  @Test
  void countsEveryCopyOfAnOutput() {
    GraphBuilder builder = new GraphBuilder("g", 17);
    Wire zeros = builder.input(ValueInfo.undeclared("n")).apply("ConstantOfShape");
    for (int i = 0; i < 100; i++) {
      builder.output(zeros.apply("Identity"), ValueInfo.undeclared("y" + i));
    }
    Session session = open(builder.buildModel(), Limits.defaults().withMaxRunBytes(4000));
    assertThat(session.run(count(10))).hasSize(100);
    assertOverBudget(() -> session.run(count(11)));
  }

  @Test
  void countsAllOfAStreamsFirstStates() {
    GraphBuilder builder = new GraphBuilder("g", 17);
    for (String name : List.of("a", "b")) {
      builder.output(
          builder.input(ValueInfo.tensor(name, FLOAT, "600")),
          ValueInfo.undeclared("next_" + name));
    }
    SessionStream stream =
        open(builder.buildModel(), Limits.defaults().withMaxRunBytes(4000)).stream(
            Map.of("next_a", "a", "next_b", "b"));
    assertOverBudget(() -> stream.step(Map.of())).hasMessageStartingWith("state");
  }

  @Test
  void countsTheTablesThatOperatorsMake() {
    Limits limits = Limits.defaults().withMaxRunBytes(20_000);
    GraphBuilder pool = new GraphBuilder("g", 17);
    pool.output(
        pool.input(ValueInfo.undeclared("x"))
            .apply("MaxPool", Map.of("kernel_shape", Attribute.ints(10_000))),
        ValueInfo.undeclared("y"));
    assertOverBudget(
        () -> open(pool.buildModel(), limits).run(Map.of("x", Tensor.zeros(FLOAT, 1, 1, 10_000))));
  }

  private static AbstractThrowableAssert<?, ?> assertOverBudget(ThrowingCallable run) {
    return assertThatThrownBy(run)
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("maxRunBytes");
  }

  @Test
  void boundsTheModelsSize() {
    byte[] bytes = ModelFiles.toBytes(fill());
    SessionOptions options =
        SessionOptions.defaults().withLimits(Limits.defaults().withMaxModelBytes(bytes.length - 1));
    assertThatThrownBy(() -> Session.open(bytes, options))
        .isInstanceOf(LimitExceededException.class);
  }

  @Test
  void boundsALoop() {
    Session session = open(counter(), Limits.defaults().withMaxLoopIterations(50));
    assertThat(session.run(count(50)).get("y").toLongArray()).containsExactly(50);
    assertThatThrownBy(() -> session.run(count(51)))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("50");
  }

  @Test
  void stopsAtTheDeadlineAndRunsAgain() {
    Session session = endless();
    assertThatThrownBy(
            () -> session.run(FOREVER, RunOptions.defaults().withTimeout(Duration.ofMillis(20))))
        .isInstanceOf(RunCancelledException.class)
        .hasMessageContaining("deadline of 20 ms");
    assertThat(session.run(count(3)).get("y").toLongArray()).containsExactly(3);
  }

  @Test
  void stopsWhenInterruptedAndLeavesTheFlagSet() throws InterruptedException, ExecutionException {
    Session session = endless();
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              assertThatThrownBy(() -> session.run(FOREVER))
                  .isInstanceOf(RunCancelledException.class)
                  .hasMessageContaining("interrupted");
              return Thread.currentThread().isInterrupted();
            });
    Thread thread = new Thread(task);
    thread.start();
    thread.join(20);
    thread.interrupt();
    assertThat(task.get()).isTrue();
  }

  @Test
  void refusesALimitBelowOne() {
    assertThatThrownBy(() -> Limits.defaults().withMaxNesting(0))
        .isInstanceOf(InvalidDataException.class)
        .hasMessage("maxNesting is 0, expected at least 1");
  }
}
