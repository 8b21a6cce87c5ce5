package ai.rondo.internal.operator;

import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * What an operator sees while it prepares a {@link Step}. The operator must not keep it after that.
 */
public interface Call {
  /**
   * Asks for this node's floats in the back end's own memory, if it has any. Call it before
   * fetching or declaring a buffer. The array of a float buffer may then be a {@code Region}, so
   * the step may touch it only through kernels and {@link Runs}.
   *
   * <p>The engine may replay the kernel calls of the first run in place of the step. It does not if
   * the step reads an element, uses threads, or has another input that changes from run to run.
   */
  void useBackEnd();

  /**
   * Does {@link #useBackEnd} for a node that only moves elements, unless that would copy more than
   * it saves.
   */
  void useBackEndToMove();

  /**
   * Returns a tensor input wherever it lies. That serves for its type, its shape and a {@link
   * #view}, and copies nothing.
   */
  Buffer describe(int input);

  /** Returns the number of inputs, omitted ones included. */
  int inputCount();

  /**
   * Returns how many streams' rows are joined along the operator's {@link RowAxes}. Each has an
   * equal share, and nothing may be measured across two of them.
   */
  default int lanes() {
    return 1;
  }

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

  /** Returns whether an input is a sequence, or an optional that holds nothing. */
  boolean isSequence(int input);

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
   * Call it before fetching inputs and declaring outputs.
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
   * @return null, having declared nothing, unless the input's memory is the workspace's, is large
   *     enough or can grow, and nothing else will read it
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

  /** Returns such memory in which floats are the back end's own, even if the node's are not. */
  Scratch backEndScratch();

  /**
   * Returns a {@linkplain #retained kept} copy of a small constant, where this node's floats lie.
   */
  default Buffer resident(Tensor constant) {
    Buffer copy = retained(constant.type(), constant.shape());
    Runs.copy(DenseTensor.from(constant).array(), 0, copy.array(), 0, copy.size());
    return copy;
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
