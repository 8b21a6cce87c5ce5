package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.operator.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One task's share of the rows of one direction's weight gradients. Each {@link Term} is a product
 * δᵀ·factor over all positions, taken a cache-sized slab of positions at a time.
 */
final class WeightGradients implements Runnable {
  private static final int SLAB = 256;

  private final Operands operands;
  private final Deltas deltas;
  private final Tape tape;
  private final @Nullable Rows x;
  private final Multiplier multiplier;
  private final PackedMatrix factor;
  private final Share[] shares;

  /**
   * This task's rows of a term.
   *
   * @param from their first column in the deltas
   * @param to where they start in the gradient
   */
  private record Share(
      Term.Factor factor, int from, int rows, int columns, Buffer gradient, int to) {}

  /** Plans the terms of those weights that are among the gradients. Only W's needs x. */
  WeightGradients(
      Deltas deltas,
      Map<Input, Buffer> gradients,
      Tape tape,
      @Nullable Rows x,
      int task,
      int tasks) {
    this.operands = deltas.cell().track.operands;
    this.deltas = deltas;
    this.tape = tape;
    this.x = x;
    Sizes sizes = operands.sizes;
    List<Term> terms = new ArrayList<>(deltas.cell().terms());
    terms.add(0, new Term(Input.W, 0, 0, sizes.gates, Term.Factor.X));
    List<Share> planned = new ArrayList<>();
    for (Term term : terms) {
      Buffer gradient = gradients.get(term.weight());
      if (gradient != null) {
        planned.add(share(term, gradient, task, tasks));
      }
    }
    this.shares = planned.toArray(new Share[0]);
    this.multiplier = operands.multiplier(sizes.gates * sizes.hidden);
    this.factor =
        operands.matrix.temporary(
            Math.min(SLAB, sizes.steps * sizes.batch),
            Math.max(sizes.features, sizes.hidden),
            operands.scratch);
  }

  private Share share(Term term, Buffer gradient, int task, int tasks) {
    int hidden = operands.sizes.hidden;
    int height = term.weight() == Input.WP ? operands.sizes.output : term.blocks() * hidden;
    int first = Track.share(height, task, tasks);
    int rows = Track.share(height, task + 1, tasks) - first;
    int columns = term.factor() == Term.Factor.ONE ? 1 : gradient.dim(2);
    int firstRow = deltas.direction() * gradient.dim(1) + term.firstBlock() * hidden + first;
    int from = term.firstDelta() * hidden + first;
    return new Share(term.factor(), from, rows, columns, gradient, firstRow * columns);
  }

  @Override
  public void run() {
    for (Share share : shares) {
      operands.arrays.fill(0, share.gradient.array(), share.to, share.rows * share.columns);
    }
    int positions = operands.schedule.positions();
    for (int first = 0; first < positions; first += SLAB) {
      operands.context.checkCancelled();
      for (Share share : shares) {
        addSlab(share, first, Math.min(SLAB, positions - first));
      }
    }
  }

  private void addSlab(Share share, int first, int depth) {
    Rows source = deltas.rows();
    Object m = source.array();
    Object sums = share.gradient.array();
    switch (share.factor) {
      case ONE -> {
        operands.arrays.mapRows(
            Op.ADD,
            0,
            0,
            ArrayKernels.Repeats.NEITHER,
            depth,
            share.rows,
            sums,
            share.to,
            0,
            m,
            source.at(first) + share.from,
            source.stride,
            sums,
            share.to,
            0);
        return;
      }
      case PREVIOUS_H ->
          pack(share, depth, tape.array(), tape.at(deltas.direction(), first), tape.width);
      case X -> pack(share, depth, m, Objects.requireNonNull(x).at(first), x.stride);
      case LAST_DELTA -> {
        int column = deltas.cell().block(deltas.cell().deltaBlocks() - 1);
        pack(share, depth, m, source.at(first) + column, source.stride);
      }
    }
    multiplier
        .left(m, source.at(first) + share.from, 1, source.stride)
        .start(sums, share.to, share.columns)
        .result(sums, share.to, share.columns)
        .multiply(share.rows, factor);
  }

  private void pack(Share share, int depth, Object array, int at, int stride) {
    factor.resize(depth, share.columns).pack(array, at, stride, 1);
  }
}
