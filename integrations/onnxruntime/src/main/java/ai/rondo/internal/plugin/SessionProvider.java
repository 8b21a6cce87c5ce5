package ai.rondo.internal.plugin;

import ai.rondo.error.RondoException;
import ai.rondo.graph.Node;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The provider of one onnxruntime session. */
final class SessionProvider {
  /** A copy of the {@code OrtSessionOptions}, which lives as long as this provider. */
  private final long sessionOptions;

  private final Settings settings;

  /** The groups of the latest claim, by the id of each of their nodes. */
  private final Map<Long, FusedNode> claimed = new HashMap<>();

  /** The partitions, by the names of their fused nodes. */
  private final Map<String, FusedNode> compiled = new LinkedHashMap<>();

  SessionProvider(long sessionOptions) {
    this.sessionOptions = sessionOptions;
    settings = Settings.read(sessionOptions);
    showPartitions();
  }

  /**
   * Says which nodes of a graph or subgraph Rondo takes. onnxruntime may ask more than once, and
   * compiles, if at all, right after it has asked.
   */
  void claim(long handle, long support) {
    boolean all = settings.scope() == Settings.Scope.ALL;
    HostGraph graph =
        new HostGraph(handle, sessionOptions, compiled, all && ShimLibrary.passesCaptures());
    Claims claims = new Claims(graph);
    List<Group> groups = all ? loadable(claims.all(), graph) : List.of();
    if (groups.isEmpty()) {
      groups = claims.needed(settings.scope() == Settings.Scope.ALL_RECURRENT);
      prepare(groups, graph);
    }
    for (Group group : groups) {
      Shim.fuse(support, group.nodes().stream().mapToLong(HostNode::handle).toArray());
    }
  }

  /**
   * Returns the groups if all of them load, and otherwise none. Until it has answered, Rondo can
   * still leave a model to onnxruntime; a later failure would fail the session.
   */
  private List<Group> loadable(List<Group> groups, HostGraph graph) {
    try {
      prepare(groups, graph);
      claimed.values().forEach(FusedNode::load);
      return groups;
    } catch (RondoException | OutOfMemoryError e) {
      claimed.clear();
      System.getLogger(SessionProvider.class.getName())
          .log(Level.WARNING, "Rondo cannot load a graph, and leaves it to onnxruntime: " + e);
      return List.of();
    }
  }

  private void prepare(List<Group> groups, HostGraph graph) {
    claimed.clear();
    for (Group group : groups) {
      FusedNode partition = new FusedNode(group, graph, settings.options());
      group.nodes().forEach(node -> claimed.put(Shim.nodeId(node.handle()), partition));
    }
  }

  /** Returns the partition for a claimed group, which a fused node replaces. */
  FusedNode compile(long group, long fusedNode) {
    FusedNode partition =
        Objects.requireNonNull(claimed.get(Shim.nodeId(Shim.graphNodes(group)[0])));
    Node fused = HostGraph.wiring(fusedNode);
    partition.load();
    partition.replace(fused);
    partition.inner.forEach(name -> Objects.requireNonNull(compiled.remove(name)).retire());
    compiled.put(fused.name(), partition);
    showPartitions();
    return partition;
  }

  private void showPartitions() {
    Report.show(settings.reportId(), compiled.values().stream().map(node -> node.report).toList());
  }
}
