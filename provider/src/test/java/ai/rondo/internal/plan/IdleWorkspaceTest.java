package ai.rondo.internal.plan;

import static ai.rondo.internal.plan.Loops.count;
import static ai.rondo.internal.plan.Loops.input;
import static ai.rondo.internal.plan.Loops.loop;
import static ai.rondo.internal.plan.Loops.model;
import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Limits;
import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What one run leaves in a session must be nothing of its caller's, and no burden to the next. */
class IdleWorkspaceTest {
  @Test
  void keepsNeitherCapturedInputsNorSequences() {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Wire n = input(graph, "n");
    Wire x = input(graph, "x");
    Wire fed = input(graph, "sequence");
    Wire constant = graph.constant("c", Tensor.zeros(FLOAT, 4));
    Wire fixed = constant.apply("SequenceConstruct").apply("SequenceInsert", constant);
    Loops.Body inner =
        (body, i, carried) -> List.of(carried.get(0).apply("SequenceInsert", x), body.op("Neg", x));
    List<Wire> outputs =
        new ArrayList<>(
            loop(graph, n, List.of(fed), (body, i, carried) -> loop(body, n, carried, inner)));
    outputs.addAll(List.of(x.apply("SplitToSequence"), fixed.apply("SequenceInsert", x), fixed));
    Session session = Session.open(model(graph, outputs));

    List<WeakReference<Object>> arrays = new ArrayList<>(arraysOfARun(session));
    arrays.addAll(arraysOfARun(session));
    System.gc();
    assertThat(arrays).hasSize(2 * 12).allMatch(array -> array.refersTo(null));
    assertThat(session.outputs()).as("the session is still alive").hasSize(5);
  }

  /** Runs once, and returns the caller's arrays and those of the tensors that the run made. */
  private static List<WeakReference<Object>> arraysOfARun(Session session) {
    Tensor x = Tensor.zeros(FLOAT, 4);
    Tensor item = Tensor.zeros(FLOAT, 4);
    Map<String, Value> outputs =
        session.runValues(
            Map.of("n", count(2), "x", x, "sequence", new TensorSequence(FLOAT, List.of(item))),
            RunOptions.defaults());
    assertThat(tensors(outputs.get("y4"))).hasSize(2);
    return Stream.of(
            List.of(x, item),
            tensors(outputs.get("y0")),
            tensors(outputs.get("y2")),
            tensors(outputs.get("y3")).subList(2, 3))
        .flatMap(List::stream)
        .map(tensor -> new WeakReference<>(DenseTensor.from(tensor).array()))
        .toList();
  }

  private static List<Tensor> tensors(Value sequence) {
    return ((TensorSequence) sequence).tensors();
  }

  @Test
  void aRequestFitsTheLimitOrNotWhateverCameBefore() {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Wire x = input(graph, "x");
    List<Wire> sums = new ArrayList<>();
    for (String trips : List.of("n", "m")) {
      Loops.Body stack = (body, i, carried) -> List.of(body.op("Neg", x));
      // This reduction runs in Java, so no back end adds a copy of the loop's result to the count.
      sums.add(loop(graph, input(graph, trips), List.of(), stack).get(0).apply("ReduceProd"));
    }
    Model model = model(graph, sums);
    SessionOptions options =
        SessionOptions.defaults().withLimits(Limits.defaults().withMaxRunBytes(400_000));
    Session session = Session.open(model, options);
    Tensor ones = Tensor.of(new float[] {1}, 1);
    for (int round = 0; round < 2; round++) {
      for (int n : new int[] {30_000, 1, 15_000}) {
        Map<String, Tensor> inputs = Map.of("x", ones, "n", count(n), "m", count(30_001 - n));
        assertThat(session.run(inputs)).isEqualTo(Session.open(model, options).run(inputs));
      }
      assertThatThrownBy(
              () -> session.run(Map.of("x", ones, "n", count(30_000), "m", count(30_000))))
          .isInstanceOf(LimitExceededException.class)
          .hasMessageContaining("maxRunBytes");
    }
  }
}
