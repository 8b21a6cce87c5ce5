package ai.rondo.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Model;
import ai.rondo.graph.Wire;
import ai.rondo.internal.autodiff.rules.Rules;
import ai.rondo.internal.compile.OperatorTable;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Holds every rule against central differences, in double, on fresh seeded values at each opset.
 */
class GradientRulesTest {
  private static final double STEP = 1e-6;

  /** Operators whose outputs never move with a small change to their inputs. */
  private static final Set<String> FLAT =
      Set.of(
          "And",
          "ArgMax",
          "ArgMin",
          "Ceil",
          "ConstantOfShape",
          "Equal",
          "Floor",
          "Greater",
          "GreaterOrEqual",
          "IsInf",
          "IsNaN",
          "Less",
          "LessOrEqual",
          "NonZero",
          "Not",
          "Or",
          "Round",
          "SequenceEmpty",
          "SequenceLength",
          "Shape",
          "Sign",
          "Size",
          "Xor");

  @TestFactory
  Stream<DynamicTest> gradientsMatchCentralDifferences() {
    return RuleCases.all().stream()
        .map(
            rule ->
                DynamicTest.dynamicTest(
                    rule.name(),
                    () -> {
                      for (int opset = rule.firstOpset(); opset <= rule.lastOpset(); opset++) {
                        Sketch sketch =
                            new Sketch(
                                opset,
                                new SplittableRandom(31L * rule.name().hashCode() + opset)
                                    .nextLong());
                        check(sketch, sketch.finish(rule.outputs().apply(sketch)), STEP, 1e-6);
                      }
                    }));
  }

  @Test
  void layerNormalizationPassesOnTheGradientsOfItsStatistics() {
    Sketch sketch = new Sketch(17, 1);
    List<Wire> outputs = sketch.op("LayerNormalization", 3, sketch.x(2, 4), sketch.x(4));
    // The statistics are floats, so the differences need a longer step.
    check(sketch, sketch.finish(outputs.subList(1, 3)), 1e-3, 1e-3);
  }

  @Test
  void operatorsThatHaveOnlyFloatMatchLongerDifferences() {
    Sketch sketch = new Sketch(17, 1);
    Wire x = sketch.op("Cast to=1", sketch.x(4, 2));
    Wire scaled =
        sketch
            .x(4, 2)
            .apply(
                "ai.onnx.ml::Scaler",
                Map.of("offset", Attribute.reals(1, 2), "scale", Attribute.reals(3, -0.5f)));
    check(sketch, sketch.finish(List.of(sketch.op("Celu alpha=0.6", x), scaled)), 1e-3, 1e-3);
  }

  /**
   * These have only float too. Ten steps make three whole blocks of the backward pass, and a part.
   */
  @ParameterizedTest
  @CsvSource({
    "LinearAttention, linear, 2, 2, 0, 0",
    "LinearAttention, gated, 4, 2, 6, 0",
    "LinearAttention, delta, 2, 2, 0, 1",
    "LinearAttention, gated_delta, 6, 2, 2, 2",
    "LinearAttention, gated_delta, 2, 2, 6, 2",
    "com.microsoft::LinearAttention, gated_delta, 1, 1, 2, 2"
  })
  void attentionMatchesLongerDifferences(
      String operator, String rule, int queryHeads, int keyHeads, int decays, int rates) {
    for (int first = 0; first < 3; first++) {
      Sketch s = new Sketch(27, first);
      List<Wire> outputs =
          s.op(
              operator + " kv_num_heads=2 q_num_heads=" + queryHeads + " update_rule=" + rule,
              2,
              floats(s, -1, 1, 2, 10, 3 * queryHeads),
              floats(s, -0.6, 0.6, 2, 10, 3 * keyHeads),
              floats(s, -1, 1, 2, 10, 2 * 5),
              first == 0 ? s.none() : floats(s, -1, 1, 2, 2, 3, 5),
              decays == 0 ? s.none() : floats(s, -0.5, 0, 2, 10, decays),
              rates == 0 ? s.none() : floats(s, 0, 1, 2, 10, rates));
      check(s, s.finish(outputs.subList(first / 2, first == 0 ? 1 : 2)), 2e-3, 2e-3);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "CausalConvWithState, 7, 4, 0",
    "CausalConvWithState activation=silu, 2, 4, 0",
    "CausalConvWithState activation=silu, 1, 3, 1",
    "com.microsoft::CausalConvWithState activation=swish, 20, 1, 0"
  })
  void causalConvolutionMatchesLongerDifferences(String node, int steps, int taps, int from) {
    for (boolean bare : new boolean[] {true, false}) {
      Sketch s = new Sketch(27, steps);
      List<Wire> outputs =
          s.op(
              node,
              2,
              floats(s, -1, 1, 2, 3, steps),
              floats(s, -1, 1, 3, 1, taps),
              bare ? s.none() : floats(s, -1, 1, 3),
              bare ? s.none() : floats(s, -1, 1, 2, 3, taps - 1));
      check(s, s.finish(outputs.subList(from, 2)), 2e-3, 2e-3);
    }
  }

  private static Wire floats(Sketch sketch, double low, double high, int... shape) {
    return sketch.op("Cast to=1", sketch.given(Sketch.uniform(sketch.random, low, high, shape)));
  }

  @Test
  void everyDifferentiableOperatorHasARuleAndEveryRuleACase() {
    Set<String> lacking = new TreeSet<>(Schemas.operators());
    lacking.removeAll(OperatorTable.COMPILED_AWAY);
    lacking.removeIf(
        operator ->
            operator.contains("::")
                || FLAT.contains(operator)
                || Description.all().get(operator).isFlat()
                || Rules.find(operator) != null);
    assertThat(lacking)
        .as("the quantised operators, which have no gradients")
        .containsExactly(
            "ConvInteger",
            "DequantizeLinear",
            "DynamicQuantizeLinear",
            "MatMulInteger",
            "QLinearConv",
            "QLinearMatMul",
            "QuantizeLinear");

    Set<String> untested = Rules.operators();
    untested.removeAll(Set.of("Celu", "ai.onnx.ml::Scaler"));
    untested.removeIf(operator -> operator.matches(".*(LinearAttention|CausalConvWithState)"));
    for (RuleCases.Case rule : RuleCases.all()) {
      Sketch sketch = new Sketch(rule.lastOpset(), 0);
      sketch
          .finish(rule.outputs().apply(sketch))
          .graph()
          .nodes()
          .forEach(node -> untested.remove(node.operator()));
    }
    // These share their rules with RNN, GRU, LSTM and SRU.
    assertThat(untested).allMatch(operator -> operator.endsWith("Forward"));
  }

  /** Compares, for each input, the slope along a random direction. */
  private static void check(Sketch sketch, Model model, double step, double tolerance) {
    Session session = Session.open(model);
    Map<String, Tensor> seeds = new LinkedHashMap<>();
    session
        .run(sketch.inputs)
        .forEach(
            (name, y) ->
                seeds.put(name, Sketch.uniform(sketch.random, -1, 1, y.shape()).cast(y.type())));
    List<String> by =
        sketch.inputs.keySet().stream()
            .filter(name -> sketch.inputs.get(name).type().isFloatingPoint())
            .toList();
    Gradients.of(model, List.copyOf(seeds.keySet()), by)
        .compute(sketch.inputs, seeds)
        .forEach(
            (name, gradient) -> {
              Tensor x = sketch.inputs.get(name);
              Tensor direction = Sketch.uniform(sketch.random, -1, 1, x.shape());
              double expected =
                  (moved(session, sketch, name, direction, step, seeds)
                          - moved(session, sketch, name, direction, -step, seeds))
                      / (2 * step);
              String what = name + " at opset " + sketch.graph.opset();
              assertThat(gradient).as(what).hasToString(x.toString());
              assertThat(dot(gradient, direction))
                  .as(what)
                  .isFinite()
                  .isCloseTo(expected, within(tolerance * Math.max(1, Math.abs(expected))));
            });
  }

  private static double moved(
      Session session,
      Sketch sketch,
      String name,
      Tensor direction,
      double step,
      Map<String, Tensor> seeds) {
    double[] x = sketch.inputs.get(name).toDoubleArray();
    double[] along = direction.toDoubleArray();
    Arrays.setAll(x, i -> x[i] + step * along[i]);
    Map<String, Tensor> inputs = new HashMap<>(sketch.inputs);
    inputs.put(name, Tensor.wrap(x, direction.shape()));
    return session.run(inputs).entrySet().stream()
        .mapToDouble(y -> dot(y.getValue(), seeds.get(y.getKey())))
        .sum();
  }

  private static double dot(Tensor a, Tensor b) {
    double[] left = a.toDoubleArray();
    double[] right = b.toDoubleArray();
    return IntStream.range(0, left.length).mapToDouble(i -> left[i] * right[i]).sum();
  }
}
