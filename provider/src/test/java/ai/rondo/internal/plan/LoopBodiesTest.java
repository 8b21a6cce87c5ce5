package ai.rondo.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.NodeProfile;
import ai.rondo.Session;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a loop learns of its body: shapes when it has no trips, and operations when it has. */
class LoopBodiesTest {
  private static final Tensor H = Tensor.of(new float[] {1, 2, 3}, 1, 3);

  private final GraphBuilder graph = new GraphBuilder("loop", 17);
  private final Wire x = Loops.input(graph, "x");
  private final Wire trips =
      x.apply("Shape").apply("Gather", graph.constant("zero", Loops.count(0)));

  /** Adds h = x[i] · W + h for every step, in a body that declares no types. */
  private List<Wire> recurrence(GraphBuilder in, Wire first) {
    Wire w = graph.constant("w", Tensor.zeros(ElementType.FLOAT, 4, 3));
    return Loops.loop(
        in,
        trips,
        List.of(first),
        (body, i, carried) -> {
          Wire next = body.op("Gather", x, i).matMul(w).add(carried.get(0));
          return List.of(next, next);
        });
  }

  private static Map<String, Tensor> steps(int count) {
    return Map.of("x", Tensor.zeros(ElementType.FLOAT, count, 1, 4));
  }

  @Test
  void noTripsGiveEmptyOutputsOfTheRightShape() {
    Session session = Session.open(Loops.model(graph, recurrence(graph, graph.constant("h", H))));
    for (int count : new int[] {0, 2, 0, 0, 1}) {
      Map<String, Tensor> outputs = session.run(steps(count));
      assertThat(outputs.get("y0")).isEqualTo(H);
      assertThat(outputs.get("y1")).hasToString("float[" + count + ",1,3]");
    }
  }

  @Test
  void aProfileCountsEveryTripOfNestedLoops() {
    List<Wire> outer =
        Loops.loop(
            graph,
            trips,
            List.of(graph.constant("h", H)),
            (body, i, carried) -> recurrence(body, carried.get(0)).subList(0, 1));
    Session session = Session.open(Loops.model(graph, outer));
    for (int runs : new int[] {1, 3}) {
      assertThat(session.profile(steps(5), runs).stream().mapToLong(NodeProfile::flops).sum())
          .isEqualTo(5 * 5 * (2 * 4 * 3 + 3));
    }
  }
}
