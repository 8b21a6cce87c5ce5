package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.tensor.Storage;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One task's share of the rows of every weight's gradient. Each is a product δᵀ·factor over all
 * positions, taken a cache-sized slab of positions at a time.
 */
final class WeightGradients implements Runnable {
  private static final int SLAB = 256;

  /** A term of one direction, and the gradient that it is part of. */
  record Target(Deltas deltas, Term term, Buffer gradient) {}

  private final Operands operands;
  private final MatrixKernels<Object> matrix;
  private final List<Target> targets;
  private final Tape tape;
  private final @Nullable Rows x;
  private final int task;
  private final int tasks;
  private final Buffer packedFactor;
  private final Rows transposed;

  WeightGradients(
      Operands operands,
      List<Target> targets,
      Tape tape,
      @Nullable Rows x,
      int task,
      int tasks,
      Call call) {
    Sizes sizes = operands.sizes;
    this.operands = operands;
    this.matrix = operands.layer.backend.matrix(operands.type);
    this.targets = targets;
    this.tape = tape;
    this.x = x;
    this.task = task;
    this.tasks = tasks;
    this.packedFactor =
        call.scratch(
            operands.type, matrix.packedLength(SLAB, Math.max(sizes.features, sizes.hidden)));
    Frame frame = new Frame();
    this.transposed = frame.reserve((long) sizes.gates * sizes.hidden / tasks + 1, SLAB);
    frame.allocate(call, operands.type);
  }

  @Override
  public void run() {
    int positions = operands.schedule.positions();
    for (int i = 0; i < targets.size(); i++) {
      add(targets.get(i), positions);
    }
  }

  private void add(Target target, int positions) {
    Term term = target.term();
    Rows deltas = target.deltas().rows();
    Buffer gradient = target.gradient();
    int hidden = operands.sizes.hidden;
    int firstRow = Track.share(term.blocks() * hidden, task, tasks);
    int rows = Track.share(term.blocks() * hidden, task + 1, tasks) - firstRow;
    int columns = gradient.rank() == 3 ? gradient.dim(2) : 1;
    int from = term.firstDelta() * hidden + firstRow;
    int to =
        (target.deltas().direction() * gradient.dim(1) + term.firstBlock() * hidden + firstRow)
            * columns;
    Object out = gradient.array();
    operands.arrays.fill(0, out, to, rows * columns);
    for (int first = 0; first < positions; first += SLAB) {
      operands.context.checkCancelled();
      int depth = Math.min(SLAB, positions - first);
      if (term.factor() == Term.Factor.ONE) {
        for (int k = 0; k < depth; k++) {
          operands.arrays.add(out, to, deltas.array(), deltas.at(first + k) + from, out, to, rows);
        }
      } else {
        packFactor(target, first, depth, columns);
        transpose(deltas.array(), deltas.at(first) + from, deltas.stride, depth, rows);
        matrix.multiply(
            rows,
            depth,
            columns,
            transposed.array(),
            transposed.at(0),
            transposed.stride,
            packedFactor.array(),
            0,
            out,
            to,
            columns,
            out,
            to,
            columns);
      }
    }
  }

  private void packFactor(Target target, int first, int depth, int columns) {
    Deltas deltas = target.deltas();
    Term.Factor factor = target.term().factor();
    if (factor == Term.Factor.PREVIOUS_H) {
      matrix.pack(
          tape.array(),
          tape.at(deltas.direction(), first),
          tape.width,
          1,
          depth,
          columns,
          packedFactor.array(),
          0);
      return;
    }
    Rows source = factor == Term.Factor.X ? Objects.requireNonNull(x) : deltas.rows();
    int column = factor == Term.Factor.X ? 0 : deltas.cell().block(deltas.cell().deltaBlocks() - 1);
    matrix.pack(
        source.array(),
        source.at(first) + column,
        source.stride,
        1,
        depth,
        columns,
        packedFactor.array(),
        0);
  }

  private void transpose(Object source, int at, int stride, int depth, int rows) {
    Object target = transposed.array();
    for (int row = 0; row < rows; row++) {
      for (int k = 0; k < depth; k++) {
        Storage.set(target, transposed.at(row) + k, Storage.get(source, at + k * stride + row));
      }
    }
  }
}
