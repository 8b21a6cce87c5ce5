package ai.rondo.internal.plan;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/**
 * Replaying a recording, and resuming one after a guard fails, must give what a first run gives.
 * The random graphs mix views, shared memory, branches on data and shapes that depend on data.
 */
class ReplayTest {
  @Property(tries = 60, seed = "1")
  void aWarmSessionAgreesWithAFreshOne(@ForAll long seed) {
    Random random = new Random(seed);
    GraphBuilder builder = new GraphBuilder("g", 17);
    List<Wire> values = new ArrayList<>(List.of(builder.input(ValueInfo.tensor("x", FLOAT, "N"))));
    grow(builder, values, 14, 2, random);
    for (int i = 0; i < 3; i++) {
      builder.output(values.get(values.size() - 1 - 2 * i), ValueInfo.undeclared("y" + i));
    }
    Model model = builder.buildModel();

    Session warm = Session.open(model);
    for (int run = 0; run < 8; run++) {
      float[] x = new float[run < 5 ? 5 : 4 + random.nextInt(3)];
      Arrays.fill(x, 1);
      x[random.nextInt(x.length)] = random.nextInt(13) - 9;
      Map<String, Tensor> inputs = Map.of("x", Tensor.of(x, x.length));
      // Asking for every value keeps them all alive, so that none shares memory with another.
      List<String> everything =
          values.stream().map(Wire::name).collect(Collectors.toCollection(ArrayList::new));
      everything.addAll(List.of("y0", "y1", "y2"));
      Map<String, Tensor> expected =
          Session.open(model).run(inputs, RunOptions.defaults().withOutputs(everything));
      assertThat(expected).containsAllEntriesOf(warm.run(inputs));
    }
  }

  @Test
  void aReplayedStepSeesNewValues() {
    GraphBuilder graph = new GraphBuilder("replay", 22);
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "9", "2"));
    Wire s = graph.input(ValueInfo.tensor("s", FLOAT, "2"));
    Wire zero = graph.constant("zero", Tensor.zeros(FLOAT, 2));
    Wire one = graph.constant("one", Tensor.of(new float[] {1, 1}, 2));
    Wire scaled =
        x.add(one)
            .mul(s)
            .apply("BatchNormalization", Map.of("epsilon", Attribute.of(0f)), s, zero, zero, one);
    graph.output(scaled.apply("ReduceSum"), ValueInfo.undeclared("y"));
    Session session = Session.open(graph.buildModel());
    for (int k = 1; k <= 3; k++) {
      assertThat(
              session
                  .run(
                      Map.of("x", Tensor.zeros(FLOAT, 9, 2), "s", Tensor.of(new float[] {k, k}, 2)))
                  .get("y")
                  .toFloatArray())
          .containsExactly(18f * k * k);
    }
  }

  @Test
  void aReplayFollowsIndicesThatChange() {
    GraphBuilder graph = new GraphBuilder("replay", 21);
    Wire x = graph.input(ValueInfo.undeclared("x"));
    Wire start = graph.input(ValueInfo.undeclared("start"));
    graph.output(x.apply("Gather", start), ValueInfo.undeclared("one"));
    graph.output(x.apply("Slice", start, start.add(graph.ints(3))), ValueInfo.undeclared("three"));
    Session session = Session.open(graph.buildModel());
    float[] data = {0, 1, 2, 3, 4, 5};
    for (int i = 0; i < 6; i++) {
      Map<String, Tensor> picked =
          session.run(Map.of("x", Tensor.of(data, 6), "start", Tensor.of(new long[] {i}, 1)));
      assertThat(picked.get("one").toFloatArray()).containsExactly(i);
      assertThat(picked.get("three").toFloatArray())
          .isEqualTo(Arrays.copyOfRange(data, i, Math.min(i + 3, 6)));
    }
  }

  /** Adds values, each of x's shape. */
  private static void grow(
      GraphBuilder builder, List<Wire> values, int count, int depth, Random random) {
    for (int i = 0; i < count; i++) {
      Wire a = builder.wire(values.get(random.nextInt(values.size())).name());
      Wire b = values.get(Math.max(0, values.size() - 1 - random.nextInt(3)));
      values.add(
          switch (random.nextInt(depth > 0 ? 7 : 6)) {
            case 0 -> a.add(b);
            case 1 -> a.sub(b).tanh();
            case 2 -> a.unsqueeze(0).reshape(-1);
            case 3 -> a.apply("Shape").apply("ConstantOfShape").sub(b);
            case 4 -> asScalar(a.apply("Relu").apply("NonZero")).add(b);
            case 5 -> asScalar(a.apply("Slice", builder.ints(0), builder.op("ArgMin", b))).sub(a);
            default -> choose(builder, a, values, depth - 1, random);
          });
    }
  }

  private static Wire asScalar(Wire value) {
    return value
        .apply("Cast", Map.of("to", Attribute.of(FLOAT.onnxCode())))
        .apply("ReduceSum", Map.of("keepdims", Attribute.of(0)));
  }

  private static Wire choose(
      GraphBuilder builder, Wire subject, List<Wire> outer, int depth, Random random) {
    Map<String, Attribute> branches = new HashMap<>();
    for (String name : List.of("then_branch", "else_branch")) {
      GraphBuilder branch = builder.subgraph(name);
      List<Wire> values = new ArrayList<>(outer);
      grow(branch, values, random.nextInt(4), depth, random);
      Wire result = values.get(values.size() - 1);
      branch.output(result, ValueInfo.undeclared(result.name()));
      branches.put(name, Attribute.of(branch.build()));
    }
    return asScalar(subject)
        .apply("Greater", builder.constant("zero", Tensor.zeros(FLOAT)))
        .apply("If", branches);
  }
}
