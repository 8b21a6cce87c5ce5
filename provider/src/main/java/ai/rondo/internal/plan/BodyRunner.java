package ai.rondo.internal.plan;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.SubgraphRunner;
import java.util.ArrayList;
import java.util.List;

/** Runs a loop's body in a workspace of its own, under the limits of the run around it. */
final class BodyRunner implements SubgraphRunner {
  private final Workspace workspace;
  private final Buffer[] captures;
  private final int firstCapture;
  private final Ledger ledger;
  private final RunControl control;
  private final List<Buffer> spares = new ArrayList<>();
  private long flops;

  BodyRunner(Plan plan, Buffer[] captures, Ledger outer, RunControl control) {
    this.ledger = outer.childForBody();
    this.workspace = new Workspace(plan, ledger, control);
    this.control = control;
    this.captures = captures;
    this.firstCapture = plan.inputs.length - captures.length;
    for (int i = firstCapture; i < plan.inputs.length; i++) {
      workspace.transfers.captures.set(plan.inputs[i]);
    }
  }

  /** Starts a new run of the loop. */
  void restart() {
    workspace.transfers.capturesChanged = true;
  }

  void release() {
    workspace.release();
  }

  @Override
  public void bind(int input, Buffer value) {
    workspace.bind(input, value);
  }

  @Override
  public void donate(int input, Buffer spare) {
    workspace.donate(input, spare);
  }

  @Override
  public void run() {
    for (int i = 0; i < captures.length; i++) {
      workspace.bind(firstCapture + i, captures[i]);
    }
    workspace.execute(false);
    workspace.transfers.capturesChanged = false;
    if (control.countsFlops) {
      flops += workspace.takeFlops();
    }
  }

  @Override
  public void rehearse() {
    boolean outer = control.rehearses;
    long counted = flops;
    control.rehearses = true;
    workspace.discardRecording();
    try {
      run();
    } catch (InvalidDataException e) {
      throw new InvalidDataException(
          "there are no iterations, and the body neither declares the types of its outputs nor runs"
              + " without data: "
              + e.getMessage(),
          e);
    } finally {
      control.rehearses = outer;
      flops = counted;
      workspace.discardRecording();
    }
  }

  /** Returns the operations of the runs that were counted, and starts from zero again. */
  long takeFlops() {
    long counted = flops;
    flops = 0;
    return counted;
  }

  @Override
  public Buffer output(int output) {
    return workspace.outputs()[output];
  }

  @Override
  public Buffer newBuffer() {
    Buffer spare = ledger.newBuffer();
    spares.add(spare);
    return spare;
  }

  /** Lets go of what the body captured, and of the sequences that it made or carried. */
  void letGo() {
    workspace.letGo();
    HeldSequences.forget(spares);
  }
}
