package ai.rondo.internal.ops.shape;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.tensor.ElementType;

/** Cast and CastLike. */
public final class Cast {
  /** About what a number takes as a Java string. */
  private static final long NUMERAL_BYTES = 56;

  private static final String[] FOR_FLOAT8 = {"saturate", "round_mode"};

  private Cast() {}

  public static Operator cast(NodeDefinition node) {
    node.attributes().acceptWithoutEffect(FOR_FLOAT8);
    ElementType type = InputChecks.elementType("to", node.attributes().getLong("to"));
    return call -> prepare(call, type);
  }

  public static Operator castLike(NodeDefinition node) {
    node.attributes().acceptWithoutEffect(FOR_FLOAT8);
    return call -> {
      if (call.isFixed(0)) {
        // Only the type of the second input counts, so a fixed first one gives a fixed result.
        call.readsShapesOnly();
      }
      return prepare(call, call.input(1).type());
    };
  }

  private static Step prepare(Call call, ElementType type) {
    Buffer input = call.input(0);
    if (input.type() == type) {
      return Views.view(call, input.shape());
    }
    Buffer output = call.output(0, type, input.shape());
    RunContext context = call.context();
    long allocated = type == ElementType.STRING ? NUMERAL_BYTES * output.size() : 0;
    return () -> {
      if (allocated > 0) {
        context.charge(allocated);
      }
      output.convert(input);
    };
  }
}
