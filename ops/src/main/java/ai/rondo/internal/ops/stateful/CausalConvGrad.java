package ai.rondo.internal.ops.stateful;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;

/**
 * The gradient of CausalConvWithState without its activation. It takes that node's four inputs and
 * the gradients of its two outputs, and gives a gradient for each input.
 */
public final class CausalConvGrad implements Operator {
  private final ArrayKernels arrays;

  public CausalConvGrad(NodeDefinition node) {
    arrays = node.backend().arrays();
  }

  @Override
  public Step prepare(Call call) {
    int[] state = CausalConv.stateShape(call);
    Buffer x = call.input(0);
    Buffer w = call.input(1);
    Buffer past = call.optionalInput(3);
    Buffer dy = InputChecks.shaped("dY", call.input(4), x.shape());
    Buffer dPresent = call.has(5) ? InputChecks.shaped("dPresent", call.input(5), state) : null;
    Buffer dx = gradient(call, 0, x.shape());
    Buffer dw = gradient(call, 1, w.shape());
    Buffer dBias = gradient(call, 2, x.dim(1));
    Buffer dPast = gradient(call, 3, state);
    int lines = Shapes.size(state, 0, 2);
    int steps = x.dim(2);
    int held = state[2];
    int length = Shapes.dimension((long) held + steps);
    Buffer joined = call.scratch(ElementType.FLOAT, length);
    Buffer dJoined = call.scratch(ElementType.FLOAT, length);
    Buffer dots = call.scratch(ElementType.FLOAT, held + 1);
    Pace pace = new Pace(call);
    return () -> {
      Arrays.fill(dw.floats(), 0, dw.size(), 0);
      Arrays.fill(dBias.floats(), 0, dBias.size(), 0);
      float[] frames = joined.floats();
      float[] dFrames = dJoined.floats();
      float[] d = dy.floats();
      Runs.clear(frames, 0, held);
      for (int line = 0; line < lines; line++) {
        int channel = line % x.dim(1);
        int at = line * steps;
        int tapsAt = channel * (held + 1);
        if (past != null) {
          Runs.copy(past.array(), line * held, frames, 0, held);
        }
        Runs.copy(x.array(), at, frames, held, steps);
        arrays.foldRows(Fold.DOT, 1, held + 1, steps, frames, 0, 1, d, at, 0, dots.array(), 0);
        Runs.add(dots.array(), 0, 1, dw.array(), tapsAt, 1, held + 1);
        dBias.add(channel, arrays.fold(Fold.SUM, d, at, steps));

        Runs.clear(dFrames, 0, length);
        if (dPresent != null) {
          Runs.copy(dPresent.array(), line * held, dFrames, steps, held);
        }
        for (int tap = 0; tap <= held; tap++) {
          arrays.map(
              Op.ADD_SCALED, w.get(tapsAt + tap), 0, d, at, dFrames, tap, dFrames, tap, steps);
        }
        Runs.copy(dFrames, 0, dPast.array(), line * held, held);
        Runs.copy(dFrames, held, dx.array(), at, steps);
        pace.advance(length * (held + 1L));
      }
    };
  }

  /** Declares an output or, if nothing uses it, working memory in its place. */
  private static Buffer gradient(Call call, int output, int... shape) {
    ElementType type = call.input(0).type();
    return call.wants(output) ? call.output(output, type, shape) : call.scratch(type, shape);
  }
}
