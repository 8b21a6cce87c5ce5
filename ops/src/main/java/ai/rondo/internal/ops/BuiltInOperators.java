package ai.rondo.internal.ops;

import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.WidenedBytes;
import ai.rondo.internal.operator.WidenedBytes.Overflow;
import ai.rondo.internal.ops.backward.BackwardOperators;
import ai.rondo.internal.ops.control.ControlOperators;
import ai.rondo.internal.ops.elementwise.ElementwiseOperators;
import ai.rondo.internal.ops.learning.LearningOperators;
import ai.rondo.internal.ops.ml.MlOperators;
import ai.rondo.internal.ops.normalize.NormalizeOperators;
import ai.rondo.internal.ops.product.ProductOperators;
import ai.rondo.internal.ops.quantized.QuantizedOperators;
import ai.rondo.internal.ops.random.RandomOperators;
import ai.rondo.internal.ops.recurrent.RecurrentOperators;
import ai.rondo.internal.ops.reduce.ReduceOperators;
import ai.rondo.internal.ops.resize.Resize;
import ai.rondo.internal.ops.shape.ShapeOperators;
import ai.rondo.internal.ops.signal.SignalOperators;
import ai.rondo.internal.ops.window.WindowOperators;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The registry of every built-in operator. Each family is a switch rather than a table, so that a
 * fresh JVM loads only the operators that its model uses. The families that compute on integers do
 * so in {@code long[]}, so {@code WidenedBytes} widens their int8 and uint8 inputs.
 */
public final class BuiltInOperators {
  private static final List<Function<String, Operator.@Nullable Factory>> FAMILIES =
      List.of(
          name -> WidenedBytes.around(ElementwiseOperators.find(name), Overflow.WRAP),
          ShapeOperators::find,
          RecurrentOperators::find,
          name -> WidenedBytes.around(ReduceOperators.find(name), Overflow.CLAMP),
          NormalizeOperators::find,
          name -> WidenedBytes.around(ProductOperators.find(name), Overflow.WRAP),
          name -> WidenedBytes.around(WindowOperators.find(name), Overflow.CLAMP),
          ControlOperators::find,
          name -> WidenedBytes.around(LearningOperators.find(name), Overflow.WRAP),
          BackwardOperators::find,
          QuantizedOperators::find,
          SignalOperators::find,
          Resize::find,
          RandomOperators::find,
          MlOperators::find);

  private BuiltInOperators() {}

  /**
   * Returns the factory for every version of an operator such as {@code ai.rondo::SRU}, or null.
   */
  public static Operator.@Nullable Factory find(String operator) {
    for (Function<String, Operator.@Nullable Factory> family : FAMILIES) {
      Operator.Factory factory = family.apply(operator);
      if (factory != null) {
        return factory;
      }
    }
    return null;
  }
}
