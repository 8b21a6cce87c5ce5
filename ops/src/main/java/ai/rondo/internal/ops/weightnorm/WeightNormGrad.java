package ai.rondo.internal.ops.weightnorm;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The gradients of {@link WeightNorm}. With s = Σ dW ⊙ V over each slice:
 *
 * <pre>
 * dG = s/‖V‖
 * dV = dW·G/‖V‖ + V·(dNorms/‖V‖ − G·s/‖V‖³)
 * </pre>
 */
final class WeightNormGrad implements Operator {
  private final long axis;

  WeightNormGrad(NodeDefinition node) {
    axis = node.attributes().getLong("axis");
  }

  @Override
  public Step prepare(Call call) {
    Buffer v = call.input(0);
    Buffer g = call.input(1);
    Slices slices = new Slices(v, g, axis);
    Buffer dW = incoming(call, 2, "dW", v);
    Buffer dNorms = incoming(call, 3, "dNorms", g);
    Buffer dV = call.wants(0) ? call.output(0, v.type(), v.shape()) : null;
    Buffer dG = call.wants(1) ? call.output(1, g.type(), g.shape()) : null;
    Buffer forV = call.scratch(ElementType.DOUBLE, slices.count);
    Buffer forDw = call.scratch(ElementType.DOUBLE, slices.count);
    call.flops(7L * v.size());
    return () -> {
      // Each array holds a slice's sum first, and then its scale.
      double[] ofV = forV.doubles();
      double[] ofDw = forDw.doubles();
      slices.dot(v, v, ofV);
      if (dW != null) {
        slices.dot(dW, v, ofDw);
      }
      for (int i = 0; i < slices.count; i++) {
        double norm = Math.sqrt(ofV[i]);
        double gain = Storage.get(g.array(), i);
        double dGain = dW == null ? 0 : ofDw[i] / norm;
        double dNorm = dNorms == null ? 0 : Storage.get(dNorms.array(), i);
        ofV[i] = (dNorm - gain * dGain / norm) / norm;
        ofDw[i] = gain / norm;
        if (dG != null) {
          Storage.set(dG.array(), i, dGain);
        }
      }
      if (dV != null) {
        slices.combine(ofV, v, ofDw, dW, dV);
      }
    };
  }

  private static @Nullable Buffer incoming(Call call, int input, String name, Buffer like) {
    Buffer gradient = call.optionalInput(input);
    if (gradient != null && !Arrays.equals(gradient.shape(), like.shape())) {
      throw new InvalidDataException(name + " is " + gradient + ", expected " + like);
    }
    return gradient;
  }
}
