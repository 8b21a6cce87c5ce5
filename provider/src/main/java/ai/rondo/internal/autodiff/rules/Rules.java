package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.ElementType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The table of gradient rules. */
public final class Rules {
  private static final Map<String, Rule> TABLE = new HashMap<>();

  static {
    TABLE.put("If", new IfRule());
    TABLE.put("Loop", new LoopRule());
    TABLE.put("Scan", new LoopRule());
    ActivationRules.register(TABLE);
    ArithmeticRules.register(TABLE);
    LayerRules.register(TABLE);
    LossRules.register(TABLE);
    MovementRules.register(TABLE);
    NormalizationRules.register(TABLE);
    RecurrentRules.register(TABLE);
    ReductionRules.register(TABLE);
    SamplingRules.register(TABLE);
  }

  private Rules() {}

  /** Returns the rule of an operator, named as {@link Node#operator} does. */
  public static @Nullable Rule find(String operator) {
    return TABLE.get(operator);
  }

  /** Returns the operators that have a rule. */
  public static Set<String> operators() {
    return new TreeSet<>(TABLE.keySet());
  }

  /** Returns whether a small change to a node's inputs can move one of its outputs. */
  public static boolean isDifferentiable(Node node, int output, int opset) {
    if (Description.of(node).isFlat()) {
      return false;
    }
    if (node.operator().equals("Cast") && node.attributes().get("to") instanceof Attribute.Int to) {
      return ElementType.fromOnnxCode(to.value()).map(ElementType::isFloatingPoint).orElse(true);
    }
    return schemaOf(node, opset).map(schema -> canBeReal(schema.outputs(), output)).orElse(true);
  }

  /** Returns the schema of a node in a model of this standard opset. */
  static Optional<Schema> schemaOf(Node node, int opset) {
    return Schemas.find(node.domain(), node.opType(), node.domain().isEmpty() ? opset : 1);
  }

  /** Returns whether an actual input or output may hold floating-point numbers. */
  static boolean canBeReal(List<Schema.Parameter> formal, int index) {
    Set<ElementType> types = formal.get(Math.min(index, formal.size() - 1)).types();
    return types.isEmpty() || types.stream().anyMatch(ElementType::isFloatingPoint);
  }
}
