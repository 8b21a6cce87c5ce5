package ai.rondo.internal.plan;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.SubgraphRunner;

/** Runs a loop's body in a workspace of its own, under the limits of the run around it. */
final class BodyRunner implements SubgraphRunner {
  private final Workspace workspace;
  private final Buffer[] captures;
  private final int firstCapture;
  private final Ledger ledger;

  BodyRunner(Plan plan, Buffer[] captures, Ledger ledger, RunControl control) {
    this.workspace = new Workspace(plan, ledger, control);
    this.captures = captures;
    this.firstCapture = plan.inputs.length - captures.length;
    this.ledger = ledger;
  }

  @Override
  public void bind(int input, Buffer value) {
    workspace.bind(input, value);
  }

  @Override
  public void run() {
    for (int i = 0; i < captures.length; i++) {
      workspace.bind(firstCapture + i, captures[i]);
    }
    workspace.execute(false);
  }

  @Override
  public Buffer output(int output) {
    return workspace.output(output);
  }

  @Override
  public Buffer newBuffer() {
    return RecordedCall.growable(ledger);
  }
}
