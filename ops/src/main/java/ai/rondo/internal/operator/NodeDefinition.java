package ai.rondo.internal.operator;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What an {@link Operator.Factory} sees of a node. The operator must not keep it. */
public interface NodeDefinition {
  /** Returns the opset that introduced the version of the operator in force. */
  int version();

  /**
   * Returns the attributes. One that the node gives and the factory doesn't read fails the load.
   */
  Attributes attributes();

  /**
   * Returns the element type that an attribute names, which the first output must be able to have.
   */
  default ElementType outputType(String attribute) {
    ElementType type = InputChecks.elementType(attribute, attributes().getLong(attribute));
    if (!outputTypes().contains(type)) {
      throw new InvalidModelException(
          attribute + " is " + type + ", expected one of " + outputTypes());
    }
    return type;
  }

  /** Returns the element types that the schema allows the first output. */
  Set<ElementType> outputTypes();

  /** Returns the number of inputs, omitted ones included. */
  int inputCount();

  /** Returns the number of outputs, omitted ones included. */
  int outputCount();

  /** Returns whether an input is given. */
  boolean has(int input);

  /** Returns whether an output has a name, whether or not anything uses it. */
  boolean names(int output);

  /** Returns whether anything uses an output. */
  boolean wants(int output);

  /** Returns an input's value if it is known at load. Its element type fits the schema. */
  @Nullable Tensor constant(int input);

  /**
   * Returns what {@code pack} makes of a constant input, sharing it among the session's nodes that
   * ask with an equal key. The operator gives up the elements: its {@link Call#input} still has the
   * type and shape, but no array.
   */
  <T> T packed(int input, Object key, Function<DenseTensor, T> pack);

  /**
   * Returns {@link Backend#formatFor} a constant input. The session reports it as the format that
   * this node computes in.
   */
  WeightFormat formatOf(int input, int line, int depth, int columns);

  /** Returns the session's kernels and threads. */
  Backend backend();
}
