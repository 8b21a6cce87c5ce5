package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One task's share of the rows of one direction's weight gradients. Each {@link Term} is a product
 * factorᵀ·δ over all positions, taken a cache-sized slab of positions at a time. That gives the
 * gradient transposed, but spares transposing the deltas, which are by far the largest.
 */
final class WeightGradients implements Runnable {
  private static final int SLAB = 128;

  private final Operands operands;
  private final MatrixKernels<Object> matrix;
  private final Deltas deltas;
  private final Tape tape;
  private final @Nullable Rows x;
  private final Frame frame;
  private final Rows factor;
  private final int packedDeltas;
  private final List<Share> shares = new ArrayList<>();

  /**
   * This task's rows of a term.
   *
   * @param from their first column in the deltas
   * @param to where they start in the gradient
   * @param sums their transpose, [columns, rows]
   */
  private record Share(
      Term.Factor factor, int from, int rows, int columns, Buffer gradient, int to, Rows sums) {}

  /** Plans the terms of those weights that are among the gradients. Only W's needs x. */
  WeightGradients(
      Deltas deltas,
      Map<Input, Buffer> gradients,
      Tape tape,
      @Nullable Rows x,
      int task,
      int tasks) {
    this.operands = deltas.cell().track.operands;
    this.matrix = operands.layer.backend.matrix(operands.type);
    this.frame = operands.frame;
    this.deltas = deltas;
    this.tape = tape;
    this.x = x;
    Sizes sizes = operands.sizes;
    List<Term> terms = new ArrayList<>(deltas.cell().terms());
    terms.add(0, new Term(Input.W, 0, 0, sizes.gates, Term.Factor.X));
    for (Term term : terms) {
      Buffer gradient = gradients.get(term.weight());
      if (gradient != null) {
        shares.add(share(term, gradient, task, tasks));
      }
    }
    this.factor = frame.reserve(Math.max(sizes.features, sizes.hidden), SLAB);
    this.packedDeltas =
        frame.reservePanels(matrix.packedLength(SLAB, sizes.gates * sizes.hidden / tasks + 1));
  }

  private Share share(Term term, Buffer gradient, int task, int tasks) {
    int hidden = operands.sizes.hidden;
    int first = Track.share(term.blocks() * hidden, task, tasks);
    int rows = Track.share(term.blocks() * hidden, task + 1, tasks) - first;
    int columns = term.factor() == Term.Factor.ONE ? 1 : gradient.dim(2);
    int firstRow = deltas.direction() * gradient.dim(1) + term.firstBlock() * hidden + first;
    return new Share(
        term.factor(),
        term.firstDelta() * hidden + first,
        rows,
        columns,
        gradient,
        firstRow * columns,
        frame.reserve(/* rows= */ columns, /* columns= */ rows));
  }

  @Override
  public void run() {
    for (int i = 0; i < shares.size(); i++) {
      Share share = shares.get(i);
      operands.arrays.fill(0, frame.array(), share.sums.at(0), share.columns * share.sums.stride);
    }
    int positions = operands.schedule.positions();
    for (int first = 0; first < positions; first += SLAB) {
      operands.context.checkCancelled();
      addSlab(first, Math.min(SLAB, positions - first));
    }
    for (int i = 0; i < shares.size(); i++) {
      Share share = shares.get(i);
      transpose(
          frame.array(),
          share.sums.at(0),
          share.sums.stride,
          share.columns,
          share.rows,
          share.gradient.array(),
          share.to,
          share.columns);
    }
  }

  private void addSlab(int first, int depth) {
    Object m = frame.array();

    Rows source = deltas.rows();
    for (int i = 0; i < shares.size(); i++) {
      Share share = shares.get(i);
      if (i == 0 || share.from != shares.get(i - 1).from || share.rows != shares.get(i - 1).rows) {
        matrix.pack(
            m, source.at(first) + share.from, source.stride, 1, depth, share.rows, m, packedDeltas);
      }
      loadFactor(share, first, depth);
      Rows sums = share.sums;
      int padded = Frame.roundUp(share.rows, operands.layer.padding(operands.type));
      matrix.multiply(
          share.columns,
          depth,
          padded,
          m,
          factor.at(0),
          factor.stride,
          m,
          packedDeltas,
          m,
          sums.at(0),
          sums.stride,
          m,
          sums.at(0),
          sums.stride);
    }
  }

  private void loadFactor(Share share, int first, int depth) {
    switch (share.factor) {
      case ONE -> operands.arrays.fill(1, frame.array(), factor.at(0), depth);
      case PREVIOUS_H ->
          loadFactor(tape.array(), tape.at(deltas.direction(), first), tape.width, depth, share);
      case X -> {
        Rows rows = Objects.requireNonNull(x);
        loadFactor(rows.array(), rows.at(first), rows.stride, depth, share);
      }
      case LAST_DELTA -> {
        Rows rows = deltas.rows();
        int column = deltas.cell().block(deltas.cell().deltaBlocks() - 1);
        loadFactor(rows.array(), rows.at(first) + column, rows.stride, depth, share);
      }
    }
  }

  private void loadFactor(Object source, int at, int stride, int depth, Share share) {
    transpose(source, at, stride, depth, share.columns, frame.array(), factor.at(0), factor.stride);
  }

  /** Transposes a matrix [rows, columns], in bands of rows whose cache lines all stay at hand. */
  private static void transpose(
      Object source,
      int from,
      int stride,
      int rows,
      int columns,
      Object target,
      int to,
      int targetStride) {
    for (int first = 0; first < rows; first += SLAB) {
      int count = Math.min(SLAB, rows - first);
      for (int j = 0; j < columns; j++) {
        Runs.copy(
            source,
            from + first * stride + j,
            stride,
            target,
            to + j * targetStride + first,
            1,
            count);
      }
    }
  }
}
