package ai.rondo.internal.ops.product;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Collects the copies and products of one Einsum. Sets of labels are masks, as in {@link Equation}.
 */
final class Contractions {
  /** A tensor whose axes are labelled. Axes of size 1 are left out, which broadcasts them. */
  static final class Term {
    final Buffer buffer;
    final long labels;

    /** The stride of each label. One that occurs twice walks the diagonal. */
    private final int[] strides = new int[Equation.LABELS];

    Term(Buffer buffer, int[] axes, int[] shape) {
      int[] dense = Shapes.strides(shape);
      long mask = 0;
      for (int axis = 0; axis < axes.length; axis++) {
        if (shape[axis] != 1) {
          mask |= 1L << axes[axis];
          strides[axes[axis]] += dense[axis];
        }
      }
      this.buffer = buffer;
      this.labels = mask;
    }
  }

  private final Call call;
  private final Backend backend;
  private final int[] sizes;
  private final List<Step> steps = new ArrayList<>();
  private long flops;

  Contractions(Call call, Backend backend, int[] sizes) {
    this.call = call;
    this.backend = backend;
    this.sizes = sizes;
  }

  /** Sums over the labels that aren't to be kept, as a product with ones. */
  Term sum(Term term, long kept) {
    int[] summed = order(term.labels & ~kept);
    if (summed.length == 0) {
      return term;
    }
    Buffer one = call.resident(Tensor.of(new long[] {1}, 1).cast(term.buffer.type()));
    Buffer ones =
        copy(
            new Term(one, new int[0], new int[0]),
            summed,
            call.scratch(one.type(), pick(sizes, summed)));
    return multiply(new Term(ones, summed, ones.shape()), term, kept);
  }

  /** Multiplies two terms, and sums over the common labels that aren't to be kept. */
  Term multiply(Term a, Term b, long kept) {
    long batch = a.labels & b.labels & kept;
    long depth = a.labels & b.labels & ~kept;
    long rows = a.labels & ~b.labels;
    long columns = b.labels & ~a.labels;
    int[] stack = {size(batch)};
    boolean transposed =
        !isDense(b, order(batch, depth, columns)) && isDense(b, order(batch, columns, depth));
    Matrices left =
        new Matrices(dense(a, order(batch, rows, depth)), stack, size(rows), size(depth), false);
    Buffer laidOut = transposed ? b.buffer : dense(b, order(batch, depth, columns));
    Matrices right = new Matrices(laidOut, stack, size(depth), size(columns), transposed);
    int[] axes = order(batch, rows, columns);
    Buffer result = call.scratch(a.buffer.type(), pick(sizes, axes));
    steps.add(Product.plan(call, backend, left, right, Product.Extras.NONE, result));
    flops += Product.flops(left, result);
    return new Term(result, axes, result.shape());
  }

  /** Declares the output as a term with its axes in this order, and returns all the work. */
  Step finish(Term term, int[] axes) {
    copy(term, axes, call.output(0, term.buffer.type(), pick(sizes, axes)));
    call.flops(flops);
    return Step.inOrder(steps);
  }

  private Buffer dense(Term term, int[] axes) {
    return isDense(term, axes)
        ? term.buffer
        : copy(term, axes, call.scratch(term.buffer.type(), pick(sizes, axes)));
  }

  private boolean isDense(Term term, int[] axes) {
    return Arrays.equals(pick(term.strides, axes), Shapes.strides(pick(sizes, axes)));
  }

  private Buffer copy(Term term, int[] axes, Buffer target) {
    StridedCopy copy = StridedCopy.packing(target.shape(), pick(term.strides, axes));
    steps.add(copy.step(term.buffer, 0, target, 0));
    return target;
  }

  private int size(long labels) {
    return Shapes.size(pick(sizes, order(labels)));
  }

  /** Lists the labels of each set in turn. */
  private static int[] order(long... sets) {
    int[] labels = new int[Equation.LABELS];
    int count = 0;
    for (long set : sets) {
      for (long rest = set; rest != 0; rest &= rest - 1) {
        labels[count++] = Long.numberOfTrailingZeros(rest);
      }
    }
    return Arrays.copyOf(labels, count);
  }

  private static int[] pick(int[] byLabel, int[] labels) {
    int[] values = new int[labels.length];
    for (int i = 0; i < labels.length; i++) {
      values[i] = byLabel[labels[i]];
    }
    return values;
  }
}
