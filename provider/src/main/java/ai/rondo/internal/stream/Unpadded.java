package ai.rondo.internal.stream;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import ai.rondo.internal.axes.Link;
import ai.rondo.internal.axes.Link.Window;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes the padding along time out of a node, where zeros from a delay line can stand for it. */
final class Unpadded {
  private Unpadded() {}

  /**
   * Returns the attributes with which the node of a value only slides its window along an axis, or
   * null if it must do its own padding, cutting or spreading.
   */
  static @Nullable Map<String, Attribute> of(Term result, int axis, GraphIndex index) {
    Node node = result.node();
    Description description = Description.of(node);
    AxisRule rule = description.rule();
    if (rule == AxisRule.STFT || rule == AxisRule.POOL || rule == AxisRule.GATHER) {
      Window window = (Window) result.link(0, axis).effect();
      return window.before() == 0 && window.after().is(0) ? node.attributes() : null;
    }
    if (rule != AxisRule.CONV
        || (description.has("fill") && !index.isZero(node.input(description.number("fill", 0))))) {
      return null;
    }

    int spatial = Objects.requireNonNull(result.shape()).size() - 2;
    long[] pads = new long[2 * spatial];
    for (int at = 0; at < spatial; at++) {
      Link.Effect effect = result.link(0, at + 2).effect();
      if (effect == Link.Plain.MIXED) {
        return null;
      }
      if (effect instanceof Window window && at + 2 != axis) {
        pads[at] = window.before();
        pads[at + spatial] = window.after().offset();
      }
    }
    Map<String, Attribute> attributes = new HashMap<>(node.attributes());
    attributes.remove("auto_pad");
    attributes.put("pads", Attribute.ints(pads));
    return attributes;
  }
}
