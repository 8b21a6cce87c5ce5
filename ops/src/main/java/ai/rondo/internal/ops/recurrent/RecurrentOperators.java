package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class RecurrentOperators {
  private RecurrentOperators() {}

  public static void register(Registry registry) {
    for (Kind kind : Kind.values()) {
      String custom = "ai.rondo::".concat(kind.name());
      Operator.Factory forward = node -> new ForwardOperator(kind, node);
      registry.add(kind == Kind.SRU ? custom : kind.name(), forward);
      registry.add(custom.concat("Forward"), forward);
      registry.add(custom.concat("Grad"), node -> new GradientOperator(kind, node));
    }
  }
}
