package ai.rondo.internal.ops.elementwise;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;

/** The operators that fold their broadcast inputs with one {@link Arithmetic} operation. */
public final class BinaryOperators {
  private BinaryOperators() {}

  public static Operator.Factory of(Arithmetic operation) {
    return node -> {
      Backend backend = node.backend();
      return call -> fold(call, backend, operation, output(call));
    };
  }

  public static Operator mod(NodeDefinition node) {
    boolean fmod = node.attributes().getFlag("fmod");
    Operator operator = of(fmod ? Arithmetic.REMAINDER : Arithmetic.MODULO).create(node);
    return call -> {
      if (!fmod && call.input(0).type().isFloatingPoint()) {
        throw new InvalidModelException("fmod is 0, expected 1 since A is " + call.input(0));
      }
      return operator.prepare(call);
    };
  }

  public static Operator pRelu(NodeDefinition node) {
    Operator operator = of(Arithmetic.RECTIFY).create(node);
    return call -> {
      Operand.broadcastable("slope", call.input(1), call.input(0));
      return operator.prepare(call);
    };
  }

  public static Operator mean(NodeDefinition node) {
    Backend backend = node.backend();
    return call -> {
      Buffer y = output(call);
      Step sum = fold(call, backend, Arithmetic.ADD, y);
      ArrayKernels<Object> kernels = backend.arrays(y.type());
      double share = 1.0 / call.inputCount();
      return Step.inOrder(
          sum, () -> kernels.affine(share, -0.0, y.array(), 0, y.array(), 0, y.size()));
    };
  }

  private static Buffer output(Call call) {
    Buffer y = call.output(0, call.input(0).type(), Operand.commonShape(call));
    call.flops((call.inputCount() - 1L) * y.size());
    return y;
  }

  private static Step fold(Call call, Backend backend, Arithmetic operation, Buffer y) {
    int n = y.size();
    if (n == 0) {
      return Step.NONE;
    }
    Buffer a = call.input(0);
    if (call.inputCount() == 1) {
      return () -> System.arraycopy(a.array(), 0, y.array(), 0, n);
    }
    ArrayKernels<Object> kernels = y.type().isFloatingPoint() ? backend.arrays(y.type()) : null;
    if (kernels != null && call.inputCount() == 2) {
      Buffer b = call.input(1);
      if (a.size() == n && b.size() == n) {
        return () -> operation.onRuns(kernels, a.array(), 0, b.array(), 0, y.array(), 0, n);
      }
      Step runs = BroadcastRuns.plan(call, operation, kernels, a, b, y);
      if (runs != null) {
        return runs;
      }
    }
    Operand[] operands = new Operand[call.inputCount()];
    for (int i = 0; i < operands.length; i++) {
      operands[i] = Operand.expanded(call, i, y.shape());
    }
    return () -> {
      Object soFar = operands[0].fetch();
      for (int i = 1; i < operands.length; i++, soFar = y.array()) {
        if (kernels != null) {
          operation.onRuns(kernels, soFar, 0, operands[i].fetch(), 0, y.array(), 0, n);
        } else {
          operation.onIntegers((long[]) soFar, (long[]) operands[i].fetch(), y.longs(), n);
        }
      }
    };
  }
}
