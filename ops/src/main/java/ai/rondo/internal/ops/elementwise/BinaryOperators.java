package ai.rondo.internal.ops.elementwise;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.Storage;

/** The operators that fold their broadcast inputs with one {@link Arithmetic} operation. */
public final class BinaryOperators {
  private BinaryOperators() {}

  public static Operator.Factory of(Arithmetic operation) {
    return node -> {
      Op op = operation.onReals();
      Operator onReals = op == null ? null : Sweep.operator(node, folding(op, node.inputCount()));
      return call ->
          onReals != null && call.describe(0).type().isFloatingPoint()
              ? onReals.prepare(call)
              : fold(call, operation);
    };
  }

  /** A single input is copied, as 1 · x + −0. */
  private static Formula folding(Op op, int inputs) {
    Formula formula = inputs <= 1 ? Formula.of(Op.AFFINE, 1, -0.0) : Formula.withInputs(inputs);
    for (int i = 1; i < inputs; i++) {
      formula = formula.with(op, i);
    }
    return formula;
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
      Operand.broadcastable("slope", call.describe(1), call.describe(0));
      return operator.prepare(call);
    };
  }

  public static Operator mean(NodeDefinition node) {
    int count = node.inputCount();
    return Sweep.operator(node, folding(Op.ADD, count).then(Op.AFFINE, 1.0 / count, -0.0));
  }

  /** Folds integers, or takes the remainders of floats or doubles. */
  private static Step fold(Call call, Arithmetic operation) {
    Buffer y = call.output(0, call.input(0).type(), Operand.commonShape(call));
    int n = y.size();
    call.flops((call.inputCount() - 1L) * n);
    if (n == 0) {
      return Step.NONE;
    }
    Buffer a = call.input(0);
    if (call.inputCount() == 1) {
      return () -> a.copyTo(y.array());
    }
    Pace pace = new Pace(call);
    Operand[] operands = new Operand[call.inputCount()];
    for (int i = 0; i < operands.length; i++) {
      operands[i] = Operand.expanded(call, i, y.shape());
    }
    return () -> {
      Object soFar = operands[0].fetch();
      for (int i = 1; i < operands.length; i++, soFar = y.array()) {
        if (soFar instanceof long[] longs) {
          operation.onIntegers(longs, (long[]) operands[i].fetch(), y.longs(), n);
        } else {
          remainders(soFar, operands[i].fetch(), y.array(), n, pace);
        }
      }
    };
  }

  private static void remainders(Object a, Object b, Object y, int n, Pace pace) {
    for (int i = 0; i < n; i++) {
      Storage.set(y, i, Storage.get(a, i) % Storage.get(b, i));
      pace.advance(1);
    }
  }
}
