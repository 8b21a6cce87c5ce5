package ai.rondo.internal.plan;

import static ai.rondo.internal.plan.Loops.concat;
import static ai.rondo.internal.plan.Loops.count;
import static ai.rondo.internal.plan.Loops.input;
import static ai.rondo.internal.plan.Loops.loop;
import static ai.rondo.tensor.ElementType.DOUBLE;
import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * On the native kernels, values cross between the heap and the back end's memory, and a replay must
 * repeat each crossing. Every run here has new data. It must give the bits of a fresh session, and
 * be close to what the scalar kernels give. Sin and CumSum stand for the operators in Java.
 */
class HeapBoundaryTest {
  private static final int WIDTH = 19;
  private static final int RUNS = 8;

  private final Random random = new Random(1);
  private final GraphBuilder graph = new GraphBuilder("g", 21);
  private final Wire x = input(graph, "x");

  @Test
  void anOperatorInJavaBetweenNativeOnes() {
    Wire first = x.matMul(weights(graph)).tanh();
    Wire java = first.apply("Sin");
    // The first value is read on both sides, and so are the input and the result from Java.
    Wire sum = java.mul(first).add(x.apply("Sin")).add(x);
    check(List.of(sum.sigmoid(), java, cumulated(graph, sum), first), run -> Map.of("x", rows(3)));
  }

  @Test
  void guardsThatFailInTheMiddleOfARun() {
    Wire before = x.matMul(weights(graph)).tanh();
    Wire chosen =
        either(
            graph,
            x,
            g -> g.wire(before.name()).apply("Sin"),
            g -> g.wire(before.name()).add(x).sigmoid());
    Wire part = chosen.add(before).apply("Slice", graph.ints(0), input(graph, "end"));
    Wire places = cast(x.apply("Relu").apply("NonZero"), FLOAT).mul(scalar(graph, 0.1f)).tanh();
    check(
        List.of(part.tanh().mul(part), places, before.mul(chosen)),
        run -> Map.of("x", rows(4), "end", Tensor.of(new long[] {1 + run / 2 % 3}, 1)));
  }

  @Test
  void aLoopSeesCapturesThatChangeBetweenRuns() {
    Wire offHeap = x.tanh();
    Wire onHeap = x.apply("Sin");
    Wire trips = input(graph, "trips");
    List<Wire> results =
        loop(
            graph,
            trips,
            List.of(offHeap),
            (body, i, carried) -> {
              Wire mixed =
                  carried.get(0).matMul(weights(body)).add(offHeap).mul(onHeap).add(x).tanh();
              // What the inner loop captures changes on each trip of the outer one.
              Wire inner =
                  loop(
                          body,
                          body.constant("two", count(2)),
                          List.of(mixed),
                          (nested, j, state) -> List.of(state.get(0).mul(mixed).sub(onHeap).tanh()))
                      .get(0);
              Wire next =
                  either(
                      body,
                      inner,
                      g -> g.wire(inner.name()).mul(x),
                      g -> g.wire(offHeap.name()).sub(inner));
              return List.of(next, mixed);
            });
    check(
        List.of(results.get(0).add(offHeap), results.get(1).tanh()),
        run -> Map.of("x", rows(2), "trips", count(1 + run / 2)));
  }

  @Test
  void aLoopWhoseCarriedValueGrows() {
    Wire captured = x.sigmoid();
    List<Wire> results =
        loop(
            graph,
            input(graph, "trips"),
            List.of(x, x.tanh()),
            (body, i, carried) -> {
              Wire state = carried.get(1).mul(captured).add(x).tanh();
              Wire grown = concat(0, carried.get(0), state);
              return List.of(grown, state.add(grown.tanh().apply("ReduceMean", body.ints(0))));
            });
    check(results, run -> Map.of("x", rows(1), "trips", count(2 + run % 3 * 4)));
  }

  @Test
  void aResultInPlaceSpoilsNoOtherCopy() {
    Wire where = input(graph, "where");
    Wire update = input(graph, "update");
    Wire offHeap = x.tanh();
    Wire view = offHeap.reshape(-1, WIDTH);
    Wire java = offHeap.apply("Sin");
    List<Wire> outputs = new ArrayList<>();
    // Each of these is overwritten by its last reader: only the view must be copied first.
    for (Wire target : List.of(offHeap, java, java.add(x), x, x.apply("Cos"))) {
      outputs.add(target.apply("ScatterND", where, update.sigmoid()).add(update));
    }
    outputs.add(view.mul(view));
    check(
        outputs,
        run ->
            Map.of(
                "x", rows(5), "update", rows(1), "where", Tensor.of(new long[] {run % 5}, 1, 1)));
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT16", "BFLOAT16"})
  void narrowFloatsAreRoundedAfterEachNode(ElementType type) {
    // These operators are exact in float, so every back end rounds the same values.
    Wire narrow = cast(x, type);
    Wire third = graph.constant("third", Tensor.of(new float[] {1f / 3}).cast(type));
    Wire product = narrow.mul(third).add(narrow).mul(narrow);
    Wire java = cumulated(graph, product).div(third).sub(product);
    check(
        List.of(product, java.transpose(1, 0), cast(java, FLOAT).mul(x)),
        run -> Map.of("x", rows(3)),
        0);
  }

  @Test
  void aSessionGoesOnAfterARunThatFailedHalfWay() {
    Wire before = x.matMul(weights(graph)).tanh();
    Model model =
        Loops.model(
            graph, List.of(before.apply("Gather", input(graph, "row")).sigmoid().add(before)));
    Session warm = Session.open(model);
    for (int run = 0; run < RUNS; run++) {
      Map<String, Tensor> inputs = Map.of("x", rows(3), "row", count(run % 3));
      assertThat(warm.run(inputs)).isEqualTo(Session.open(model).run(inputs));
      if (run % 3 == 1) {
        assertThatThrownBy(() -> warm.run(Map.of("x", rows(3), "row", count(3))))
            .isInstanceOf(InvalidDataException.class);
      }
    }
  }

  @Test
  void randomMixtures() {
    for (int trial = 0; trial < 40; trial++) {
      GraphBuilder mixture = new GraphBuilder("g", 21);
      List<Wire> values = new ArrayList<>(List.of(input(mixture, "x")));
      grow(mixture, values, 10, 2);
      Model model =
          Loops.model(
              mixture, List.of(values.get(10), values.get(9), values.get(random.nextInt(9))));
      check(model, run -> Map.of("x", rows(run < 6 ? 3 : 2)), 1e-4f);
    }
  }

  /** Adds values, each of x's shape and within ±1. */
  private void grow(GraphBuilder g, List<Wire> values, int count, int depth) {
    for (int i = 0; i < count; i++) {
      Wire a = g.wire(values.get(random.nextInt(values.size())).name());
      Wire b = g.wire(values.get(Math.max(0, values.size() - 1 - random.nextInt(2))).name());
      values.add(
          switch (random.nextInt(depth > 0 ? 11 : 9)) {
            case 0 -> a.mul(b);
            case 1 -> a.matMul(weights(g)).sub(b).tanh();
            case 2 -> b.apply("Sin");
            case 3 -> b.unsqueeze(0).reshape(-1, WIDTH);
            case 4 -> b.transpose(1, 0).apply("Softmax").transpose(1, 0);
            case 5 ->
                concat(0, a, b)
                    .apply(
                        "Slice",
                        g.ints(1),
                        a.apply("Shape", Map.of("end", Attribute.of(1))).add(g.ints(1)));
            case 6 -> b.apply("ScatterND", g.ints(1).reshape(1, 1), a.apply("Gather", g.ints(0)));
            case 7 -> cast(cast(a, DOUBLE).mul(cast(b, DOUBLE)), FLOAT);
            case 8 -> a.apply("Shape").apply("ConstantOfShape").sub(b);
            case 9 ->
                either(
                    g,
                    a,
                    branch -> last(branch, values, b, depth),
                    branch -> last(branch, values, a, depth));
            default ->
                loop(
                        g,
                        g.constant("trips", count(3)),
                        List.of(b),
                        (body, j, carried) -> List.of(last(body, values, carried.get(0), depth)))
                    .get(0);
          });
    }
  }

  private Wire last(GraphBuilder inner, List<Wire> outer, Wire start, int depth) {
    List<Wire> values = new ArrayList<>(outer);
    values.add(start);
    grow(inner, values, random.nextInt(4), depth - 1);
    return inner.wire(values.get(values.size() - 1).name());
  }

  private void check(List<Wire> outputs, IntFunction<Map<String, Tensor>> feed) {
    check(outputs, feed, 2e-5f);
  }

  private void check(List<Wire> outputs, IntFunction<Map<String, Tensor>> feed, float slack) {
    check(Loops.model(graph, outputs), feed, slack);
  }

  private static void check(Model model, IntFunction<Map<String, Tensor>> feed, float slack) {
    Session warm = Session.open(model);
    Session scalar = Session.open(model, SessionOptions.defaults().withVectorKernels(false));
    for (int run = 0; run < RUNS; run++) {
      Map<String, Tensor> inputs = feed.apply(run);
      Map<String, Tensor> actual = warm.run(inputs);
      assertThat(actual).as("run %d", run).isEqualTo(Session.open(model).run(inputs));
      scalar
          .run(inputs)
          .forEach(
              (name, expected) -> {
                assertThat(actual.get(name).shape()).isEqualTo(expected.shape());
                assertThat(actual.get(name).toFloatArray())
                    .as(name)
                    .containsExactly(expected.toFloatArray(), within(slack));
              });
    }
  }

  /** Adds an If, which takes its first branch when the elements have a sum above about zero. */
  private static Wire either(
      GraphBuilder g,
      Wire subject,
      Function<GraphBuilder, Wire> first,
      Function<GraphBuilder, Wire> second) {
    Map<String, Attribute> branches = new HashMap<>();
    for (String name : List.of("then_branch", "else_branch")) {
      GraphBuilder branch = g.subgraph(name);
      Wire result = (branches.isEmpty() ? first : second).apply(branch);
      branch.output(result, ValueInfo.undeclared(g.freshName("result")));
      branches.put(name, Attribute.of(branch.build()));
    }
    return g.op("ReduceSum", subject).apply("Greater", scalar(g, 0.0123f)).apply("If", branches);
  }

  private static Wire cumulated(GraphBuilder g, Wire value) {
    return value.apply("CumSum", g.constant("axis", count(0)));
  }

  private static Wire cast(Wire value, ElementType type) {
    return value.apply("Cast", Map.of("to", Attribute.of(type.onnxCode())));
  }

  private static Wire scalar(GraphBuilder g, float value) {
    return g.constant("number", Tensor.of(new float[] {value}));
  }

  private Wire weights(GraphBuilder g) {
    return g.constant("w", noise(0.3, WIDTH, WIDTH));
  }

  private Tensor rows(int count) {
    return noise(1, count, WIDTH);
  }

  private Tensor noise(double bound, int... shape) {
    return Tensor.wrap(random.doubles(Shapes.size(shape), -bound, bound).toArray(), shape)
        .cast(FLOAT);
  }
}
