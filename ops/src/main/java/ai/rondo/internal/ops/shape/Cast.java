package ai.rondo.internal.ops.shape;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.Casts;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;

/** Cast and CastLike. */
public final class Cast {
  /** About what a number takes as a Java string. */
  private static final long NUMERAL_BYTES = 56;

  /** Reading or writing a number takes as long as this many elements of a slow loop. */
  private static final long NUMERAL_COST = 16;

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
      return prepare(call, call.describe(1).type());
    };
  }

  private static Step prepare(Call call, ElementType type) {
    if (call.describe(0).type() == type) {
      return Views.view(call, call.describe(0).shape());
    }
    if (Storage.of(type) == Storage.of(call.describe(0).type())) {
      call.useBackEndToMove();
    }
    Buffer input = call.input(0);
    Buffer output = call.output(0, type, input.shape());
    if (Storage.of(type) == Storage.of(input.type())) {
      // The engine rounds or wraps the result after the step.
      return () -> input.copyTo(output.array());
    }
    if (type != ElementType.STRING && input.type() != ElementType.STRING) {
      return () -> output.convert(input);
    }
    RunContext context = call.context();
    Pace pace = new Pace(call);
    Buffer text = type == ElementType.STRING ? output : input;
    return () -> {
      context.charge(text == output ? NUMERAL_BYTES * output.size() : 0);
      for (int i = 0; i < output.size(); i++) {
        Casts.convert(input.type(), input.array(), type, output.array(), i, i + 1);
        pace.advance(NUMERAL_COST + text.strings()[i].length());
      }
    };
  }
}
