package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RowAxes;
import ai.rondo.internal.operator.Step;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The recurrent operators, and their variants for training, such as LSTMForward, which also output
 * the {@link Tape}.
 */
public final class ForwardOperator implements Operator {
  /** A node's W or R. */
  interface Binder {
    /** Returns the weights for one step. */
    Projection.Source bind(Call call, Operands operands);
  }

  private final Layer layer;
  private final Binder w;
  private final @Nullable Binder r;
  private final @Nullable Weights wp;
  private final boolean saves;

  private ForwardOperator(Layer layer, Binder w, @Nullable Binder r, NodeDefinition node) {
    this.layer = layer;
    this.w = w;
    this.r = r;
    wp = Weights.ifAny(layer, node, Input.WP, Weights.Pass.FORWARD);
    saves = node.outputCount() > layer.kind.outputs().size();
  }

  public static Operator of(Kind kind, NodeDefinition node) {
    Layer layer = new Layer(kind, node, /* quantized= */ false);
    Weights w = new Weights(layer, node, Input.W, Weights.Pass.FORWARD);
    Weights r = Weights.ifAny(layer, node, Input.R, Weights.Pass.FORWARD);
    return new ForwardOperator(layer, w, r, node);
  }

  /** Returns DynamicQuantizeLSTM, which is LSTM but for its two products. */
  public static Operator quantized(NodeDefinition node) {
    return new ForwardOperator(
        new Layer(Kind.LSTM, node, /* quantized= */ true),
        new QuantizedWeights(node, Input.W),
        new QuantizedWeights(node, Input.R),
        node);
  }

  @Override
  public @Nullable RowAxes rowAxes(Call call) {
    // With lengths, the rows of quantised streams would be reordered, and leave their ranges.
    if (saves || (layer.quantized && call.has(layer.kind.inputs().indexOf(Input.LENGTHS)))) {
      return null;
    }
    int[] inputs = new int[layer.kind.inputs().size()];
    for (int i = 0; i < inputs.length; i++) {
      inputs[i] =
          switch (layer.kind.inputs().get(i)) {
            case X, INITIAL_H, INITIAL_C -> layer.batchFirst ? 0 : 1;
            case LENGTHS, MASK -> 0;
            default -> RowAxes.NONE;
          };
    }
    int[] outputs = new int[layer.kind.outputs().size()];
    for (int i = 0; i < outputs.length; i++) {
      outputs[i] = layer.batchFirst ? 0 : layer.kind.outputs().get(i).everyStep ? 2 : 1;
    }
    return new RowAxes(inputs, outputs);
  }

  @Override
  public Step prepare(Call call) {
    Operands operands = new Operands(layer, wp, call);
    Port[] outputs = declareOutputs(operands, call);
    int saved = layer.kind.outputs().size();
    Tape tape =
        saves && call.wants(saved)
            ? new Tape(operands, call.output(saved, operands.wideType(), Tape.shape(operands)))
            : null;
    Projection.Source packedW = w.bind(call, operands);
    Projection.Source packedR = r == null ? null : r.bind(call, operands);

    long flops = operands.flopsOf(Input.W) + operands.flopsOf(Input.R) + operands.flopsOf(Input.WP);
    call.flops(flops);
    int tasks = layer.backend.workers().tasksFor(flops);
    List<ForwardLoop> loops = new ArrayList<>();
    for (Track track : Track.split(operands, packedR, tasks)) {
      loops.add(new ForwardLoop(track, packedW, outputs, tape));
    }
    Jobs jobs = new Jobs(operands, tasks, loops);
    operands.frame.allocate(call, operands.type, flops);

    return () -> {
      operands.refresh();
      if (operands.schedule.hasPadding()) {
        clearPadding(outputs, tape);
      }
      packedW.refresh();
      if (packedR != null) {
        packedR.refresh();
      }

      jobs.runAll();
    };
  }

  private Port[] declareOutputs(Operands operands, Call call) {
    List<Output> formal = layer.kind.outputs();
    List<Port> ports = new ArrayList<>();
    for (int i = 0; i < formal.size(); i++) {
      Output output = formal.get(i);
      if (call.wants(i)) {
        ports.add(
            Port.of(operands, output, call.output(i, operands.type, operands.shapeOf(output))));
      }
    }
    return ports.toArray(new Port[0]);
  }

  private static void clearPadding(Port[] outputs, @Nullable Tape tape) {
    for (Port output : outputs) {
      output.tensor().buffer().clear();
    }
    if (tape != null) {
      tape.clearUnused();
    }
  }
}
