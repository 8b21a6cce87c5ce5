package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import java.util.function.LongUnaryOperator;

/**
 * A function of one element, applied to the first n elements of an array. The result is another
 * array.
 */
@FunctionalInterface
public interface Mapping {
  void apply(ArrayKernels<Object> kernels, Object x, Object y, int n);

  /** Returns the operator that applies this to a floating-point tensor. */
  default Operator operator(NodeDefinition node) {
    Backend backend = node.backend();
    return call -> {
      Buffer x = call.input(0);
      Buffer y = outputLikeInput(call);
      ArrayKernels<Object> kernels = backend.arrays(x.type());
      int n = x.size();
      return () -> apply(kernels, x.array(), y.array(), n);
    };
  }

  /**
   * Returns the operator that applies this to a floating-point tensor, and the other function to
   * integers.
   */
  default Operator operator(NodeDefinition node, LongUnaryOperator onInteger) {
    Operator onReals = operator(node);
    return call ->
        call.input(0).type().isFloatingPoint()
            ? onReals.prepare(call)
            : onIntegers(call, onInteger);
  }

  public static Step onIntegers(Call call, LongUnaryOperator function) {
    Buffer x = call.input(0);
    Buffer y = outputLikeInput(call);
    return () -> {
      long[] in = x.longs();
      long[] out = y.longs();
      for (int i = 0; i < y.size(); i++) {
        out[i] = function.applyAsLong(in[i]);
      }
    };
  }

  static Buffer outputLikeInput(Call call) {
    Buffer x = call.input(0);
    call.flops(x.size());
    return call.output(0, x.type(), x.shape());
  }
}
