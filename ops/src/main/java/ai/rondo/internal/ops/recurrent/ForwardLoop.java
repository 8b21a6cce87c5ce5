package ai.rondo.internal.ops.recurrent;

import org.jspecify.annotations.Nullable;

/** The time loop of one {@link Track}. */
final class ForwardLoop implements Runnable {
  private final Track track;
  private final Cell cell;
  private final Projection w;
  private final Strided x;
  private final @Nullable Strided[] initial;
  private final Port[] outputs;
  private final @Nullable Tape tape;
  private final @Nullable FusedRun fusedRun;
  private final Rows inputs;
  private final Rows sums;
  private final Rows states;

  ForwardLoop(Track track, Projection.Source w, Port[] outputs, @Nullable Tape tape) {
    Operands operands = track.operands;
    this.track = track;
    this.cell = operands.layer.cells.create(track);
    this.w = w.projection(track, 0, false);
    this.x = operands.view(Input.X, operands.get(Input.X));
    this.initial = new Strided[track.carried.length];
    for (int i = 0; i < initial.length; i++) {
      Input input = track.carried[i].initial;
      initial[i] = track.has(input) ? operands.view(input, operands.get(input)) : null;
    }
    this.outputs = outputs;
    this.tape = tape;
    this.fusedRun = tape == null ? FusedRun.plan(cell, outputs) : null;
    this.inputs =
        track.frame.reserve((long) track.blockSteps * track.rows, operands.sizes.features);
    this.sums = track.reserveSums(track.blockSteps);
    this.states = track.reserveStates();
  }

  @Override
  public void run() {
    cell.loadParameters();
    loadInitialStates();
    int steps = track.steps();
    for (int from = 0, to; from < steps; from = to) {
      track.operands.context.checkCancelled();
      to = from + Math.min(track.blockSteps, steps - from);
      project(from, to);
      takeSteps(from, to);
    }
    writeFinalStates();
  }

  /** Takes a block of steps whose sums have been started, as many at once as have the same rows. */
  private void takeSteps(int from, int to) {
    for (int index = from, done = 0, end; index < to; index = end) {
      sums.moveTo(done);
      int rows = track.rowsAt(track.stepAt(index));
      end = index + 1;
      if (fusedRun != null && track.evenRows(rows) == rows) {
        while (end < to && track.rowsAt(track.stepAt(end)) == rows) {
          end++;
        }
        fusedRun.take(index, end, rows, states, sums);
      } else {
        step(track.stepAt(index), rows);
      }
      done += (end - index) * rows;
    }
  }

  private void loadInitialStates() {
    for (int i = 0; i < initial.length; i++) {
      State state = track.carried[i];
      Strided source = initial[i];
      if (source == null) {
        track.fill(states, state, 0, state.fallback);
      } else {
        track.read(
            source,
            0,
            track.rows,
            states,
            states.at(0) + track.offsetOf(state),
            track.sizeOf(state));
      }
    }
  }

  /** Gathers the inputs of a block of steps, in the order of the walk, and starts their sums. */
  private void project(int from, int to) {
    int features = track.operands.sizes.features;
    int gathered = 0;
    for (int index = from; index < to; index++) {
      int step = track.stepAt(index);
      int rows = track.rowsAt(step);
      track.read(x, step, rows, inputs, inputs.at(gathered), features);
      gathered += rows;
    }
    sums.moveTo(0);
    cell.project(gathered, inputs, w, sums);
  }

  private void step(int step, int rows) {
    cell.recur(rows, states, sums);

    if (tape != null) {
      tape.save(track, step, rows, states, sums);
    }
    cell.advance(rows, states, sums);
    for (Port output : outputs) {
      if (output.everyStep()) {
        track.write(states, output.state(), rows, output.tensor(), step);
      }
    }
  }

  private void writeFinalStates() {
    for (Port output : outputs) {
      if (!output.everyStep()) {
        track.fill(states, output.state(), track.rowsWithSteps(), 0);
        track.write(states, output.state(), track.rows, output.tensor(), 0);
      }
    }
  }
}
