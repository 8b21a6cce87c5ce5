package ai.rondo.internal.ops.recurrent;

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

  Cell(Track track) {
    this.track = track;
    this.v = track.vectors;
    this.hiddenAt = track.offsetOf(State.HIDDEN);
    this.cellAt = track.offsetOf(State.CELL);
    long biasLength = 2L * track.operands.layer.kind.gates * v.size;
    this.bias =
        track.has(Input.B) ? new Rows(track.frame, track.frame.reserve(biasLength), 0) : null;
  }

  /** Returns the offset of a block of H values. */
  final int block(int index) {
    return index * v.size;
  }

  /** Copies the biases and the like into the frame. By default B's two halves are added up. */
  void loadParameters() {
    if (bias != null) {
      Object m = bias.array();
      int half = track.load(Input.B, bias.at(0)) / 2;
      track.operands.arrays.add(m, bias.at(0), m, bias.at(0) + half, m, bias.at(0), half);
    }
  }

  /** Starts the sums of so many rows, which may span many steps, from their inputs. */
  void project(int rows, Rows x, Projection w, Rows sums) {
    w.multiply(rows, x, 0, bias, sums, 0);
  }

  /** Completes the sums of one step with the products that need its old states. */
  void recur(int rows, Rows states, Rows sums) {
    track.recurrence(0).multiply(rows, states, hiddenAt, sums, sums, 0);
  }

  /** Replaces one row's states with those after the step. */
  abstract void advance(int states, int sums);

  /** Returns the blocks of H values in a row's deltas. */
  abstract int deltaBlocks();

  /** Writes one row's deltas, and takes its gradients back through all but the products with R. */
  abstract void differentiate(int states, int sums, int gradients, int deltas);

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
