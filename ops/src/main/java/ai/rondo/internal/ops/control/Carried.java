package ai.rondo.internal.ops.control;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.SubgraphRunner;
import java.util.Arrays;

/** A value that one iteration of a body hands to the next. */
final class Carried {
  private final SubgraphRunner body;
  private final int input;
  private final int output;
  private final Buffer first;
  private final Buffer second;
  private Buffer current;

  /** Carries one of the body's outputs back to one of its inputs. */
  Carried(SubgraphRunner body, int input, int output) {
    this.body = body;
    this.input = input;
    this.output = output;
    first = body.newBuffer();
    second = body.newBuffer();
    current = first;
  }

  void start(Buffer initial) {
    current = initial;
  }

  Buffer current() {
    return current;
  }

  /** Runs the body once on the current values, and takes its results as the next ones. */
  static void iterate(SubgraphRunner body, Carried[] values) {
    run(body, values);
    for (Carried value : values) {
      value.advance();
    }
  }

  /** Runs the body once on the current values, and leaves them as they are. */
  static void run(SubgraphRunner body, Carried[] values) {
    for (Carried value : values) {
      body.bind(value.input, value.current);
    }
    body.run();
  }

  /**
   * Copies into the buffer that is not bound, as another output may be a view of the one that is.
   */
  private void advance() {
    Buffer result = body.output(output);
    if (!isCurrent(result)) {
      current = current == first ? second : first;
      current.assign(result);
    }
  }

  private boolean isCurrent(Buffer result) {
    return !result.isSequence()
        && !current.isSequence()
        && result.array() == current.array()
        && result.type() == current.type()
        && Arrays.equals(result.shape(), current.shape());
  }
}
