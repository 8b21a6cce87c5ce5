package ai.rondo.internal.plan;

import static ai.rondo.internal.plan.Loops.concat;
import static ai.rondo.internal.plan.Loops.count;
import static ai.rondo.internal.plan.Loops.input;
import static ai.rondo.internal.plan.Loops.loop;
import static ai.rondo.internal.plan.Loops.model;
import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Limits;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A loop's body may overwrite what it carries. That must save work and change no result. */
class CarriedValuesTest {
  private static final int TRIPS = 4;

  @Property(tries = 300, seed = "1")
  void aLoopAgreesWithItsBodyWrittenOut(@ForAll long seed) {
    GraphBuilder rolled = new GraphBuilder("g", 17);
    List<Wire> initial = List.of(input(rolled, "a"), input(rolled, "b"));
    Wire trips = rolled.constant("n", count(TRIPS));
    List<Wire> looped = loop(rolled, trips, initial, (body, i, s) -> iteration(body, s, seed));
    Session session = Session.open(model(rolled, looped));

    GraphBuilder flat = new GraphBuilder("g", 17);
    List<Wire> values = List.of(input(flat, "a"), input(flat, "b"));
    Wire sums = flat.constant("none", Tensor.zeros(FLOAT, 0, 1));
    for (int i = 0; i < TRIPS; i++) {
      values = iteration(flat, values.subList(0, 2), seed);
      sums = concat(0, sums, values.get(2).unsqueeze(0));
    }
    Session unrolled = Session.open(model(flat, List.of(values.get(0), values.get(1), sums)));

    Random random = new Random(seed);
    for (int run = 0; run < 3; run++) {
      Tensor a = Tensor.of(random.doubles(3, -1, 1).toArray(), 3).cast(FLOAT);
      Tensor before = a.cast(FLOAT);
      Map<String, Tensor> inputs = Map.of("a", a, "b", Tensor.of(new float[] {run, -1}, 2));
      assertThat(session.run(inputs)).isEqualTo(unrolled.run(inputs));
      assertThat(a).isEqualTo(before);
    }
  }

  /** Returns two vectors to carry and a sum, after random appends, updates, views and branches. */
  private static List<Wire> iteration(GraphBuilder graph, List<Wire> carried, long seed) {
    Random random = new Random(seed);
    List<Wire> values = new ArrayList<>(carried);
    for (int i = random.nextInt(1, 6); i > 0; i--) {
      values.add(change(graph, pick(values, random), pick(values, random), random, true));
    }
    return List.of(values.get(values.size() - 1), pick(values, random), sum(pick(values, random)));
  }

  private static Wire change(GraphBuilder graph, Wire a, Wire b, Random random, boolean mayBranch) {
    a = graph.wire(a.name());
    b = graph.wire(b.name());
    return switch (random.nextInt(mayBranch ? 9 : 8)) {
      case 0 -> concat(0, a, sum(b));
      case 1 -> concat(0, a, b).apply("Slice", graph.ints(-5), graph.ints(Long.MAX_VALUE));
      case 2 -> a.apply("ScatterElements", graph.ints(-1), sum(b));
      case 3 ->
          a.apply(
              "ScatterND",
              Map.of("reduction", Attribute.of("add")),
              graph.ints(0).unsqueeze(0),
              sum(b));
      case 4 -> a.unsqueeze(0).reshape(-1);
      case 5 -> a.apply("Slice", graph.ints(0), graph.ints(2));
      case 6 -> concat(0, sum(b), a);
      case 7 -> a.apply("Neg");
      default -> {
        Map<String, Attribute> branches = new HashMap<>();
        for (String name : List.of("then_branch", "else_branch")) {
          GraphBuilder branch = graph.subgraph(name);
          Wire result = change(branch, a, b, random, false);
          branch.output(result, ValueInfo.undeclared(result.name()));
          branches.put(name, Attribute.of(branch.build()));
        }
        yield sum(b)
            .apply("Greater", graph.constant("zero", Tensor.zeros(FLOAT)))
            .apply("If", branches);
      }
    };
  }

  private static Wire sum(Wire vector) {
    return vector.apply("ReduceSum");
  }

  private static Wire pick(List<Wire> values, Random random) {
    return values.get(random.nextInt(values.size()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"append", "prepend", "append columns", "append and negate"})
  void aGrowingTensorAllocatesInProportionToItsSize(String way) {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Wire block = input(graph, "block");
    Loops.Body grow =
        (body, i, carried) -> {
          Wire old = carried.get(0);
          return List.of(
              switch (way) {
                case "append" -> concat(0, old, block);
                case "prepend" -> concat(0, body.wire(block.name()), old);
                case "append columns" -> concat(1, old, block);
                default -> concat(0, old, block).apply("Neg");
              });
        };
    Session session =
        Session.open(
            model(graph, loop(graph, input(graph, "n"), List.of(block), grow)),
            SessionOptions.defaults().withThreads(1).withVectorKernels(false));
    Tensor square = Tensor.zeros(FLOAT, 32, 32);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    Tensor result = session.run(Map.of("n", count(499), "block", square)).get("y0");
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;
    assertThat(result.size()).isEqualTo(500 * square.size());
    // A new array in each iteration would come to 250 times the result.
    assertThat(allocated).isLessThan(40L * Float.BYTES * result.size());
  }

  @Test
  void anUpdateCopiesNoTable() {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Wire row = input(graph, "row");
    List<Wire> table =
        loop(
            graph,
            input(graph, "n"),
            List.of(input(graph, "table")),
            (body, i, carried) -> List.of(carried.get(0).apply("ScatterND", i.reshape(1), row)));
    // This leaves room for the carried table and the result, and not for a third.
    Limits limits = Limits.defaults().withMaxRunBytes(5 * 4096 / 2);
    Session session =
        Session.open(model(graph, table), SessionOptions.defaults().withLimits(limits));
    Map<String, Tensor> inputs =
        Map.of(
            "n", count(2),
            "table", Tensor.zeros(FLOAT, 512, 2),
            "row", Tensor.of(new float[] {1, 2}, 2));
    assertThat(session.run(inputs).get("y0").toFloatArray()).startsWith(1, 2, 1, 2, 0, 0);
  }

  @Test
  void theTrialRunOfALoopWithNoIterationsChangesNothing() {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Loops.Body update =
        (body, i, carried) -> {
          Wire one = body.constant("one", Tensor.of(new float[] {1}, 1));
          Wire next = carried.get(0).apply("ScatterElements", body.ints(0), one);
          return List.of(next, sum(next));
        };
    Session session =
        Session.open(
            model(graph, loop(graph, input(graph, "n"), List.of(input(graph, "x")), update)));
    Tensor x = Tensor.zeros(FLOAT, 2);
    assertThat(session.run(Map.of("n", count(0), "x", x)))
        .isEqualTo(Map.of("y0", Tensor.zeros(FLOAT, 2), "y1", Tensor.zeros(FLOAT, 0, 1)));
  }
}
