package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Scope.shape;
import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Iteration;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Renaming;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Loop or a Scan that is being rewritten, which in the end is written as a Scan. Its constants,
 * and the nodes that do the same on every trip, move to the graph around it.
 */
final class Body {
  /**
   * A value that goes from trip to trip.
   *
   * @param last its name after the last trip, or "" if nothing reads that
   */
  record State(String initial, String before, String after, String last) {}

  /** A tensor with one slice for each trip, the last slice first if it is reversed. */
  record Slices(String whole, String slice, long axis, boolean reversed) {}

  /** These accept empty tensors, so they can run although the loop makes no trip. */
  private static final Set<AxisRule> MOVABLE =
      EnumSet.of(
          AxisRule.ELEMENTWISE,
          AxisRule.CONCAT,
          AxisRule.EXPAND,
          AxisRule.FILL,
          AxisRule.GEMM,
          AxisRule.MATMUL,
          AxisRule.SLICE,
          AxisRule.SPLIT,
          AxisRule.TRANSPOSE,
          AxisRule.UNSQUEEZE);

  final Draft out;
  final Node loop;
  final List<State> states = new ArrayList<>();
  final List<Slices> scanned = new ArrayList<>();
  final List<Slices> stacked = new ArrayList<>();

  /** The body's inputs that are one number, such as the number of the trip. */
  final Map<String, Size> numbers = new HashMap<>();

  /**
   * The shapes that states are taken to have on every trip, where not those that they start with.
   */
  final Map<String, List<Size>> widened;

  /** The nodes that follow the Scan, and give the rest of the loop's outputs. */
  final List<Node> sequel = new ArrayList<>();

  private List<Node> nodes;

  /** The types that the file declares for the body's outputs. */
  private final Map<String, ValueType> declared = new HashMap<>();

  /** The body's inputs that a Scan has no place for. */
  final Map<String, ElementType> others = new HashMap<>();

  /** Reads a loop, given which of its outputs are needed. */
  Body(Draft out, Iteration iteration, Predicate<String> read, Map<String, List<Size>> widened) {
    this.out = out;
    this.widened = widened;
    loop = iteration.node();
    out.adopt(iteration.body().initializers());
    require(
        Collections.disjoint(
            iteration.body().initializers().keySet(), Graphs.names(iteration.body().inputs())));
    iteration.body().outputs().forEach(output -> declared.put(output.name(), output.type()));
    nodes = new ArrayList<>();
    Collection<Iteration.Carried> unchanged = iteration.unchanged().values();
    for (Iteration.Carried value : iteration.carried()) {
      String last = read.test(loop.output(value.output())) ? loop.output(value.output()) : "";
      require(!value.initial().isEmpty());
      if (!unchanged.contains(value)) {
        states.add(new State(value.initial(), value.before(), value.after(), last));
        continue;
      }
      // Keras hands its weights from trip to trip.
      nodes.add(identity(value.initial(), value.before()));
      if (!last.isEmpty()) {
        sequel.add(identity(value.initial(), last));
      }
    }
    nodes.addAll(iteration.body().nodes());
    iteration.scanned().forEach(input -> scanned.add(slices(input)));
    iteration.stacked().stream()
        .filter(output -> read.test(output.whole()))
        .forEach(output -> stacked.add(slices(output)));
  }

  private static Slices slices(Iteration.Sliced port) {
    return new Slices(port.whole(), port.slice(), port.axis(), port.reversed());
  }

  static Node identity(String from, String to) {
    return Node.of("Identity", List.of(from), List.of(to));
  }

  /**
   * Returns what is known inside the body, if each state keeps the shape that it is taken to have.
   */
  Scope analyse() {
    Scope outer = out.scope();
    Map<String, List<Size>> shapes = new HashMap<>();
    List<ValueInfo> inputs = new ArrayList<>();
    for (State state : states) {
      Term initial = outer.term(state.initial());
      if (initial.shape() != null) {
        shapes.put(state.before(), widened.getOrDefault(state.before(), shape(initial)));
      }
      inputs.add(declare(state.before(), outer.type(initial), null));
    }
    for (Slices input : scanned) {
      Term whole = outer.term(input.whole());
      shapes.put(input.slice(), Scope.without(shape(whole), axis(input, whole)));
      inputs.add(declare(input.slice(), outer.type(whole), null));
    }
    others.forEach(
        (name, type) -> {
          shapes.put(name, List.of());
          inputs.add(declare(name, type, null));
        });
    GraphIndex index = outer.index().inside(graph(List.of()).withInputs(inputs));
    return new Scope(
        outer.model(), outer.environment(), index, outer.axes().ofBody(index, shapes, numbers));
  }

  static int axis(Slices input, Term whole) {
    return Scope.axis(input.axis(), shape(whole).size());
  }

  /** Returns whether a value is defined inside the body. */
  static boolean isInner(Scope scope, String value) {
    return scope.index().producer(value) != null || scope.index().input(value) != null;
  }

  /** Replaces each node with those that a rewrite adds, and returns whether it changed any. */
  boolean rewrite(BiPredicate<Node, Emitter> rewrite) {
    Emitter inner = new Emitter(out.graph().subgraph("body"));
    boolean changed = false;
    for (Node node : nodes) {
      changed |= rewrite.test(node, inner);
    }
    take(inner);
    return changed;
  }

  /** Simplifies the body and moves out what is the same on every trip, as far as either goes. */
  Scope simplify() {
    while (true) {
      Scope scope = analyse();
      boolean changed = rewrite((node, inner) -> new Simplifier(scope, inner).add(node));
      Set<String> varying = new HashSet<>(Graphs.names(scope.index().graph().inputs()));
      changed |= rewrite((node, inner) -> moveOut(node, inner, scope, varying));
      if (!changed) {
        return scope;
      }
    }
  }

  private boolean moveOut(Node node, Emitter inner, Scope scope, Set<String> varying) {
    Term result = scope.axes().find(node.output(0));
    boolean moves =
        result != null
            && !scope.operator(result).isEmpty()
            && Collections.disjoint(varying, Graphs.reads(node))
            && (result.elements() != null || MOVABLE.contains(Description.of(node).rule()));
    if (!moves) {
      varying.addAll(node.outputs());
    }
    (moves ? out : inner).graph().add(node);
    return moves;
  }

  /** Turns a value that the body computes into a slice of a tensor from outside. */
  void scan(Slices input) {
    Map<String, String> unused = Map.of(input.slice(), out.graph().freshName("unused"));
    nodes = nodes.stream().map(n -> n.withOutputs(Renaming.of(n.outputs(), unused))).toList();
    scanned.add(input);
  }

  /** Adds the nodes of an expression to the body, and returns the name of its value. */
  String append(Function<Emitter, Wire> expression) {
    Emitter inner = new Emitter(out.graph().subgraph("body"));
    nodes.forEach(inner.graph()::add);
    String value = expression.apply(inner).name();
    take(inner);
    return value;
  }

  private void take(Emitter inner) {
    Graph written = inner.graph().build();
    out.adopt(written.initializers());
    nodes = written.nodes();
  }

  /** Drops the nodes that no state or output needs, and returns all that the rest reads. */
  Set<String> prune() {
    Graph graph = Graphs.prune(graph(results(states)));
    nodes = graph.nodes();
    return Graphs.captures(graph);
  }

  /** Drops the states that no output needs. */
  private void pruneStates() {
    List<State> live = states.stream().filter(state -> !state.last().isEmpty()).toList();
    for (int known = -1; known < live.size(); ) {
      known = live.size();
      Set<String> read = Graphs.captures(Graphs.prune(graph(results(live))));
      live = states.stream().filter(s -> !s.last().isEmpty() || read.contains(s.before())).toList();
    }
    states.retainAll(live);
  }

  /** Returns the body's names for the next values of some states, and for its stacked outputs. */
  List<String> results(List<State> some) {
    return Stream.concat(some.stream().map(State::after), stacked.stream().map(Slices::slice))
        .toList();
  }

  private Graph graph(Collection<String> outputs) {
    return new Graph("body", List.of(), Graphs.undeclared(outputs), Map.of(), nodes, Extras.none());
  }

  /** Adds the Scan, unless it has nothing left to give, and the nodes that follow it. */
  void write(Scope scope) {
    pruneStates();
    Set<String> needed = prune();
    // One input must stay, to give the number of trips.
    Slices first = scanned.get(0);
    scanned.removeIf(input -> !needed.contains(input.slice()));
    if (scanned.isEmpty()) {
      scanned.add(first);
    }
    if (!states.isEmpty() || !stacked.isEmpty()) {
      out.graph().add(scan(scope));
    }
    sequel.forEach(out.graph()::add);
  }

  private Node scan(Scope scope) {
    GraphBuilder body = out.graph().subgraph("body");
    List<String> inputs = new ArrayList<>();
    List<String> outputs = new ArrayList<>();
    for (State state : states) {
      inputs.add(state.initial());
      outputs.add(state.last().isEmpty() ? body.freshName("unused") : state.last());
      body.input(declare(state.before(), scope.type(scope.term(state.before())), null));
    }
    for (Slices input : scanned) {
      inputs.add(input.whole());
      body.input(declare(input.slice(), scope.type(scope.term(input.slice())), null));
    }
    nodes.forEach(body::add);
    stacked.forEach(output -> outputs.add(output.whole()));
    for (String name : results(states)) {
      Term result = scope.term(name);
      ValueInfo found = declare(body.freshName(name), scope.type(result), result.shape());
      ValueType type =
          result.shape() == null ? declared.getOrDefault(name, found.type()) : found.type();
      body.output(body.wire(name), ValueInfo.of(found.name(), type));
    }

    Map<String, Attribute> attributes = new TreeMap<>();
    attributes.put("body", Attribute.of(body.build()));
    attributes.put("num_scan_inputs", Attribute.of(scanned.size()));
    Map.of("scan_input", scanned, "scan_output", stacked)
        .forEach(
            (side, ports) -> {
              if (ports.stream().anyMatch(port -> port.axis() != 0)) {
                long[] axes = ports.stream().mapToLong(Slices::axis).toArray();
                attributes.put(side + "_axes", Attribute.ints(axes));
              }
              if (ports.stream().anyMatch(Slices::reversed)) {
                long[] flags = ports.stream().mapToLong(port -> port.reversed() ? 1 : 0).toArray();
                attributes.put(side + "_directions", Attribute.ints(flags));
              }
            });
    return Nodes.inPlaceOf(loop, Node.of("Scan", inputs, outputs).withAttributes(attributes), "");
  }

  private static ValueInfo declare(
      String name, @Nullable ElementType type, @Nullable List<Size> shape) {
    List<Dimension> sizes =
        shape == null
            ? null
            : shape.stream()
                .map(size -> size.isConstant() ? Dimension.of(size.offset()) : Dimension.of(""))
                .toList();
    return type == null
        ? ValueInfo.undeclared(name)
        : ValueInfo.of(name, new ValueType.OfTensor(type, sizes));
  }
}
