package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Op;

/**
 * The time loop of one {@link Track}, walked back: it finds the deltas and the states' gradients.
 */
final class BackwardLoop implements Runnable {
  private final Track track;
  private final Cell cell;
  private final Tape tape;
  private final Port[] incoming;
  private final Port[] outgoing;
  private final Rows states;
  private final Rows sums;
  private final Rows gradients;
  private Rows deltas;
  private boolean keepsDeltas;

  BackwardLoop(Track track, Tape tape, Port[] incoming, Port[] outgoing) {
    this.track = track;
    this.cell = track.operands.layer.cells.create(track);
    this.tape = tape;
    this.incoming = incoming;
    this.outgoing = outgoing;
    this.states = track.reserveStates();
    this.sums = track.reserveSums(1);
    this.gradients = track.reserveStates();
    this.deltas = track.frame.reserve(track.rows, (long) cell.deltaBlocks() * track.vectors.size);
  }

  Cell cell() {
    return cell;
  }

  /** Makes the loop keep every step's deltas, by position, in a matrix for its direction. */
  void keepDeltasIn(Rows matrix) {
    deltas = matrix.window();
    keepsDeltas = true;
  }

  @Override
  public void run() {
    cell.loadParameters();
    for (State state : track.carried) {
      track.fill(gradients, state, 0, 0);
    }
    addIncoming(false, 0, track.rowsWithSteps());
    for (int index = track.steps() - 1; index >= 0; index--) {
      track.operands.context.checkCancelled();
      step(track.stepAt(index));
    }
    for (Port port : outgoing) {
      track.write(gradients, port.state(), track.rows, port.tensor(), 0);
    }
  }

  private void step(int step) {
    int rows = track.rowsAt(step);
    addIncoming(true, step, rows);
    tape.restore(track, step, rows, states, sums);
    if (keepsDeltas) {
      deltas.moveTo(track.operands.schedule.position(step) + track.firstRank);
    }
    cell.differentiate(rows, states, sums, gradients, deltas);
    cell.recurBackward(rows, states, sums, gradients, deltas);
  }

  /** Adds the gradients of the outputs for every step, or of those for the last. */
  private void addIncoming(boolean everyStep, int step, int rows) {
    Object m = gradients.array();
    int even = track.evenRows(rows);
    for (Port port : incoming) {
      for (int row = 0; port.everyStep() == everyStep && row < rows; row += even) {
        int at = gradients.at(row) + track.offsetOf(port.state());
        Strided given = port.tensor();
        track.operands.arrays.mapRows(
            Op.ADD,
            0,
            0,
            ArrayKernels.Repeats.NEITHER,
            even,
            track.sizeOf(port.state()),
            m,
            at,
            gradients.stride,
            given.array(),
            track.locate(given, step, row),
            given.rowStride(),
            m,
            at,
            gradients.stride);
      }
    }
  }
}
