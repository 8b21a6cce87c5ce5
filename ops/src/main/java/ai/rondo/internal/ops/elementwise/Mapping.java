package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongUnaryOperator;

/**
 * A function of one element that no {@link Formula} gives. It is applied in Java, to a range of an
 * array, and the result is another array.
 */
public interface Mapping extends Operator {
  void apply(Object x, Object y, int first, int end);

  /** Computes a function element by element, in double. */
  static Mapping inDouble(DoubleUnaryOperator function) {
    return (x, y, first, end) -> {
      for (int i = first; i < end; i++) {
        Storage.set(y, i, function.applyAsDouble(Storage.get(x, i)));
      }
    };
  }

  @Override
  default Step prepare(Call call) {
    Buffer x = call.input(0);
    Buffer y = outputLikeInput(call);
    Pace pace = new Pace(call);
    Pace.Block block = (first, end) -> apply(x.array(), y.array(), first, end);
    return () -> pace.inBlocks(x.size(), block);
  }

  /**
   * Returns the operator that takes a formula of float precision for floats, and this for doubles.
   */
  default Operator unlessFloats(NodeDefinition node, Formula formula) {
    Operator onFloats = Sweep.operator(node, formula);
    return call ->
        call.describe(0).type() == ElementType.DOUBLE ? prepare(call) : onFloats.prepare(call);
  }

  /**
   * Returns an operator for floating-point tensors that also takes integers, by another function.
   */
  static Operator orIntegers(Operator onReals, LongUnaryOperator onInteger) {
    return call ->
        call.describe(0).type().isFloatingPoint()
            ? onReals.prepare(call)
            : onIntegers(call, onInteger);
  }

  static Step onIntegers(Call call, LongUnaryOperator function) {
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

  private static Buffer outputLikeInput(Call call) {
    Buffer x = call.input(0);
    call.flops(x.size());
    return call.output(0, x.type(), x.shape());
  }
}
