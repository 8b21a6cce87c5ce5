package ai.rondo.graph;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A value in a {@link GraphBuilder}. Each method adds a node that reads it. */
public final class Wire {
  private final GraphBuilder builder;
  private final String name;

  Wire(GraphBuilder builder, String name) {
    this.builder = builder;
    this.name = name;
  }

  /** Returns the value's name. */
  public String name() {
    return name;
  }

  /** Applies any one-output operator, with this as its first input. */
  public Wire apply(String operator, Wire... others) {
    return apply(operator, Map.of(), others);
  }

  /** Applies any one-output operator with attributes, with this as its first input. */
  public Wire apply(String operator, Map<String, Attribute> attributes, Wire... others) {
    List<Wire> operands = new ArrayList<>(List.of(others));
    operands.add(0, this);
    return builder.op(operator, attributes, 1, operands).get(0);
  }

  /** Adds. */
  public Wire add(Wire other) {
    return apply("Add", other);
  }

  /** Subtracts. */
  public Wire sub(Wire other) {
    return apply("Sub", other);
  }

  /** Multiplies element by element. */
  public Wire mul(Wire other) {
    return apply("Mul", other);
  }

  /** Divides. */
  public Wire div(Wire other) {
    return apply("Div", other);
  }

  /** Takes the matrix product. */
  public Wire matMul(Wire other) {
    return apply("MatMul", other);
  }

  /** Applies tanh. */
  public Wire tanh() {
    return apply("Tanh");
  }

  /** Applies the logistic function. */
  public Wire sigmoid() {
    return apply("Sigmoid");
  }

  /** Reshapes; 0 keeps a dimension and -1 takes what is left. */
  public Wire reshape(long... shape) {
    return apply("Reshape", builder.ints(shape));
  }

  /** Permutes the axes. */
  public Wire transpose(long... permutation) {
    return apply("Transpose", Map.of("perm", Attribute.ints(permutation)));
  }

  /** Inserts axes of size 1. */
  public Wire unsqueeze(long... axes) {
    return withAxes("Unsqueeze", axes);
  }

  /** Removes axes of size 1. */
  public Wire squeeze(long... axes) {
    return withAxes("Squeeze", axes);
  }

  private Wire withAxes(String operator, long[] axes) {
    return builder.opset() < 13
        ? apply(operator, Map.of("axes", Attribute.ints(axes)))
        : apply(operator, builder.ints(axes));
  }

  @Override
  public String toString() {
    return name;
  }
}
