package ai.rondo.internal.operator;

import ai.rondo.internal.kernel.Scratch;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * What an operator sees while it prepares a {@link Step}. The operator must not keep it after that.
 */
public interface Call {
  /** Returns the number of inputs, omitted ones included. */
  int inputCount();

  /** Returns whether an input is given. */
  boolean has(int input);

  /**
   * Returns a tensor input, whose element type fits the schema. Only the step may read its
   * elements.
   */
  Buffer input(int input);

  /** Returns a tensor input, or null if it is omitted. */
  default @Nullable Buffer optionalInput(int input) {
    return has(input) ? input(input) : null;
  }

  /** Returns an input that may be a sequence. */
  Buffer tensorOrSequence(int input);

  /**
   * Returns a copy of an input whose elements decide shapes or indexing, such as Reshape's target.
   * The node is prepared again whenever they change.
   */
  Tensor valueOf(int input);

  /** Returns the elements of an integer input; see {@link #valueOf}. */
  default long[] longsOf(int input) {
    return valueOf(input).toLongArray();
  }

  /** Returns whether an input is the same on every run of this step, so that it can be read now. */
  boolean isFixed(int input);

  /**
   * Declares that the step reads no input's elements, as in Shape, so that it need run only once.
   * Call it before declaring outputs.
   */
  void readsShapesOnly();

  /** Returns whether anything uses an output. One that nothing uses need not be declared. */
  boolean wants(int output);

  /**
   * Declares an output. It starts with undefined contents. After the step, the engine rounds or
   * wraps a narrow type.
   */
  Buffer output(int output, ElementType type, int... shape);

  /** Declares an output that is an input's elements under another shape, at no cost. */
  void view(int output, Buffer input, int... shape);

  /**
   * Declares an output in an input's own memory, so that it starts with that input's elements, and
   * may be larger. The engine does not round or wrap it.
   *
   * @return null, having declared nothing, unless a loop carries the input and nothing else will
   *     read it
   */
  @Nullable Buffer inPlace(int output, int input, int... shape);

  /**
   * Declares an output whose shape only the step knows, or that is a sequence. On every run the
   * step calls {@link Buffer#resize} or {@link Buffer#assign} on it.
   */
  Buffer lateOutput(int output);

  /**
   * Declares the first so many outputs as {@linkplain #lateOutput late}, with null for the
   * unwanted.
   */
  default @Nullable Buffer[] lateOutputs(int count) {
    @Nullable Buffer[] outputs = new Buffer[count];
    for (int i = 0; i < count; i++) {
      outputs[i] = wants(i) ? lateOutput(i) : null;
    }
    return outputs;
  }

  /**
   * Returns working memory with undefined contents, which other steps use between runs of this one.
   */
  Buffer scratch(ElementType type, int... shape);

  /** Returns {@link #scratch} memory in the form that kernels take. */
  default Scratch kernelScratch() {
    return (type, length) -> scratch(type, length)::array;
  }

  /** Returns zeroed memory that this step alone uses, and that keeps its contents between runs. */
  Buffer retained(ElementType type, int... shape);

  /** Reports the floating-point operations of one run; a multiply-add is two. */
  void flops(long count);

  /** Returns the limits and the deadline of the runs to come. The step may keep it. */
  RunContext context();

  /** Returns a runner for the graph attribute of this name, for this step alone. */
  SubgraphRunner subgraph(String attribute);
}
