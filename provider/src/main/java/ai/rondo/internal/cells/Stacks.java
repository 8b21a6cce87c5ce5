package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Scope.constant;
import static ai.rondo.internal.cells.Scope.shape;
import static ai.rondo.internal.cells.Unfit.known;
import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds or writes the sequence whose steps are some values of an unrolled graph. */
final class Stacks {
  /** The most nodes that are followed from one step's value back to a sequence. */
  private static final int MAX_DEPTH = 32;

  /**
   * Some values along a new first axis.
   *
   * @param raised whether they are computed from the results of a raised cell
   */
  record Stack(Wire wire, boolean raised) {}

  private final Draft out;
  private final Parts parts;
  private final Scope scope;
  private final Map<List<Term>, Stack> found = new HashMap<>();
  private final Set<List<Term>> failed = new HashSet<>();

  Stacks(Draft out, Parts parts) {
    this.out = out;
    this.parts = parts;
    scope = parts.scope;
  }

  /** Notes the results of a raised cell. */
  void add(List<Term> steps, Wire stacked) {
    found.put(steps, new Stack(stacked, true));
    failed.clear();
  }

  /** Returns the sequence of some parts as [steps,rows,width]. */
  Wire ofParts(List<Part> steps) {
    Part first = steps.get(0);
    for (int i = 0; i < steps.size(); i++) {
      Part step = steps.get(i);
      require(
          first.isStep()
              ? step.equals(first.at(first.value(), first.axis(), first.step() + i))
              : !step.isStep() && step.from() == first.from());
    }
    Wire whole =
        first.isStep()
            ? range(first.value(), first.axis(), first.step(), steps.size())
            : of(steps.stream().map(Part::value).toList()).wire();
    return first.cut(out, whole, 1);
  }

  Stack of(List<Term> steps) {
    return of(steps, MAX_DEPTH);
  }

  private Stack of(List<Term> given, int depth) {
    List<Term> steps = given.stream().map(parts.duplicates::first).toList();
    Stack stack = found.get(steps);
    if (stack == null) {
      require(depth > 0 && failed.add(steps));
      Term first = steps.get(0);
      require(steps.stream().allMatch(step -> shape(first).equals(step.shape())));
      stack = Unfit.attempt(() -> picked(steps));
      stack = stack != null ? stack : computed(steps, depth);
      found.put(steps, stack);
    }
    return stack;
  }

  private Stack picked(List<Term> steps) {
    Scope.Pick first = known(scope.pick(steps.get(0)));
    Term from = parts.duplicates.first(first.from());
    long start = constant(first.position());
    require(start >= 0 && !from.isNested());
    for (int i = 0; i < steps.size(); i++) {
      Scope.Pick pick = known(scope.pick(steps.get(i)));
      require(parts.duplicates.first(pick.from()).equals(from) && pick.axis() == first.axis());
      require(pick.position().is(start + i));
    }
    Wire range = range(from, first.axis(), start, steps.size());
    return new Stack(first.keepsAxis() ? range.unsqueeze(first.axis() + 1L) : range, false);
  }

  /** Takes some steps of a sequence, and moves their axis to the front. */
  private Wire range(Term sequence, int axis, long start, int count) {
    require(constant(sequence.size(axis)) >= start + count);
    Wire wire = out.wire(sequence);
    wire = sequence.size(axis).is(count) ? wire : out.slice(wire, axis, start, start + count);
    return Draft.moveAxis(wire, shape(sequence).size(), axis, 0);
  }

  /** Stacks values that like nodes compute from values that can be stacked. */
  private Stack computed(List<Term> steps, int depth) {
    Term first = steps.get(0);
    String operator = scope.operator(first);
    require(!operator.isEmpty());
    if (operator.equals("If")) {
      require(steps.stream().allMatch(step -> step.operands().size() == 2));
      require(steps.stream().allMatch(step -> scope.operator(step).equals("If")));
      return of(steps.stream().map(step -> step.operand(1)).toList(), depth - 1);
    }
    Node node = first.node();
    for (Term step : steps) {
      require(scope.operator(step).equals(operator));
      Node other = step.node();
      require(other.attributes().equals(node.attributes()));
      require(other.inputs().size() == node.inputs().size());
      require(other.outputs().size() == node.outputs().size());
      require(other.outputs().indexOf(step.name()) == node.outputs().indexOf(first.name()));
    }

    // The steps agree in shape, so their targets need not be compared.
    int compared = operator.matches("Reshape|Squeeze|Unsqueeze") ? 1 : node.inputs().size();
    List<@Nullable Wire> operands = new ArrayList<>();
    boolean raised = false;
    for (int i = 0; i < compared; i++) {
      Stack operand = operand(steps, i, depth);
      operands.add(operand == null ? null : operand.wire());
      raised |= operand != null && operand.raised();
    }
    require(operands.stream().anyMatch(Objects::nonNull));
    require(!first.isNested() || compared == 1);
    return new Stack(AllSteps.of(out, scope, first, operands), raised);
  }

  /** Returns one operand of each step's node, or null if they are all the same. */
  private @Nullable Stack operand(List<Term> steps, int position, int depth) {
    if (steps.stream().allMatch(step -> step.node().input(position).isEmpty())) {
      return null;
    }
    List<Term> operands =
        steps.stream().map(step -> scope.term(step.node().input(position))).toList();
    List<Size> numbers = operands.get(0).elements();
    boolean same =
        operands.stream().map(parts.duplicates::first).distinct().count() == 1
            || (scope.type(operands.get(0)) == ElementType.INT64
                && numbers != null
                && operands.stream().allMatch(operand -> numbers.equals(operand.elements())));
    return same ? null : of(operands, depth - 1);
  }
}
