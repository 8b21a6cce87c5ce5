package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Scope.shape;
import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.cells.Body.Slices;
import ai.rondo.internal.cells.Body.State;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Iteration;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.tensor.ElementType;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives a Loop the ports of a Scan. The loop must make one trip for each step of some sequence, and
 * read that step on that trip. What it appends to a list, or assigns to that step of a tensor,
 * becomes a stacked output.
 */
final class CountedLoop {
  private final Body body;
  private final Draft out;
  private final Size trip = Size.unknown();

  /** The states that have become stacked outputs, and which the body therefore must not read. */
  private final Set<String> gone = new HashSet<>();

  private CountedLoop(Body body) {
    this.body = body;
    out = body.out;
  }

  static void convert(Body body, Iteration loop) {
    new CountedLoop(body).convert(loop);
  }

  private void convert(Iteration loop) {
    String counter = loop.body().inputs().get(0).name();
    String going = loop.body().inputs().get(1).name();
    require(loop.body().inputs().size() == loop.carriedCount() + 2);
    body.others.put(counter, ElementType.INT64);
    body.others.put(going, ElementType.BOOL);
    body.numbers.put(counter, trip);
    findCounters();

    Scope scope = body.simplify();
    Size trips = Trips.of(loop, scope, trip);
    // A step of a sequence shows its shape only once it is scanned, which may settle more.
    for (int found = 0; scanSteps(scope, trips) > found; scope = body.simplify()) {
      found = body.scanned.size();
    }
    require(!body.scanned.isEmpty());
    Scope settled = scope;
    for (State state : List.copyOf(body.states)) {
      Term after = scope.original(scope.term(state.after()));
      if (scope.operator(after).equals("SequenceInsert")) {
        stackList(state, after, scope);
      } else if (scope.operator(after).equals("ScatterND")) {
        Unfit.attempt(() -> stackAssignments(state, after, settled, trips));
      } else if (scope.operator(after).equals("Concat") && isOnlyExtended(state, loop.body())) {
        Unfit.attempt(() -> stackAppended(state, after, settled));
      }
    }

    body.numbers.clear();
    body.others.clear();
    Wire one = out.scalar(1, ElementType.INT64);
    String next = body.append(inner -> inner.graph().wire(counter).add(one));
    body.states.add(new State(out.scalar(0, ElementType.INT64).name(), counter, next, ""));
    Set<String> needed = body.prune();
    require(!needed.contains(going) && Collections.disjoint(needed, gone));
  }

  /** Finds the states that go up by 1 on each trip, as the index of a Keras loop does. */
  private void findCounters() {
    Scope outer = out.scope();
    Map<State, Size> counters = new HashMap<>();
    for (State state : body.states) {
      Term initial = outer.term(state.initial());
      List<Size> first = initial.elements();
      ElementType type = outer.type(initial);
      if (first != null
          && first.size() == 1
          && (type == ElementType.INT32 || type == ElementType.INT64)) {
        counters.put(state, first.get(0).plus(trip));
      }
    }
    for (boolean refuted = !counters.isEmpty(); refuted; ) {
      counters.forEach((state, number) -> body.numbers.put(state.before(), number));
      Scope scope = body.analyse();
      counters.keySet().forEach(state -> body.numbers.remove(state.before()));
      refuted =
          counters
              .entrySet()
              .removeIf(
                  guess ->
                      !List.of(guess.getValue().plus(1))
                          .equals(scope.term(guess.getKey().after()).elements()));
    }
    counters.forEach((state, number) -> body.numbers.put(state.before(), number));
  }

  /** Scans each sequence whose step the body picks, and returns how many are scanned. */
  private int scanSteps(Scope scope, Size trips) {
    Map<String, Scope.Pick> picks = new LinkedHashMap<>();
    for (Term term : scope.axes().terms()) {
      Scope.Pick pick = term.isNested() ? null : scope.pick(term);
      if (pick != null
          && !Body.isInner(scope, pick.from().name())
          && pick.from().size(pick.axis()).equals(trips)
          && (pick.position().equals(trip) || isBackward(term, pick, trips))) {
        picks.put(term.name(), pick);
      }
    }
    body.rewrite(
        (node, inner) -> {
          Scope.Pick pick = picks.get(node.output(0));
          if (pick == null) {
            inner.graph().add(node);
            return false;
          }
          Wire step = inner.graph().wire(inner.graph().freshName("step"));
          boolean backward = !pick.position().equals(trip);
          body.scanned.add(new Slices(pick.from().name(), step.name(), pick.axis(), backward));
          step = pick.keepsAxis() ? step.unsqueeze(pick.axis()) : step;
          inner.graph().add(Body.identity(step.name(), node.output(0)));
          return true;
        });
    return body.scanned.size();
  }

  /** A Slice from −1 to 0 is empty, so only a Gather can count from the end. */
  private boolean isBackward(Term step, Scope.Pick pick, Size trips) {
    Size mirrored = pick.position().plus(trip).plus(1);
    return mirrored.equals(trips) || (mirrored.is(0) && step.node().operator().equals("Gather"));
  }

  /** A list's elements may differ in shape, which the slices of a tensor cannot. */
  private void stackList(State list, Term insert, Scope scope) {
    require(scope.operator(scope.original(scope.term(list.initial()))).equals("SequenceEmpty"));
    require(scope.original(insert.operand(0)).name().equals(list.before()));
    require(insert.node().input(2).isEmpty());
    Set<Size> steady = new HashSet<>();
    for (Term input : scope.axes().terms()) {
      if (!input.isComputed() && input.shape() != null) {
        steady.addAll(shape(input));
      }
    }
    Term element = insert.operand(1);
    List<Size> shape = element.shape();
    require(
        (shape != null && shape.stream().allMatch(n -> n.isConstant() || steady.contains(n)))
            || isOnlyStacked(list.last(), scope.model().graph()));
    body.states.remove(list);
    gone.add(list.before());
    if (!list.last().isEmpty()) {
      String whole = out.graph().freshName(list.last());
      body.stacked.add(new Slices(whole, element.name(), 0, false));
      body.sequel.add(
          Node.of("SplitToSequence", List.of(whole), List.of(list.last()))
              .withAttribute("keepdims", Attribute.of(0)));
    }
  }

  private static boolean isOnlyStacked(String list, Graph graph) {
    return !Graphs.names(graph.outputs()).contains(list)
        && readers(graph, list).stream()
            .allMatch(
                node ->
                    node.operator().equals("ConcatFromSequence")
                        && Nodes.integer(node, "new_axis", 0) != 0);
  }

  /** A tensor that grows must not have lent its first shape to anything that was simplified. */
  private static boolean isOnlyExtended(State state, Graph body) {
    String value = state.before();
    for (String operator = "Concat"; !value.equals(state.after()); operator = "Identity") {
      List<Node> readers = readers(body, value);
      if (readers.size() != 1 || !readers.get(0).operator().equals(operator)) {
        return false;
      }
      value = readers.get(0).output(0);
    }
    return readers(body, value).isEmpty();
  }

  private static List<Node> readers(Graph graph, String value) {
    return graph.nodes().stream().filter(node -> Graphs.reads(node).contains(value)).toList();
  }

  /** Stacks the steps that are joined to a tensor which starts empty, and returns that state. */
  private State stackAppended(State state, Term concat, Scope scope) {
    require(concat.operands().size() == 2 && concat.operand(0).name().equals(state.before()));
    int axis = Scope.axis(concat);
    Term step = concat.operand(1);
    require(scope.term(state.initial()).size(axis).is(0) && shape(step).get(axis).is(1));
    return stack(state, body.append(inner -> inner.graph().wire(step.name()).squeeze(axis)), axis);
  }

  private State stack(State state, String slice, int axis) {
    body.states.remove(state);
    gone.add(state.before());
    if (!state.last().isEmpty()) {
      body.stacked.add(new Slices(state.last(), slice, axis, false));
    }
    return state;
  }

  /** Stacks what {@code y[t] = v} or {@code y[:, t] = v} assigns, and returns that state. */
  private State stackAssignments(State state, Term scatter, Scope scope, Size trips) {
    require(scope.original(scatter.operand(0)).name().equals(state.before()));
    require(Nodes.text(scatter.node(), "reduction", "none").equals("none"));
    Term indices = scatter.operand(1);
    List<Size> shape = shape(scatter.operand(0));
    int axis = List.of(trip).equals(indices.elements()) ? 0 : 1;
    require(shape.size() > axis && shape.get(axis).equals(trips));
    if (axis == 1) {
      require(scope.operator(indices).equals("Concat") && indices.operands().size() == 2);
      require(Scope.axis(indices) == shape(indices).size() - 1);
      require(counted(shape(indices)).equals(counted(List.of(shape.get(0), Size.of(2)))));
      require(List.of(trip).equals(spread(indices.operand(1), scope).elements()));
      Term rows = spread(indices.operand(0), scope);
      require(scope.operator(rows).equals("Range"));
      require(
          rows.operands().stream()
              .map(Scope::number)
              .toList()
              .equals(List.of(Size.ZERO, shape.get(0), Size.ONE)));
    }

    // The Reshape to the indices' shape would keep all their nodes alive.
    Term update = scatter.operand(2);
    update = scope.operator(update).equals("Reshape") ? update.operand(0) : update;
    List<Size> step = Scope.without(shape, axis);
    require(counted(shape(update)).equals(counted(step)));
    List<Size> given = shape(update);
    String name = update.name();
    String slice =
        body.append(inner -> Draft.withUnitAxes(inner.graph().wire(name), 0, given, step));
    return stack(state, slice, axis);
  }

  /** Returns the value whose elements were only repeated or given other axes to make this one. */
  private static Term spread(Term value, Scope scope) {
    Term source = scope.original(value);
    return scope.operator(source).matches("Unsqueeze|Reshape|Expand")
        ? spread(source.operand(0), scope)
        : source;
  }

  private static List<Size> counted(List<Size> shape) {
    return shape.stream().filter(size -> !size.is(1)).toList();
  }
}
