package ai.rondo.internal.ops.training;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.Storage;

/** Inputs that hold one number. */
final class Scalars {
  private Scalars() {}

  /** Returns the input after checking that it has exactly one element. */
  static Buffer checked(String name, Buffer input) {
    if (input.size() != 1) {
      throw new InvalidDataException(name + " is " + input + ", expected a scalar");
    }
    return input;
  }

  static double read(String name, Buffer input) {
    return Storage.get(checked(name, input).array(), 0);
  }
}
