package ai.rondo.internal.ops.normalize;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Step;
import ai.rondo.tensor.ElementType;

/** Weight normalisation, W = G·V/‖V‖, and its gradient. */
public final class WeightNorm {
  private final long axis;

  public WeightNorm(NodeDefinition node) {
    axis = node.attributes().getLong("axis");
  }

  /** Gives W, and optionally the norms. A zero norm gives NaN. */
  public Step forward(Call call) {
    Buffer v = call.input(0);
    Buffer g = call.input(1);
    Slices slices = new Slices(v, g, axis);
    Buffer w = call.wants(0) ? call.output(0, v.type(), v.shape()) : null;
    Buffer norms = call.wants(1) ? call.output(1, g.type(), g.shape()) : null;
    Buffer perSlice = call.scratch(ElementType.DOUBLE, slices.count);
    call.flops(3L * v.size());
    return () -> {
      double[] values = perSlice.doubles();
      slices.dot(v, v, values);
      for (int i = 0; i < slices.count; i++) {
        double norm = Math.sqrt(values[i]);
        values[i] = g.get(i) / norm;
        if (norms != null) {
          norms.set(i, norm);
        }
      }
      if (w != null) {
        slices.combine(values, v, values, null, w);
      }
    };
  }

  /**
   * The gradients. With s = Σ dW ⊙ V over each slice:
   *
   * <pre>
   * dG = s/‖V‖
   * dV = dW·G/‖V‖ + V·(dNorms/‖V‖ − G·s/‖V‖³)
   * </pre>
   */
  public Step gradient(Call call) {
    Buffer v = call.input(0);
    Buffer g = call.input(1);
    Slices slices = new Slices(v, g, axis);
    Buffer dW = call.has(2) ? InputChecks.shaped("dW", call.input(2), v.shape()) : null;
    Buffer dNorms = call.has(3) ? InputChecks.shaped("dNorms", call.input(3), g.shape()) : null;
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
        double gain = g.get(i);
        double dGain = dW == null ? 0 : ofDw[i] / norm;
        double dNorm = dNorms == null ? 0 : dNorms.get(i);
        ofV[i] = (dNorm - gain * dGain / norm) / norm;
        ofDw[i] = gain / norm;
        if (dG != null) {
          dG.set(i, dGain);
        }
      }
      if (dV != null) {
        slices.combine(ofV, v, ofDw, dW, dV);
      }
    };
  }
}
