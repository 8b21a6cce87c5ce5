package ai.rondo.internal.schema;

import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import ai.rondo.tensor.ElementType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One version of an operator's signature.
 *
 * @param operator the operator, as {@link Node#operator} writes it
 * @param version the opset that introduced this version
 * @param inputs the formal inputs; only the last can be variadic
 * @param outputs the formal outputs
 * @param attributes the attributes, by name
 */
public record Schema(
    String operator,
    int version,
    List<Parameter> inputs,
    List<Parameter> outputs,
    Map<String, AttributeSpec> attributes) {
  /** How often a parameter occurs. */
  public enum Arity {
    REQUIRED,
    OPTIONAL,
    VARIADIC
  }

  /**
   * A formal input or output.
   *
   * @param typeVariable parameters that share a variable share an element type; {@code ""} binds
   *     nothing
   * @param types the element types that it may have, of those that Rondo has
   */
  public record Parameter(String name, Arity arity, String typeVariable, Set<ElementType> types) {}

  /** An attribute's kind, whether it must be given, and its default, if it has one. */
  public record AttributeSpec(
      Class<? extends Attribute> kind, boolean required, @Nullable Attribute defaultValue) {}

  /** Returns the formal parameter of an actual input. */
  public Parameter input(int index) {
    return inputs.get(Math.min(index, inputs.size() - 1));
  }

  /**
   * Throws {@link InvalidModelException} unless the node has the inputs and outputs that it must.
   */
  public void checkArity(Node node) {
    checkArity(node, "input", node.inputs(), inputs);
    checkArity(node, "output", node.outputs(), outputs);
  }

  private static void checkArity(
      Node node, String role, List<String> actual, List<Parameter> formal) {
    boolean variadic = !formal.isEmpty() && formal.get(formal.size() - 1).arity() == Arity.VARIADIC;
    if (actual.size() > formal.size() && !variadic) {
      throw new InvalidModelException(
          node.label()
              + ": has "
              + actual.size()
              + " "
              + role
              + "s, expected at most "
              + formal.size());
    }
    for (int i = 0; i < formal.size(); i++) {
      if (formal.get(i).arity() == Arity.REQUIRED
          && (i >= actual.size() || actual.get(i).isEmpty())) {
        throw new InvalidModelException(
            node.label() + ": " + role + " " + formal.get(i).name() + " is missing");
      }
    }
  }
}
