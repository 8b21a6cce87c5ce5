package ai.rondo.internal.plugin;

import ai.rondo.error.RondoException;
import ai.rondo.graph.Node;
import ai.rondo.internal.file.Interrupts;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;

/** The provider of one onnxruntime session. {@code provider.c} calls each member by name. */
final class SessionProvider {
  private final Settings settings;
  private final List<Report.Entry> partitions = new CopyOnWriteArrayList<>();

  SessionProvider(long sessionOptions) {
    settings = Settings.read(sessionOptions);
    Report.show(settings.reportId(), partitions);
  }

  /** Says which nodes of a graph or subgraph Rondo takes. onnxruntime may ask more than once. */
  void claim(long graph, long support) {
    List<HostNode> nodes = HostNode.readAll(graph);
    for (List<HostNode> group :
        Partitioner.group(nodes, Claims.choose(nodes, settings.allRecurrent()))) {
      Shim.fuse(support, group.stream().mapToLong(HostNode::handle).toArray());
    }
  }

  /** Compiles a group of claimed nodes, which the fused node replaces. */
  FusedNode compile(long graph, long fusedNode) {
    List<HostNode> nodes = HostNode.readAll(graph);
    Report.Entry entry =
        new Report.Entry(nodes.stream().map(host -> host.node().label()).toList(), new LongAdder());
    Node node = HostNode.read(fusedNode).node();
    FusedNode fused =
        Interrupts.deferringGet(() -> new FusedNode(nodes, node, settings.options(), entry.runs()));
    partitions.add(entry);
    return fused;
  }

  /** Returns the message, as a C string, that the caller's {@code OrtException} gets. */
  static byte[] describe(Throwable thrown) {
    String message = thrown instanceof RondoException ? thrown.getMessage() : thrown.toString();
    return ("Rondo: " + message + "\0").getBytes(StandardCharsets.UTF_8);
  }
}
