package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.operator.Buffer;

/** A tensor through which a state, or its gradient, enters or leaves the time loop. */
record Port(State state, Strided tensor, boolean everyStep) {
  /** Returns the port of an output, or of its gradient. */
  static Port of(Operands operands, Output output, Buffer buffer) {
    return new Port(output.state, operands.view(output, buffer), output.everyStep);
  }
}
