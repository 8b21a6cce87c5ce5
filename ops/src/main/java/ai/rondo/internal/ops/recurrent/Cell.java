package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.CellForm;
import ai.rondo.internal.kernel.CellLayout;
import ai.rondo.internal.kernel.FusedCell;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.tensor.ElementType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of a recurrent operator, forward and backward, for one {@link Track}.
 *
 * <p>For each batch row a cell sees its <i>states</i> and its <i>sums</i>, the blocks of H values
 * that the matrix products gave. A step leaves the sums alone, so they and the old states are all
 * that the backward pass needs. That pass turns the gradients of the new states into those of the
 * old ones, and writes the row's <i>deltas</i>: the gradients of W's blocks of sums, and then any
 * further blocks that its {@link #terms} need.
 *
 * <p>A subclass gives its equations for one row. Where they have a common {@link CellForm}, the
 * back end may take all rows of a step in their place.
 */
abstract class Cell {
  /** A node's cell, with its attributes parsed. */
  @FunctionalInterface
  interface Factory {
    Cell create(Track track);
  }

  final Track track;
  final Vectors v;

  /** Where h lies within a row's states, and its gradient within the row's gradients. */
  final int hiddenAt;

  /** The same for c. */
  final int cellAt;

  /** The start of the sums, in their layout; null without B. */
  final @Nullable Rows bias;

  /** Where LSTM's P or SRU's V lies, or {@link CellLayout#ABSENT}. */
  final int peepholes;

  final boolean hasPeepholes;

  /** The back end's version of this cell, if it has one. */
  final @Nullable FusedCell fused;

  /** Takes the cell's common form, or null if it has other activations or options. */
  Cell(Track track, @Nullable CellForm form) {
    this.track = track;
    this.v = track.vectors;
    this.hiddenAt = track.offsetOf(State.HIDDEN);
    this.cellAt = track.offsetOf(State.CELL);
    long biasLength = 2L * track.operands.layer.kind.gates * v.size;
    this.bias =
        track.has(Input.B) ? new Rows(track.frame, track.frame.reserve(biasLength), 0) : null;
    this.hasPeepholes = track.has(Input.P) || track.has(Input.V);
    this.peepholes = hasPeepholes ? track.frame.reserve(3L * v.size) : CellLayout.ABSENT;
    int biasAt = bias == null ? CellLayout.ABSENT : bias.at(0);
    FusedCell.Factory cells = track.operands.layer.backend.provider().cells();

    this.fused =
        form != null && track.operands.type != ElementType.DOUBLE
            ? cells.create(track.layout(form, peepholes, biasAt))
            : null;
  }

  /** Returns whether a step is only the products with R and the {@link #fused} cell. */
  boolean fusesRuns() {
    return true;
  }

  /** Returns the offset of a block of H values. */
  final int block(int index) {
    return index * v.size;
  }

  /** Returns p ⊙ x + sum for a block p of the peepholes, or the sum if there are none. */
  final int peep(int block, int x, int sum) {
    return hasPeepholes ? v.timesPlus(peepholes + block(block), x, sum) : sum;
  }

  /** Copies the biases and the peepholes into the frame. */
  final void loadParameters() {
    if (bias != null) {
      loadBias(bias.at(0));
    }
    if (hasPeepholes) {
      track.load(track.has(Input.P) ? Input.P : Input.V, peepholes);
    }
  }

  /** Lays B out like the sums. By default its two halves are added up. */
  void loadBias(int to) {
    Buffer b = track.operands.get(Input.B);
    int half = b.dim(1) / 2;
    int at = track.direction * b.dim(1);
    ArrayKernels arrays = track.operands.arrays;
    arrays.map(Op.ADD, b.array(), at, b.array(), at + half, track.frame.array(), to, half);
  }

  /**
   * Starts the sums of the given number of rows with the biases and the product of their inputs and
   * W. The rows may belong to many steps.
   */
  void project(int rows, Rows x, Projection w, Rows sums) {
    w.multiply(rows, x, 0, bias, sums, 0);
  }

  /** Completes the sums of one step with the products that need its old states. */
  void recur(int rows, Rows states, Rows sums) {
    track.recurrence(0).multiply(rows, states, hiddenAt, sums, sums, 0);
  }

  /** Replaces the states of so many rows with those after the step. */
  void advance(int rows, Rows states, Rows sums) {
    if (fused != null) {
      fused.advance(states.array(), rows, states.at(0), sums.at(0));
      return;
    }
    for (int row = 0; row < rows; row++) {
      v.release();
      advanceRow(states.at(row), sums.at(row));
    }
  }

  /** Replaces one row's states with those after the step. */
  abstract void advanceRow(int states, int sums);

  /** Returns the blocks of H values in a row's deltas. */
  abstract int deltaBlocks();

  /** Does the backward step for the given number of rows, apart from the products with R. */
  void differentiate(int rows, Rows states, Rows sums, Rows gradients, Rows deltas) {
    if (fused == null) {
      differentiateRows(rows, states, sums, gradients, deltas);
    } else {
      Object m = states.array();
      fused.differentiate(
          m, rows, states.at(0), sums.at(0), gradients.at(0), deltas.at(0), deltas.stride);
    }
  }

  final void differentiateRows(int rows, Rows states, Rows sums, Rows gradients, Rows deltas) {
    for (int row = 0; row < rows; row++) {
      v.release();
      differentiateRow(states.at(row), sums.at(row), gradients.at(row), deltas.at(row));
    }
  }

  /**
   * Writes one row's deltas, and turns the gradients of its new states into those of its old ones,
   * leaving out the part that passes through R.
   */
  abstract void differentiateRow(int states, int sums, int gradients, int deltas);

  /** Completes the gradients of one step's old states with the products with R. */
  void recurBackward(int rows, Rows states, Rows sums, Rows gradients, Rows deltas) {
    track.recurrence(0).multiply(rows, deltas, 0, null, gradients, hiddenAt);
  }

  /** Adds to the gradient of one row of X what reaches it other than through W. */
  void addSkipGradient(Rows deltas, Rows dx, int row) {}

  /** Returns the parts of the gradients of all weights but W. */
  abstract List<Term> terms();

  /** Returns the terms of R and B for a cell whose sums are x·Wᵀ + h·Rᵀ + Wb + Rb. */
  static List<Term> plainTerms(int gates) {
    return List.of(
        new Term(Input.R, 0, 0, gates, Term.Factor.PREVIOUS_H),
        new Term(Input.B, 0, 0, gates, Term.Factor.ONE),
        new Term(Input.B, gates, 0, gates, Term.Factor.ONE));
  }
}
