package ai.rondo.internal.graph;

import ai.rondo.graph.Node;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One place where a {@link Pattern} fits: the value that each of its parts stands for. */
public final class Match {
  private final GraphIndex index;
  private final Node last;
  private final Map<Pattern, String> values;
  private final List<Node> nodes;

  Match(GraphIndex index, Node last, Map<Pattern, String> values, List<Node> nodes) {
    this.index = index;
    this.last = last;
    this.values = values;
    this.nodes = nodes;
  }

  /** Returns whether a part is in the match, as only one choice of {@link Pattern#either} is. */
  public boolean has(Pattern part) {
    return values.containsKey(part);
  }

  /** Returns the name of the value that a part stands for. */
  public String value(Pattern part) {
    return Objects.requireNonNull(values.get(part));
  }

  /** Returns the node that makes a part's value. */
  public Node node(Pattern part) {
    return Objects.requireNonNull(index.producer(value(part)));
  }

  /** Returns the constant that a part from {@link Pattern#floats} stands for. */
  public Tensor constant(Pattern part) {
    return Objects.requireNonNull(index.constant(value(part)));
  }

  /** Returns a part's value if it is one constant float of at most this rank, and otherwise NaN. */
  public float scalar(Pattern part, int maxRank) {
    Tensor constant = index.constant(value(part));
    boolean fits =
        constant != null
            && constant.type() == ElementType.FLOAT
            && constant.size() == 1
            && constant.shape().length <= maxRank;
    return fits ? constant(part).toFloatArray()[0] : Float.NaN;
  }

  GraphIndex index() {
    return index;
  }

  Match with(Pattern part, String value, @Nullable Node node) {
    Map<Pattern, String> moreValues = new HashMap<>(values);
    moreValues.put(part, value);
    List<Node> moreNodes = new ArrayList<>(nodes);
    if (node != null) {
      moreNodes.add(node);
    }
    return new Match(index, last, moreValues, moreNodes);
  }

  /** Returns whether only the match's own nodes read what they make, the last node's aside. */
  boolean isClosed() {
    List<String> read = new ArrayList<>();
    for (Node node : nodes) {
      read.addAll(node.inputs());
    }
    for (Node node : nodes) {
      for (String output : node.outputs()) {
        boolean inner = !output.isEmpty() && !last.outputs().contains(output);
        if (inner && index.reads(output) != Collections.frequency(read, output)) {
          return false;
        }
      }
    }
    return true;
  }
}
