package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Scope.shape;
import static ai.rondo.internal.cells.Unfit.known;
import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.cells.Body.Slices;
import ai.rondo.internal.cells.Body.State;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes out of a Scan all that can be done for every step at once: what does not depend on a state,
 * and each standard cell whose inputs don't. The next layer in the same body may then follow.
 */
final class Hoisting {
  private final Body body;
  private final Draft out;
  private final Scope scope;
  private final boolean backward;

  /**
   * The body's values that are known for all steps, in the order in which the inputs store those.
   */
  private final Map<String, Wire> allSteps = new LinkedHashMap<>();

  /** The states of raised cells, with their values after the last trip. */
  private final Map<State, Wire> raised = new LinkedHashMap<>();

  private final Map<Term, Scope.Pick> slices = new HashMap<>();

  private Hoisting(Body body, Scope scope) {
    this.body = body;
    this.scope = scope;
    out = body.out;
    backward = body.scanned.get(0).reversed();
  }

  /** Finds what can leave a body. */
  static Hoisting of(Body body, Scope scope) {
    Hoisting hoisting = new Hoisting(body, scope);
    if (body.scanned.stream().map(Slices::reversed).distinct().count() > 1) {
      return hoisting;
    }
    hoisting.start();
    hoisting.raiseCells();
    if (!hoisting.isWhole()) {
      hoisting = new Hoisting(body, scope);
      hoisting.start();
    }
    return hoisting;
  }

  boolean raisesCells() {
    return !raised.isEmpty();
  }

  private void start() {
    for (Slices input : body.scanned) {
      Term whole = scope.term(input.whole());
      int axis = Body.axis(input, whole);
      allSteps.put(input.slice(), Draft.moveAxis(out.wire(whole), shape(whole).size(), axis, 0));
      slices.put(scope.term(input.slice()), new Scope.Pick(whole, axis, Size.unknown(), false));
    }
    hoist();
  }

  private void hoist() {
    for (Term term : scope.axes().terms()) {
      if (term.isComputed() && !term.isNested() && !allSteps.containsKey(term.name())) {
        Wire wire = Unfit.attempt(() -> forAllSteps(term));
        if (wire != null) {
          allSteps.put(term.name(), wire);
        }
      }
    }
  }

  private Wire forAllSteps(Term term) {
    Node node = term.node();
    List<String> inputs =
        node.operator().equals("Reshape") ? List.of(node.input(0)) : node.inputs();
    List<@Nullable Wire> operands = new ArrayList<>();
    boolean grows = Description.of(node).rule() == AxisRule.ELEMENTWISE;
    for (String input : inputs) {
      Wire operand = allSteps.get(input);
      require(operand != null || !Body.isInner(scope, input));
      operands.add(operand);
      grows &= operand == null || !shape(term).equals(scope.term(input).shape());
    }
    // What a state-space model broadcasts to its state's size would, for all steps, leave the
    // cache.
    require(!grows && operands.stream().anyMatch(Objects::nonNull));
    return AllSteps.of(out, scope, term, operands);
  }

  private void raiseCells() {
    Algebra algebra = new Algebra(new Parts(scope, new Duplicates(scope, Map.of()), slices));
    for (int known = -1; known < raised.size(); hoist()) {
      known = raised.size();
      for (State state : body.states) {
        if (!raised.containsKey(state)) {
          Unfit.attempt(() -> raise(state, algebra));
        }
      }
    }
  }

  /** Raises the cell that has this hidden state, and returns that state's value for all steps. */
  private Wire raise(State hidden, Algebra algebra) {
    Parts parts = algebra.parts;
    CellStep step = known(CellStep.giving(parts.source(scope.term(hidden.after())), algebra));
    Part before = Part.of(scope.term(hidden.before()));
    Layer layer = step.layer(before).complete();
    require(layer.sources().noneMatch(source -> Body.isInner(scope, source.name())));
    List<State> states = new ArrayList<>(List.of(hidden));
    if (step.memory() != null) {
      Part kept = known(step.kept());
      states.add(
          body.states.stream()
              .filter(state -> state.before().equals(kept.value().name()))
              .filter(state -> parts.source(scope.term(state.after())).equals(step.memory()))
              .findAny()
              .orElseThrow(Unfit::new));
      require(kept.isValue() && !kept.equals(before));
    }

    List<Wire> inputs = new ArrayList<>();
    for (Part input : step.inputs(before)) {
      Term value = input.value();
      require(!input.isStep() || (input.step() == Part.EACH && !Body.isInner(scope, value.name())));
      Wire whole =
          input.isStep()
              ? Draft.moveAxis(out.wire(value), shape(value).size(), input.axis(), 0)
              : known(allSteps.get(value.name()));
      inputs.add(input.cut(out, whole, 1));
    }
    List<@Nullable Part> initial = new ArrayList<>();
    for (State state : states) {
      initial.add(Part.of(scope.term(state.initial())));
      require(known(initial.get(initial.size() - 1)).width() == layer.size());
    }
    List<Wire> results = layer.write(out, scope, inputs, initial, backward, step);

    List<Size> row = List.of(step.output().rows(), Size.of(layer.size()));
    Wire all = Draft.withUnitAxes(results.get(0), 1, row, step.output().shape());
    Map<State, Wire> last = new LinkedHashMap<>();
    for (int i = 0; i < states.size(); i++) {
      List<Size> shape = shape(scope.term(states.get(i).after()));
      last.put(states.get(i), Draft.withUnitAxes(results.get(1 + i).squeeze(0), 0, row, shape));
    }
    raised.putAll(last);
    allSteps.put(step.output().value().name(), all);
    return all;
  }

  /** Returns whether the rest of the body needs no state of a raised cell, nor its gates. */
  private boolean isWhole() {
    List<String> results =
        body.results(body.states.stream().filter(state -> !raised.containsKey(state)).toList());
    Graph graph = scope.index().graph();
    List<Node> left =
        graph.nodes().stream()
            .filter(node -> !allSteps.keySet().containsAll(node.outputs()))
            .toList();
    Set<String> needed = Graphs.sourcesOf(graph.withNodes(left), results);
    return raised.keySet().stream().noneMatch(state -> needed.contains(state.before()));
  }

  /** Takes it out of the body. */
  void apply() {
    raised.forEach((state, last) -> out.define(state.last(), last));
    body.states.removeAll(raised.keySet());
    for (Slices output : List.copyOf(body.stacked)) {
      Wire whole = Unfit.attempt(() -> whole(output));
      if (whole != null) {
        out.define(output.whole(), whole);
        body.stacked.remove(output);
      }
    }
    allSteps.forEach(
        (name, whole) -> {
          if (scope.term(name).isComputed()) {
            body.scan(new Slices(whole.name(), name, 0, backward));
          }
        });
  }

  private Wire whole(Slices output) {
    Wire steps = known(allSteps.get(output.slice()));
    int rank = shape(scope.term(output.slice())).size() + 1;
    Wire ordered = output.reversed() == backward ? steps : out.flip(steps);
    return Draft.moveAxis(ordered, rank, 0, Scope.axis(output.axis(), rank));
  }
}
