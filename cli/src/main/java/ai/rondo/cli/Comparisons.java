package ai.rondo.cli;

import ai.rondo.conformance.Comparison;
import ai.rondo.conformance.CrossCheck;
import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.cases.Randomness;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Value;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What the verbs that compare two runs have in common. */
final class Comparisons {
  /** Half precision has three digits. */
  private static final Tolerance FLOAT16_TOLERANCE = new Tolerance(1e-2, 2e-3);

  /** bfloat16 has three bits fewer. */
  private static final Tolerance BFLOAT16_TOLERANCE = new Tolerance(8e-2, 1.6e-2);

  private Comparisons() {}

  /** Returns the tolerance that suits a model's precision. */
  static Tolerance tolerance(Model model) {
    Set<ElementType> types = EnumSet.noneOf(ElementType.class);
    model.graph().initializers().values().forEach(weight -> types.add(weight.type()));
    for (ValueInfo output : model.graph().outputs()) {
      if (output.type() instanceof ValueType.OfTensor type) {
        types.add(type.elementType());
      }
    }
    if (types.contains(ElementType.BFLOAT16)) {
      return BFLOAT16_TOLERANCE;
    }
    return types.contains(ElementType.FLOAT16) ? FLOAT16_TOLERANCE : CrossCheck.DEFAULT_TOLERANCE;
  }

  static boolean allMatch(Map<String, Comparison> outputs) {
    return outputs.values().stream().allMatch(Comparison::matches);
  }

  /** Prints a row for each output: its name, its shape, how far it is off and the verdict. */
  static void print(
      Map<String, Comparison> outputs,
      Map<String, ? extends Value> actual,
      String measure,
      Terminal terminal) {
    terminal.table(
        outputs.entrySet().stream()
            .map(
                output ->
                    List.of(
                        output.getKey(),
                        String.valueOf(actual.get(output.getKey())),
                        String.format(
                            Locale.ROOT,
                            "largest %s %.2e",
                            measure,
                            output.getValue().largestError()),
                        output.getValue().toString()))
            .toList());
  }

  /** Returns whether a model draws random numbers on these inputs, and if so tells the user. */
  static boolean noteRandomness(Model model, Map<String, Value> inputs, Terminal terminal) {
    Optional<Node> random = Randomness.source(model.graph(), inputs);
    random.ifPresent(
        node -> terminal.note(node.label() + " is random, so the outputs need not agree"));
    return random.isPresent();
  }
}
