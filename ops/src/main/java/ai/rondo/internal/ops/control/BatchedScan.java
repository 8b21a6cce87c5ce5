package ai.rondo.internal.ops.control;

import ai.rondo.graph.Graph;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.operator.SubgraphRunner;
import org.jspecify.annotations.Nullable;

/**
 * Opset 8's Scan: every input and output has a leading batch axis, and each row is scanned alone.
 */
final class BatchedScan implements Step {
  private final @Nullable Buffer lengths;
  private final ScanInput[] rows;
  private final Buffer[] results;
  private final @Nullable Stack[] outputs;
  private final Scan.Pass pass;
  private final RunContext context;
  private final int batch;

  BatchedScan(Call call, Scan scan, Graph graph, SubgraphRunner body) {
    rows = new ScanInput[scan.inputCount()];
    Buffer[] inputs = new Buffer[rows.length];
    for (int i = 0; i < rows.length; i++) {
      inputs[i] = body.newBuffer();
      rows[i] = new ScanInput(call.input(1 + i), 0, inputs[i]);
    }
    batch = ScanInput.commonLength(rows, "batch rows");
    lengths = call.has(0) ? InputChecks.shaped("sequence_lens", call.input(0), batch) : null;
    results = new Buffer[graph.outputs().size()];
    outputs = new Stack[results.length];
    for (int i = 0; i < results.length; i++) {
      results[i] = body.newBuffer();
      outputs[i] = call.wants(i) ? new Stack(graph.outputs().get(i), 0, call.lateOutput(i)) : null;
    }
    context = call.context();
    pass = scan.new Pass(body, context, inputs, results);
  }

  @Override
  public void run() {
    if (batch == 0) {
      for (ScanInput input : rows) {
        input.blank();
      }
      pass.run(0);
      openOutputs();
    }
    for (int row = 0; row < batch; row++) {
      Bodies.checkIterations(batch, context);
      for (ScanInput input : rows) {
        input.read(row);
      }
      pass.run(
          lengths == null
              ? pass.length()
              : InputChecks.sequenceLength(lengths, row, pass.length()));
      if (row == 0) {
        openOutputs();
      }
      for (int i = 0; i < outputs.length; i++) {
        Stack output = outputs[i];
        if (output != null) {
          output.put(row, results[i]);
        }
      }
    }
  }

  private void openOutputs() {
    for (int i = 0; i < outputs.length; i++) {
      Stack output = outputs[i];
      if (output != null) {
        output.open(results[i], batch);
      }
    }
  }
}
