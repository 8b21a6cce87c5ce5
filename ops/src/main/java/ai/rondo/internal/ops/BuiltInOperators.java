package ai.rondo.internal.ops;

import ai.rondo.internal.operator.Registry;
import ai.rondo.internal.ops.control.ControlOperators;
import ai.rondo.internal.ops.elementwise.ElementwiseOperators;
import ai.rondo.internal.ops.gradient.GradientOperators;
import ai.rondo.internal.ops.normalize.NormalizeOperators;
import ai.rondo.internal.ops.product.ProductOperators;
import ai.rondo.internal.ops.recurrent.RecurrentOperators;
import ai.rondo.internal.ops.reduce.ReduceOperators;
import ai.rondo.internal.ops.shape.ShapeOperators;
import ai.rondo.internal.ops.training.TrainingOperators;
import ai.rondo.internal.ops.weightnorm.WeightNormOperators;
import ai.rondo.internal.ops.window.WindowOperators;

/** The registry of every built-in operator. */
public final class BuiltInOperators {
  public static final Registry REGISTRY = new Registry();

  static {
    RecurrentOperators.register(REGISTRY);
    WeightNormOperators.register(REGISTRY);
    ElementwiseOperators.register(REGISTRY);
    ReduceOperators.register(REGISTRY);
    NormalizeOperators.register(REGISTRY);
    ProductOperators.register(REGISTRY);
    WindowOperators.register(REGISTRY);
    ShapeOperators.register(REGISTRY);
    ControlOperators.register(REGISTRY);
    TrainingOperators.register(REGISTRY);
    GradientOperators.register(REGISTRY);
  }

  private BuiltInOperators() {}
}
