package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A node's W, R or Wp, packed at load if it is constant, and otherwise by the step that uses it.
 */
final class Weights implements ForwardOperator.Binder {
  /** Whether a product multiplies by the matrix or by its transpose. */
  enum Pass {
    /** x·Wᵀ, from inputs to sums. */
    FORWARD,
    /** δ·W, from the gradients of sums to those of inputs. */
    BACKWARD
  }

  private final Layer layer;
  private final int index;
  private final Pass pass;

  /**
   * Whether the last third of a GRU's R is multiplied by another vector than the rest is, and so is
   * packed separately.
   */
  private final boolean split;

  private final @Nullable PackedWeights constant;

  Weights(Layer layer, NodeDefinition node, Input input, Pass pass) {
    this.layer = layer;
    this.index = layer.kind.inputs().indexOf(input);
    this.pass = pass;
    this.split =
        layer.kind == Kind.GRU
            && input == Input.R
            && (pass == Pass.BACKWARD || !node.attributes().getFlag("linear_before_reset"));
    Tensor given = node.constant(index);
    this.constant = given == null ? null : packConstant(node, given);
  }

  /** Returns a node's R or Wp, or null if its operator has no such input. */
  static @Nullable Weights ifAny(Layer layer, NodeDefinition node, Input input, Pass pass) {
    return layer.kind.inputs().contains(input) ? new Weights(layer, node, input, pass) : null;
  }

  /**
   * Returns the packed weights for a step, which must {@link PackedWeights#refresh} them on every
   * run.
   */
  @Override
  public PackedWeights bind(Call call, Operands operands) {
    if (constant != null) {
      return constant;
    }
    Buffer source = call.input(index);
    MatrixKernels kernels = layer.backend.matrix(source.type());
    boolean fixed = call.isFixed(index);
    Scratch memory =
        fixed ? (type, length) -> call.retained(type, length)::array : operands.scratch;
    PackedWeights packed =
        layOut(source, (depth, columns) -> kernels.temporary(depth, columns, memory));
    return fixed ? packed.pack(source) : packed.packOnEveryRun(source);
  }

  private PackedWeights packConstant(NodeDefinition node, Tensor given) {
    int[] shape = given.shape();
    // The gradients of different gates differ too much in size to share a scale.
    int depth = pass == Pass.BACKWARD ? 0 : shape[2];
    WeightFormat format = node.formatOf(index, shape[2], depth, split ? shape[1] / 3 : shape[1]);
    MatrixKernels kernels = layer.backend.matrix(given.type());
    return node.packed(
        index,
        List.of(pass, split, format),
        tensor -> {
          Buffer source = Buffer.over(format.values(tensor));
          return layOut(source, (rows, columns) -> kernels.constant(format, rows, columns))
              .pack(source);
        });
  }

  private PackedWeights layOut(Buffer source, BiFunction<Integer, Integer, PackedMatrix> allocate) {
    int rows = source.dim(1);
    int[] parts = split ? new int[] {rows - rows / 3, rows / 3} : new int[] {rows};
    return new PackedWeights(source.shape(), parts, pass, allocate);
  }
}
