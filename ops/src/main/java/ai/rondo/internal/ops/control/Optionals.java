package ai.rondo.internal.ops.control;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.shape.Views;
import ai.rondo.internal.tensor.Absent;
import ai.rondo.tensor.ElementType;

/**
 * The operators on optionals. An optional is represented by the value that it holds, or by {@link
 * Absent} if it is empty.
 */
public final class Optionals {
  private Optionals() {}

  public static Step make(Call call) {
    if (call.has(0)) {
      return element(call);
    }
    Buffer output = call.lateOutput(0);
    return () -> output.assign(Absent.VALUE);
  }

  public static Step element(Call call) {
    Buffer input = call.tensorOrSequence(0);
    if (!input.isSequence()) {
      return Views.identity(call);
    }
    Buffer output = call.lateOutput(0);
    return () -> {
      if (input.isAbsent()) {
        throw new InvalidDataException(
            "the optional is empty, expected an element; test it with OptionalHasElement");
      }
      output.assign(input);
    };
  }

  public static Step hasElement(Call call) {
    Buffer input = call.has(0) ? call.tensorOrSequence(0) : null;
    Buffer output = call.output(0, ElementType.BOOL);
    return () -> output.longs()[0] = input == null || input.isAbsent() ? 0 : 1;
  }
}
