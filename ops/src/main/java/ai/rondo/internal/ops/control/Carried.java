package ai.rondo.internal.ops.control;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.SubgraphRunner;
import org.jspecify.annotations.Nullable;

/** A value that one iteration of a body hands to the next. */
final class Carried {
  private final SubgraphRunner body;
  private final int input;
  private final int output;
  private final Buffer initial;
  private final @Nullable Buffer last;
  private final Buffer first;
  private final Buffer second;
  private Buffer current;

  /**
   * Carries one of the body's outputs back to one of its inputs.
   *
   * @param last the late output that takes the last value, or null if nothing uses it
   */
  Carried(SubgraphRunner body, int input, int output, Buffer initial, @Nullable Buffer last) {
    this.body = body;
    this.input = input;
    this.output = output;
    this.initial = initial;
    this.last = last;
    first = body.newBuffer();
    second = body.newBuffer();
    current = first;
  }

  /** Starts from copies of the initial values, since the body may overwrite what it is given. */
  static void start(Carried[] values) {
    for (Carried value : values) {
      value.current = value.first;
      value.current.assign(value.initial);
    }
  }

  /** Writes the current values to the node's outputs. */
  static void finish(Carried[] values) {
    for (Carried value : values) {
      if (value.last != null) {
        value.last.assign(value.current);
      }
    }
  }

  /** Runs the body once on the current values, and takes its results as the next ones. */
  static void iterate(SubgraphRunner body, Carried[] values) {
    for (Carried value : values) {
      body.donate(value.input, value.current);
    }
    body.run();
    for (Carried value : values) {
      value.advance();
    }
  }

  /** Rehearses the body on copies of the current values, and leaves those as they are. */
  static void trial(SubgraphRunner body, Carried[] values) {
    for (Carried value : values) {
      value.other().assign(value.current);
      body.donate(value.input, value.other());
    }
    body.rehearse();
  }

  private Buffer other() {
    return current == first ? second : first;
  }

  /**
   * Makes the body's result the current value. If the body computed it in place, it stays where it
   * is. Otherwise it is copied into the second buffer, because another of the body's outputs may
   * still be a view of the first.
   */
  private void advance() {
    Buffer result = body.output(output);
    if (!result.isSequence() && !current.isSequence() && result.array() == current.array()) {
      current.resize(result.type(), result.shape());
    } else {
      current = other();
      current.assign(result);
    }
  }
}
