package ai.rondo.internal.ops.recurrent;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The gradient operators of the recurrent layers, such as LSTMGrad. The inputs are the forward
 * operator's, its {@link Tape}, and a gradient for each of its outputs. The outputs are a gradient
 * for each of its inputs.
 */
final class GradientOperator implements Operator {
  private final Layer layer;
  private final @Nullable Weights w;
  private final @Nullable Weights r;
  private final @Nullable Weights wp;

  GradientOperator(Kind kind, NodeDefinition node) {
    layer = new Layer(kind, node);
    List<Input> inputs = kind.inputs();
    for (int i = 0; i < inputs.size(); i++) {
      if (node.wants(i) && (!node.has(i) || inputs.get(i) == Input.LENGTHS)) {
        throw new InvalidModelException(
            "output "
                + i
                + " asks for the gradient of "
                + inputs.get(i)
                + (node.has(i) ? ", which has none" : ", which is omitted"));
      }
    }
    w = node.wants(0) ? new Weights(layer, node, Input.W, Weights.Pass.BACKWARD) : null;
    r = Weights.ifAny(layer, node, Input.R, Weights.Pass.BACKWARD);
    wp = Weights.ifAny(layer, node, Input.WP, Weights.Pass.BACKWARD);
  }

  @Override
  public Step prepare(Call call) {
    Operands operands = new Operands(layer, call);
    PackedWeights packedW = w != null && call.wants(0) ? w.bind(call, operands.frame) : null;
    PackedWeights packedR = r == null ? null : r.bind(call, operands.frame);
    operands.bindOutputProjection(wp, call);
    return new GradientStep(operands, packedW, packedR, call);
  }
}
