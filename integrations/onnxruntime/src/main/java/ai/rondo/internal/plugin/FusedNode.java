package ai.rondo.internal.plugin;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.file.Interrupts;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.load.LoadedModel;
import ai.rondo.internal.session.SessionAccess;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A group of claimed nodes as one Rondo model. Any number of onnxruntime's threads may run it at
 * once.
 */
final class FusedNode {
  /**
   * An initializer that a run may replace, as a LoRA adapter does, counts as a weight from this
   * many elements on. A smaller one is copied in like any input: onnxruntime moves those, so an
   * address says nothing of them.
   */
  private static final int LEAST_DEFAULT = 256;

  final Report.Entry report;

  /** The names of the partitions in this one's subgraphs, which it makes idle. */
  final List<String> inner;

  private final SessionOptions options;
  private final Deque<Crossing> idle = new ArrayDeque<>();

  /** Where onnxruntime holds the file's value of each weight that a run may replace. */
  private final Map<String, Long> defaults = new HashMap<>();

  /** The weights that the first run must hold against those of the file. */
  private final List<String> unconfirmed = new ArrayList<>();

  private Model model;
  private @Nullable LoadedModel loaded;
  private @Nullable Node fused;

  /** Copies the group's weights. */
  FusedNode(Group group, HostGraph graph, SessionOptions options) {
    this.options = options;
    List<Node> nodes = group.nodes().stream().map(HostNode::node).toList();
    report = new Report.Entry(nodes.stream().map(Node::label).toList());
    inner = group.nodes().stream().flatMap(node -> node.inner().stream()).toList();
    Map<String, Tensor> weights = new LinkedHashMap<>();
    List<ValueInfo> inputs = new ArrayList<>();
    for (HostValue value : group.inputs()) {
      if (value.constant()) {
        weights.put(value.name(), value.initializer().toTensor());
        if (graph.isAdded(value)) {
          unconfirmed.add(value.name());
        }
        continue;
      }
      inputs.add(declare(value, graph));
      if (graph.isMain && Shim.valueHasDefault(value.handle()) != 0) {
        HostTensor initializer = value.initializer();
        if (Shapes.size(initializer.shape()) >= LEAST_DEFAULT) {
          weights.put(value.name(), initializer.toTensor());
          defaults.put(value.name(), initializer.address());
          unconfirmed.add(value.name());
        }
      }
    }
    List<ValueInfo> outputs =
        Graphs.undeclared(group.outputs().stream().map(HostValue::name).toList());
    model = graph.model(new Graph("", inputs, outputs, weights, nodes, Extras.none()));
  }

  /** Gives an input its shape if onnxruntime enforces that, which it doesn't for a scalar. */
  private static ValueInfo declare(HostValue input, HostGraph graph) {
    ValueInfo shaped = input.withShape();
    return graph.checkedInputs.contains(input.name())
            && shaped.type() instanceof ValueType.OfTensor tensor
            && !List.of().equals(tensor.shape())
        ? shaped
        : ValueInfo.of(input.name(), input.type());
  }

  synchronized List<Node> nodes() {
    return model.graph().nodes();
  }

  /** Compiles the model, unless that is done. */
  synchronized LoadedModel load() {
    if (loaded == null) {
      loaded = Interrupts.deferringGet(() -> SessionAccess.modelOf(Session.open(model, options)));
    }
    return loaded;
  }

  /** Drops the compiled model of a partition that will never run. */
  synchronized void retire() {
    loaded = null;
    model = model.withGraph(model.graph().withInitializers(Map.of()).withNodes(List.of()));
  }

  /** Tells it the node that replaces the group, whose values it matches to its own by name. */
  synchronized void replace(Node node) {
    fused = node;
  }

  /** Runs on an {@code OrtKernelContext}. */
  void compute(long context, long terminateFlag) {
    Crossing crossing = borrow(context);
    crossing.run(context, terminateFlag);
    synchronized (this) {
      idle.push(crossing);
    }
    report.runs().increment();
  }

  private synchronized Crossing borrow(long context) {
    if (!idle.isEmpty()) {
      return idle.pop();
    }
    Node node = Objects.requireNonNull(fused);
    confirmWeights(context, node);
    return new Crossing(load(), Graphs.names(model.graph().inputs()), defaults, node);
  }

  /**
   * onnxruntime shows a provider the file's weights while it compiles, and those that were given to
   * {@code addInitializer} only in a run. So the first run compares them, and compiles again if
   * they differ. A default that this run does not use is taken for an input from then on.
   */
  private void confirmWeights(long context, Node node) {
    Map<String, Tensor> weights = new LinkedHashMap<>(model.graph().initializers());
    for (String name : unconfirmed) {
      HostTensor host = new HostTensor(name).at(Shim.input(context, node.inputs().indexOf(name)));
      Tensor used = host.toTensor();
      boolean same = used.equals(weights.get(name));
      Long address = defaults.get(name);
      if (address != null && (address != host.address() || !same)) {
        weights.remove(name);
        loaded = null;
      } else if (!same) {
        weights.put(name, used);
        loaded = null;
      }
    }
    defaults.keySet().retainAll(weights.keySet());
    unconfirmed.clear();
    model = model.withGraph(model.graph().withInitializers(weights));
  }
}
