package ai.rondo.internal.stream;

import ai.rondo.internal.axes.Link.Window;
import ai.rondo.internal.axes.Size;

/**
 * Which frames of an operand a node reads in a step, in order to go on where it left off.
 *
 * <p>An exact reach has just the frames under the windows that are ready, with zeros for padding,
 * and the node must not pad them itself. Any other node is left as it is. It gets all frames from
 * early enough on, and the results that its padding spoils are cut off. That serves every kind of
 * padding, at the price of a few results that are computed twice.
 *
 * @param from the operand's clock
 * @param to the clock of the window's results
 */
record Reach(Clock from, Clock to, Window window, boolean exact) {
  /** Returns the position of the first frame that is read. It is negative within the padding. */
  Size first() {
    Size done = to.ready();
    long before = Math.max(window.before(), 0);
    long stride = window.stride();
    long spread = window.spread();
    if (exact) {
      return done.times(stride).plus(-window.before());
    }
    Size first =
        spread > 1
            ? done.plus(Math.min(spread - 1 - before, 0)).floorDiv(spread)
            : done.plus(Math.floorDiv(-before, stride)).times(stride);
    // Padding is made from the frames that are left once the node has cut some off the front.
    long least = window.edge() > 0 ? window.edge() + before - window.before() : spread > 1 ? 1 : 0;
    return (least > 0 ? first.min(from.ready().plus(-least)) : first).max(Size.ZERO);
  }

  /** Returns how many frames of earlier steps are read. */
  Size held() {
    return from.ready().minus(first());
  }

  /** Returns how many of the node's first results have been given before, or are spoilt. */
  Size spoilt() {
    return to.ready().minus(first().times(window.spread()).floorDiv(window.stride()));
  }

  /**
   * Returns how many frames the node cuts off the end, so that as many must follow the real ones.
   */
  long cut() {
    long after = window.after().isConstant() ? window.after().offset() : 0;
    return exact ? 0 : -Math.floorDiv(Math.min(after, 0), window.spread());
  }

  /** Returns a number of frames on which the node can run, and gives at least one result. */
  long least() {
    if (exact) {
      return window.extent();
    }
    long span = window.extent() + Math.max(-window.before(), 0);
    return Math.max(window.edge(), cut() - Math.floorDiv(-span, window.spread()));
  }
}
