package ai.rondo.internal.autodiff.rules;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Domains;
import java.util.List;
import java.util.Map;

/** The rules of the recurrent operators and WeightNorm, which emit one fused node each. */
final class RecurrentRules {
  private RecurrentRules() {}

  static void register(Map<String, Rule> rules) {
    add(rules, "RNN", Domains.own("RNN"), 6, 2);
    add(rules, "GRU", Domains.own("GRU"), 6, 2);
    add(rules, "LSTM", Domains.own("LSTM"), 8, 3);
    add(rules, Domains.own("ProjectedLSTM"), Domains.own("ProjectedLSTM"), 8, 3);
    add(rules, Domains.own("SRU"), Domains.own("SRU"), 7, 3);
    rules.put(Domains.own("WeightNorm"), RecurrentRules::weightNorm);
    for (String domain : List.of("", "com.microsoft::")) {
      rules.put(domain + "LinearAttention", RecurrentRules::attention);
      rules.put(domain + "CausalConvWithState", RecurrentRules::causalConv);
    }
  }

  private static void attention(Backward b) {
    List<Wire> operands = b.inputs(6);
    operands.add(b.hasDy(0) ? b.dy(0) : b.fill(0, b.y(0)));
    operands.add(b.dy(1));
    b.giveFused(Domains.own("LinearAttentionGrad"), b.node().attributes(), operands, 6);
  }

  private static void causalConv(Backward b) {
    List<Wire> operands = b.inputs(4);
    Wire dy = b.hasDy(0) ? b.dy(0) : b.fill(0, b.x(0));
    if (!b.attributes().getString("activation").equals("none")) {
      Wire gate = b.graph().op(b.node().operator(), Map.of(), 2, operands).get(0).sigmoid();
      dy = dy.mul(gate.add(b.y(0).mul(b.oneMinus(gate))));
    }
    operands.add(dy);
    operands.add(b.dy(1));
    b.giveFused(Domains.own("CausalConvWithStateGrad"), Map.of(), operands, 4);
  }

  private static void weightNorm(Backward b) {
    List<Wire> operands = List.of(b.x(0), b.x(1), b.dy(0), b.dy(1));
    b.giveFused(Domains.own("WeightNormGrad"), b.node().attributes(), operands, 2);
  }

  private static void add(
      Map<String, Rule> rules, String operator, String stem, int inputs, int outputs) {
    Rule rule =
        b -> {
          List<Wire> operands = b.inputs(inputs);
          operands.add(b.save(stem + "Forward", outputs));
          for (int i = 0; i < outputs; i++) {
            operands.add(b.dy(i));
          }
          if (b.hasDy(outputs)) {
            throw new UnsupportedModelException(
                b.node().label() + ": has no gradient rule for its output Saved");
          }
          b.giveFused(stem + "Grad", b.node().attributes(), operands, inputs);
        };
    rules.put(operator, rule);
    // A node that an earlier gradient has already made save its gates.
    rules.put(stem + "Forward", rule);
  }
}
