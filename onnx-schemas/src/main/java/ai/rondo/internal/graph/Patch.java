package ai.rondo.internal.graph;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.tensor.Tensor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The edits that a {@link Rewrite} makes to one graph. A node gives way to any number of nodes,
 * which between them define its outputs. What only replaced nodes needed is dropped, and the rest
 * of the graph stays as it was. The index is kept up to date, so one edit can build on another.
 */
public final class Patch {
  /** Looks at one node at a time. */
  @FunctionalInterface
  public interface Rewrite {
    /** Returns the nodes that take a node's place, or null to keep it. */
    @Nullable List<Node> replace(Node node, Patch patch);
  }

  private final GraphIndex index;
  private final Names names;
  private final Set<String> dropped = new HashSet<>();

  private Patch(GraphIndex index, Names names) {
    this.index = index;
    this.names = names;
  }

  /**
   * Rewrites a model's nodes in order and at every depth, a subgraph's before the one around it.
   */
  public static Model apply(Model model, Rewrite rewrite) {
    Names names = new Names();
    names.reserveAll(model.graph());
    return model.withGraph(new Patch(new GraphIndex(model), names).apply(rewrite));
  }

  /** Returns the index of the graph that holds the node. */
  public GraphIndex index() {
    return index;
  }

  /** Returns a name for a new value. */
  public String freshName(String preferred) {
    return names.fresh(preferred);
  }

  /** Adds an initializer, and returns its name. */
  public String constant(String preferredName, Tensor value) {
    String name = names.fresh(preferredName);
    index.initializers().put(name, value);
    return name;
  }

  private Graph apply(Rewrite rewrite) {
    List<Node> nodes = new ArrayList<>();
    for (Node written : index.graph().nodes()) {
      Node node = written;
      for (Map.Entry<String, Attribute> entry : written.attributes().entrySet()) {
        if (entry.getValue() instanceof Attribute.Body body) {
          Graph patched = new Patch(index.inside(body.value()), names).apply(rewrite);
          node = node.withAttribute(entry.getKey(), Attribute.of(patched));
        }
      }
      List<Node> replacement = rewrite.replace(node, this);
      if (replacement == null && Graphs.subgraphs(node).isEmpty()) {
        nodes.add(node);
      } else {
        for (Node added : replacement == null ? List.of(node) : replacement) {
          nodes.add(added);
          index.add(added);
        }
        release(written);
      }
    }
    List<Node> kept = new ArrayList<>();
    for (Node node : nodes) {
      if (Collections.disjoint(dropped, node.outputs())) {
        kept.add(node);
      }
    }
    index.initializers().keySet().removeAll(dropped);
    return index.graph().withNodes(kept).withInitializers(index.initializers());
  }

  /** Takes back a node's reads, and drops whatever is then left without a reader. */
  private void release(Node replaced) {
    Deque<String> released = new ArrayDeque<>(Graphs.reads(replaced));
    while (!released.isEmpty()) {
      String value = released.remove();
      Node producer = index.producer(value);
      if (index.countRead(value, -1) == 0
          && index.input(value) == null
          && (producer == null || isUnread(producer))
          && dropped.add(value)
          && producer != null) {
        released.addAll(Graphs.reads(producer));
      }
    }
  }

  private boolean isUnread(Node node) {
    for (String output : node.outputs()) {
      if (index.reads(output) > 0) {
        return false;
      }
    }
    return true;
  }
}
