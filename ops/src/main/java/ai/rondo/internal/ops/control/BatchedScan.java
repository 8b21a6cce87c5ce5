package ai.rondo.internal.ops.control;

import ai.rondo.graph.Graph;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.operator.SubgraphRunner;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Opset 8's Scan: every input and output has a leading batch axis, and each row is scanned alone.
 */
final class BatchedScan implements Step {
  private final @Nullable Buffer lengths;
  private final ScanInput[] rows;
  private final Buffer[] results;
  private final Stack[] outputs;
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
    List<Stack> wanted = new ArrayList<>();
    for (int i = 0; i < results.length; i++) {
      results[i] = body.newBuffer();
      if (call.wants(i)) {
        wanted.add(new Stack(graph, i, 0, call.lateOutput(i)));
      }
    }
    outputs = wanted.toArray(new Stack[0]);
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
      for (Stack output : outputs) {
        output.put(row, results[output.source]);
      }
    }
  }

  private void openOutputs() {
    for (Stack output : outputs) {
      output.open(results[output.source], batch);
    }
  }
}
