package ai.rondo.internal.graph;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import java.util.List;
import java.util.Set;

/**
 * Reads nodes for code that analyses or rewrites a graph. An attribute of the wrong type counts as
 * absent here; refusing it is left to the schema check.
 */
public final class Nodes {
  /**
   * Operators whose outputs hold only elements of their first input: picked, moved or converted.
   */
  public static final Set<String> REARRANGING =
      Set.of(
          "Cast",
          "CastLike",
          "Expand",
          "Flatten",
          "Gather",
          "Identity",
          "Reshape",
          "Slice",
          "Split",
          "Squeeze",
          "Tile",
          "Transpose",
          "Unsqueeze");

  /** Operators that compute each element from those at the same place in their broadcast inputs. */
  public static final Set<String> ELEMENTWISE =
      Set.of(
          "Abs",
          "Add",
          "And",
          "Atan",
          "BatchNormalization",
          "Cast",
          "CastLike",
          "Ceil",
          "Clip",
          "Cos",
          "Div",
          "Dropout",
          "Elu",
          "Equal",
          "Erf",
          "Exp",
          "Floor",
          "Gelu",
          "Greater",
          "GreaterOrEqual",
          "HardSigmoid",
          "HardSwish",
          "Identity",
          "IsInf",
          "IsNaN",
          "LeakyRelu",
          "Less",
          "LessOrEqual",
          "Log",
          "Max",
          "Mean",
          "Min",
          "Mod",
          "Mul",
          "Neg",
          "Not",
          "Or",
          "PRelu",
          "Pow",
          "Reciprocal",
          "Relu",
          "Round",
          "Selu",
          "Sigmoid",
          "Sign",
          "Sin",
          "Softplus",
          "Softsign",
          "Sqrt",
          "Sub",
          "Sum",
          "Tanh",
          "ThresholdedRelu",
          "Where",
          "Xor");

  private Nodes() {}

  /** Returns an integer attribute, or the fallback. */
  public static long integer(Node node, String attribute, long fallback) {
    return node.attributes().get(attribute) instanceof Attribute.Int given
        ? given.value()
        : fallback;
  }

  /** Returns a float attribute, or the fallback. */
  public static float real(Node node, String attribute, float fallback) {
    return node.attributes().get(attribute) instanceof Attribute.Real given
        ? given.value()
        : fallback;
  }

  /** Returns a string attribute, or the fallback. */
  public static String text(Node node, String attribute, String fallback) {
    return node.attributes().get(attribute) instanceof Attribute.Text given
        ? given.value()
        : fallback;
  }

  /** Returns a list of integers, which is empty if the attribute is absent. */
  public static List<Long> integers(Node node, String attribute) {
    return node.attributes().get(attribute) instanceof Attribute.Ints given
        ? given.values()
        : List.of();
  }

  /** Returns whether a node reads the shape of its input and none of its elements. */
  public static boolean readsShapeOnly(Node node) {
    return node.operator().equals("Shape") || node.operator().equals("Size");
  }
}
