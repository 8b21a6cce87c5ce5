package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.ConstantNodes;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Iteration;
import ai.rondo.internal.graph.Iteration.Carried;
import ai.rondo.internal.graph.Iteration.Sliced;
import ai.rondo.internal.graph.LoopInvariants;
import ai.rondo.internal.schema.Domains;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The backward pass of one Loop or Scan: a Loop over the same trips, from the last to the first.
 *
 * <p>Nothing is computed twice. On each trip the forward body appends to a <em>tape</em> what the
 * backward body needs, so the tape's length is also the number of trips that were made. The
 * backward loop carries the gradients of the carried values, and the sums of those of the values
 * from outside. Where a trip touches only some slices of such a value, it logs their gradients on a
 * tape of their own, and they are put in place once, after the loop. {@link Collected} does the
 * like for results that pile up. So time and memory are linear in the trips.
 */
final class BackwardTrips {
  /**
   * A value that the backward loop carries.
   *
   * @param initial its value before the loop
   * @param before its name at the start of a trip
   * @param after its name at the end of a trip
   * @param result takes its value after the loop
   */
  private record Lane(Wire initial, String before, String after, Consumer<Wire> result) {}

  private final Backward b;
  private final GraphBuilder outer;
  private final ReversePass pass;
  private final GraphBuilder inner;
  private final String tape;
  private final Wire trips;

  /** How many trips the backward loop has made, and the forward trip that it is at. */
  private final Wire done;

  private final Wire trip;
  private final List<Lane> lanes = new ArrayList<>();
  private Iteration forward;

  BackwardTrips(Backward b, Iteration forward) {
    this.b = b;
    this.forward = forward;
    outer = b.graph();
    pass = b.pass().inside(forward.body().name() + "_gradient");
    inner = pass.builder();
    tape = outer.freshName("tape");
    trips = outer.wire(tape).apply(Domains.own("SequenceLength"));
    done = inner.wire(outer.freshName("done"));
    trip = within(trips.sub(b.scalar(1, ElementType.INT64))).sub(done);
  }

  void emit() {
    List<String> seeded = new ArrayList<>();
    for (Sliced output : forward.stacked()) {
      if (b.hasDy(output.position())) {
        pass.accumulate(output.slice(), sliceOf(b.dy(output.position()), output));
        seeded.add(output.slice());
      }
    }
    List<Carried> moving = moving(seeded);
    moving.forEach(value -> seeded.add(value.after()));
    Map<Carried, String> gradientsAfter = new LinkedHashMap<>();
    for (Carried value : moving) {
      Optional<Collected> collected = Collected.of(forward, value, seeded);
      if (collected.isPresent() && b.hasDy(value.output())) {
        forward = collected.get().seed(b, pass, forward);
      } else {
        String name = outer.freshName("d_" + value.after());
        pass.accumulate(value.after(), inner.wire(name));
        gradientsAfter.put(value, name);
      }
    }
    List<String> sources = Graphs.captures(forward.body()).stream().filter(pass::isActive).toList();
    forward = forward.withBody(pass.run(forward.body()));

    gradientsAfter.forEach(this::carryGradient);
    forward.scanned().forEach(this::logSlices);
    addLoop(sums(sources));
    // What has no gradient by now feeds nothing that was seeded.
    for (int i = 0; i < b.inputCount(); i++) {
      b.flat(i);
    }
  }

  /** Returns the active carried values that a seeded output depends on. */
  private List<Carried> moving(List<String> seededSlices) {
    Set<String> needed = new HashSet<>(seededSlices);
    List<Carried> moving = List.of();
    for (int known = -1; moving.size() > known; ) {
      known = moving.size();
      moving.forEach(value -> needed.add(value.after()));
      Set<String> read = Graphs.sourcesOf(forward.body(), needed);
      moving =
          forward.carried().stream()
              .filter(value -> pass.isActive(value.before()))
              .filter(value -> b.hasDy(value.output()) || read.contains(value.before()))
              .toList();
    }
    return moving;
  }

  private void carryGradient(Carried value, String gradientAfter) {
    if (forward.node().output(value.output()).isEmpty()) {
      forward = forward.naming(value, outer.freshName("last"));
    }
    Wire last = outer.wire(forward.node().output(value.output()));
    lanes.add(
        new Lane(
            b.hasDy(value.output()) ? b.dy(value.output()) : b.fill(0, last),
            gradientAfter,
            pass.gradient(value.before()).name(),
            gradient -> b.give(value.input(), () -> gradient)));
  }

  private void logSlices(Sliced input) {
    if (pass.isActive(input.whole())) {
      Wire positions = b.positions(outer.wire(input.whole()), input.axis());
      Summands.Piece piece =
          new Summands.Piece(pass.gradient(input.slice()).name(), sliceOf(positions, input).name());
      log(piece, input.whole(), inner);
    }
  }

  /** Returns the backward body's nodes, with those that sum the gradients of outside values. */
  private Graph sums(List<String> sources) {
    List<String> gradients = sources.stream().map(source -> pass.gradient(source).name()).toList();
    Graph body = inner.build();
    GraphBuilder tail = inner.subgraph("sums");
    for (int i = 0; i < sources.size(); i++) {
      String source = sources.get(i);
      Summands summands = new Summands(body, gradients.get(i), source, outer);
      body = summands.graph;
      summands.pieces.forEach(piece -> log(piece, source, tail));
      if (!summands.whole.isEmpty()) {
        Wire before = tail.wire(outer.freshName("sum_" + source));
        Wire after = summands.whole.stream().map(tail::wire).reduce(before, Wire::add);
        Consumer<Wire> result = sum -> b.pass().accumulate(source, sum);
        lanes.add(new Lane(b.fill(0, outer.wire(source)), before.name(), after.name(), result));
      }
    }
    return Graphs.joined(body, tail.build());
  }

  private void log(Summands.Piece piece, String source, GraphBuilder body) {
    Wire before = body.wire(outer.freshName("log"));
    Wire after =
        before.apply(
            Domains.own("TapeAppend"), body.wire(piece.slices()), body.wire(piece.positions()));
    Wire whole = outer.wire(source);
    lanes.add(
        new Lane(
            outer.add(emptyTape()).get(0),
            before.name(),
            after.name(),
            log -> {
              List<Wire> all = outer.op(Domains.own("TapeJoin"), Map.of(), 2, List.of(log, whole));
              b.pass().accumulate(source, b.scatterAdd(all.get(0), all.get(1), whole));
            }));
  }

  /** Emits the backward loop, and has the forward one write the tape that it reads. */
  private void addLoop(Graph nodes) {
    String always = outer.freshName("always");
    List<String> inputs = new ArrayList<>(List.of(done.name(), always));
    List<String> outputs = new ArrayList<>(List.of(always));
    List<String> operands = new ArrayList<>(List.of(trips.name(), ""));
    for (Lane lane : lanes) {
      inputs.add(lane.before);
      outputs.add(lane.after);
      operands.add(lane.initial.name());
    }
    Map<String, String> saved = new LinkedHashMap<>();
    Graph needed = Graphs.computing(nodes.withInputs(Graphs.undeclared(inputs)), outputs);
    Graph body = SavedValues.reading(needed, forward.body(), saved, outer);
    List<String> results = lanes.stream().map(lane -> outer.freshName("d_loop")).toList();
    Node loop =
        b.named(Node.of("Loop", operands, results))
            .withAttribute("body", Attribute.of(readingTape(body, nodes, saved)));
    Graph alone = new Graph("", List.of(), List.of(), Map.of(), List.of(loop), Extras.none());
    if (!lanes.isEmpty()) {
      Graph hoisted = new LoopInvariants(b.opset(), loop::equals).hoisted(alone);
      ConstantNodes.inPlaceOfInitializers(hoisted).forEach(outer::add);
    }
    for (int i = 0; i < lanes.size(); i++) {
      lanes.get(i).result.accept(outer.wire(results.get(i)));
    }

    List<String> written = new ArrayList<>(List.of(outer.freshName("tape")));
    written.addAll(saved.keySet());
    Node append = Node.of(Domains.own("TapeAppend"), written, List.of(outer.freshName("tape")));
    Node empty = emptyTape();
    b.precedeForward(empty);
    b.replaceForward(forward.carrying(empty.output(0), append, tape).node());
  }

  /** Returns a backward body that starts by reading its trip's saved values. */
  private Graph readingTape(Graph body, Graph unpruned, Map<String, String> saved) {
    if (saved.isEmpty()) {
      return body;
    }
    Node counter = Objects.requireNonNull(Graphs.producers(unpruned).get(trip.name()));
    List<Node> nodes = new ArrayList<>(body.nodes());
    nodes.remove(counter);
    nodes.add(0, counter);
    nodes.add(
        1,
        Node.of(Domains.own("TapeRead"), List.of(tape, trip.name()), List.copyOf(saved.values())));
    return body.withNodes(nodes);
  }

  private Node emptyTape() {
    return Node.of(Domains.own("SequenceEmpty"), List.of(), List.of(outer.freshName("empty_tape")))
        .withAttribute("dtype", Attribute.of(ElementType.UINT8.onnxCode()));
  }

  /** Returns this trip's slice of a tensor that is laid out as one of the loop's. */
  private Wire sliceOf(Wire whole, Sliced layout) {
    return within(whole)
        .apply(
            "Gather", Map.of("axis", Attribute.of(layout.axis())), layout.reversed() ? done : trip);
  }

  /** Returns an outside value as a wire whose readers lie in the backward body. */
  private Wire within(Wire value) {
    return inner.wire(value.name());
  }
}
