package ai.rondo.internal.ops.quantized;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.ByteMatrix;
import ai.rondo.internal.kernel.ColumnTerms;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The right-hand side of a quantised product: a stack of matrices, packed at load if constant. */
public final class ByteWeights {
  /** What a packed matrix takes besides its panels, roughly. */
  private static final int OVERHEAD_BYTES = 256;

  /**
   * How a tensor's elements form matrices, one after another.
   *
   * @param transposed whether each is stored column by column
   */
  public record Stack(int count, int depth, int columns, boolean transposed) {
    /** Reads a shape [..., depth, columns], or a list as one column. */
    public static Stack of(int[] shape) {
      int rank = shape.length;
      if (rank == 0) {
        throw new InvalidDataException("B is a scalar, expected a matrix");
      }
      return rank == 1
          ? new Stack(1, shape[0], 1, false)
          : new Stack(Shapes.size(shape, 0, rank - 2), shape[rank - 2], shape[rank - 1], false);
    }
  }

  public final IntegerKernels kernels;
  private final int input;
  private final Function<int[], Stack> layout;
  private final @Nullable List<ByteMatrix> constant;

  /** Takes an input of a node, and the function that checks its shape and tells its layout. */
  public ByteWeights(NodeDefinition node, int input, Function<int[], Stack> layout) {
    this.kernels = node.backend().provider().integers();
    this.input = input;
    this.layout = layout;
    Tensor value = node.constant(input);
    Stack stack = value == null ? null : layout.apply(value.shape());
    // If padding to whole panels would multiply the size of a large weight, it is not packed at
    // load. Each run packs it instead, where the memory counts against the run's limits.
    constant =
        value == null || stack == null || footprint(stack) > 2L * value.size() + (1 << 20)
            ? null
            : node.packed(
                input, stack, tensor -> pack(Buffer.over(tensor), stack, allocate(stack)));
  }

  /** Returns the layout of a call's weights. */
  public Stack stack(Call call) {
    return layout.apply(call.input(input).shape());
  }

  /** Returns the weights for one step, with their scales and, if not null, their integer biases. */
  public Bound bind(Call call, Scales scales, @Nullable Lines biases) {
    return new Bound(call, scales, biases);
  }

  private long footprint(Stack stack) {
    return (long)
        ((double) stack.count
            * (ByteMatrix.footprint(kernels, stack.depth, stack.columns) + OVERHEAD_BYTES));
  }

  private List<ByteMatrix> allocate(Stack stack) {
    ByteMatrix[] matrices = new ByteMatrix[stack.count];
    Arrays.setAll(matrices, i -> new ByteMatrix(kernels, stack.depth, stack.columns));
    return List.of(matrices);
  }

  private static List<ByteMatrix> pack(Buffer source, Stack stack, List<ByteMatrix> matrices) {
    boolean signed = source.type() == ElementType.INT8;
    int depthStride = stack.transposed ? 1 : stack.columns;
    int columnStride = stack.transposed ? stack.depth : 1;
    for (int i = 0; i < stack.count; i++) {
      int at = i * stack.depth * stack.columns;
      matrices.get(i).pack(source.bytes(), signed, at, depthStride, columnStride);
    }
    return matrices;
  }

  /** The weights of one step, which calls {@link #refresh} at the start of every run. */
  public final class Bound {
    public final Stack stack;
    private final Buffer source;
    private final Scales scales;
    private final @Nullable Lines biases;
    private final List<ByteMatrix> matrices;
    private final ColumnTerms[] terms;
    private final boolean bytesAreFixed;
    private final boolean termsAreFixed;

    private Bound(Call call, Scales scales, @Nullable Lines biases) {
      this.source = call.input(input);
      this.stack = stack(call);
      this.scales = scales;
      this.biases = biases;
      long termBytes = OVERHEAD_BYTES + 3L * Float.BYTES * (stack.columns + kernels.columnUnit());
      call.context().charge((long) ((double) stack.count * termBytes));
      if (constant == null) {
        call.context().charge(footprint(stack));
      }
      matrices = constant != null ? constant : allocate(stack);
      terms = new ColumnTerms[stack.count];
      Arrays.setAll(terms, i -> new ColumnTerms(kernels, stack.columns, biases != null));
      bytesAreFixed = call.isFixed(input);
      termsAreFixed =
          scales.scales().isFixed()
              && scales.zeros().isFixed()
              && (biases == null || biases.isFixed());
      // What is fixed is read now, so that the step reads no element and can be replayed.
      fill(bytesAreFixed, termsAreFixed);
    }

    /** Reads whatever may differ from the last run. */
    public void refresh() {
      fill(!bytesAreFixed, !termsAreFixed);
    }

    private void fill(boolean withBytes, boolean withTerms) {
      if (constant == null && withBytes) {
        pack(source, stack, matrices);
      }
      for (int i = 0; withTerms && i < terms.length; i++) {
        int[] sums = terms[i].biases();
        for (int j = 0; j < stack.columns; j++) {
          terms[i].set(j, source.type() == ElementType.INT8, scales.zero(i, j), scales.scale(i, j));
          if (sums != null && biases != null) {
            sums[j] = (int) biases.get(i, j, 0);
          }
        }
        terms[i].publish();
      }
    }

    public ByteMatrix matrix(int index) {
      return matrices.get(index);
    }

    public ColumnTerms terms(int index) {
      return terms[index];
    }
  }
}
