package ai.rondo.internal.operator;

import ai.rondo.error.RondoException;
import org.jspecify.annotations.Nullable;

/**
 * A node with its attributes parsed and its constant weights packed. It is immutable and shared by
 * threads.
 *
 * <p>Failures are {@link RondoException}s that say what was found and what was expected. The engine
 * puts the node's name in front.
 */
@FunctionalInterface
public interface Operator {
  /**
   * Checks the input shapes, declares the outputs, and does all the arithmetic on shapes. Returns
   * the work that is left, which is run at once and then again for as long as the shapes recur.
   */
  Step prepare(Call call);

  /**
   * Returns the axes along which the rows of many streams may be joined, or null if there are none.
   * It may only {@linkplain Call#describe describe} the inputs, whose shapes have not been checked.
   */
  default @Nullable RowAxes rowAxes(Call call) {
    return null;
  }

  /** Returns whether equal inputs may give different outputs. Such a node is never folded. */
  default boolean isRandom() {
    return false;
  }

  /** Returns an operator that does what this one does, and says that it is random. */
  static Operator random(Operator operator) {
    return new Operator() {
      @Override
      public Step prepare(Call call) {
        return operator.prepare(call);
      }

      @Override
      public boolean isRandom() {
        return true;
      }
    };
  }

  /** Makes the operator for a node. */
  @FunctionalInterface
  interface Factory {
    Operator create(NodeDefinition node);
  }
}
