package ai.rondo.internal.trainer;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.Spread;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Recurrence;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which axis of a trained value holds the time steps of the recurrent layer that it is computed
 * from, and how many of those steps count in the loss.
 *
 * @param timeAxis the value's axis of those steps, if it is known to have one
 * @param batchAxis its axis of rows, if that is known too
 * @param lengths the model's value that holds the length of each of its rows, if there is one
 * @param unplaced whether it may have the steps in a way that lengths cannot be applied to
 */
public record OutputSteps(
    @Nullable Integer timeAxis,
    @Nullable Integer batchAxis,
    @Nullable String lengths,
    boolean unplaced) {
  private static final OutputSteps NONE = new OutputSteps(null, null, null, false);

  /** Analyses one value of a normalized model. */
  public static OutputSteps of(Model model, String value) {
    Axes axes = Axes.of(withoutScatters(model), Environment.plain());
    Term output = axes.term(value);
    Set<Term> ancestors = ancestors(output);
    OutputSteps best = NONE;
    // The last recurrent layer decides, except that a layer with lengths is preferred to one
    // without.
    for (Term term : axes.terms()) {
      if (ancestors.contains(term) && term.isComputed() && Recurrence.isRecurrent(term.node())) {
        OutputSteps found = behind(model, axes, output, term);
        best = found.worth() >= best.worth() ? found : best;
      }
    }
    return best;
  }

  private int worth() {
    if (timeAxis != null) {
      return lengths != null ? 3 : 1;
    }
    return unplaced && lengths != null ? 2 : 0;
  }

  private static OutputSteps behind(Model model, Axes axes, Term output, Term recurrent) {
    Term x = recurrent.operand(0);
    int time = Recurrence.timeAxis(recurrent.node());
    String lengths = lengthsOf(axes, output, recurrent);
    Spread steps = spread(x, time);
    Place place = steps.placeIn(output);
    if (place == null && output.shape() != null) {
      return NONE;
    }
    if (place == null) {
      Integer declared = declaredAxis(model, axes, steps, output.name());
      return new OutputSteps(declared, null, lengths, declared == null);
    }
    if (x.shape() == null || output.shape() == null || !isWhole(place, output, x, time)) {
      return new OutputSteps(null, null, lengths, true);
    }
    Place rows = spread(x, 1 - time).placeIn(output);
    Integer batch = rows != null && isWhole(rows, output, x, 1 - time) ? rows.axis() : null;
    return new OutputSteps(place.axis(), batch, lengths, false);
  }

  private static Spread spread(Term start, int axis) {
    Spread spread = new Spread();
    spread.from(start, axis);
    return spread;
  }

  /** Returns whether an axis of x has an axis of the output to itself, at its own size. */
  private static boolean isWhole(Place place, Term output, Term x, int axis) {
    return place.isWhole() && output.size(place.axis()).equals(x.size(axis));
  }

  /** Returns the axis that an output declares under the name of an input's axis of steps. */
  private static @Nullable Integer declaredAxis(
      Model model, Axes axes, Spread steps, String output) {
    for (ValueInfo input : Inputs.required(model.graph())) {
      Place place = steps.placeIn(axes.term(input.name()));
      List<Dimension> shape = Inputs.declaredShape(input);
      if (place == null || shape == null || shape.get(place.axis()).symbol().isEmpty()) {
        continue;
      }
      for (ValueInfo declared : model.graph().outputs()) {
        List<Dimension> own = Inputs.declaredShape(declared);
        if (declared.name().equals(output)
            && own != null
            && own.contains(shape.get(place.axis()))) {
          return own.indexOf(shape.get(place.axis()));
        }
      }
    }
    return null;
  }

  /**
   * Returns the lengths that a layer is given, in the order of the output's rows. PyTorch sorts the
   * rows by length for a layer, and usually puts them back afterwards.
   */
  private static @Nullable String lengthsOf(Axes axes, Term output, Term recurrent) {
    String given = recurrent.node().input(Recurrence.lengthsInput(recurrent.node()));
    if (given.isEmpty() || !axes.term(given).isData()) {
      return null;
    }
    Term lengths = uncast(axes.term(given));
    boolean putBack =
        followsFromSorting(lengths)
            && ancestors(output).stream()
                .filter(term -> isOperator(term, "Gather") && followsFromSorting(term.operand(1)))
                .anyMatch(gather -> ancestors(gather.operand(0)).contains(recurrent));
    while (putBack && (isOperator(lengths, "TopK") || isOperator(lengths, "Gather"))) {
      lengths = uncast(lengths.operand(0));
    }
    return lengths.isNested() ? null : lengths.name();
  }

  private static boolean followsFromSorting(Term term) {
    return ancestors(term).stream().anyMatch(source -> isOperator(source, "TopK"));
  }

  private static Term uncast(Term term) {
    Term source = term;
    while (isOperator(source, "Cast") || isOperator(source, "Identity")) {
      source = source.operand(0);
    }
    return source;
  }

  private static boolean isOperator(Term term, String operator) {
    return term.isComputed() && term.node().operator().equals(operator);
  }

  /** Returns a term and all that it is computed from. */
  private static Set<Term> ancestors(Term term) {
    Set<Term> found = new HashSet<>(Set.of(term));
    Deque<Term> open = new ArrayDeque<>(found);
    while (!open.isEmpty()) {
      open.remove().operands().stream().filter(found::add).forEach(open::add);
    }
    return found;
  }

  /**
   * The analysis knows nothing of a scatter, which is how PyTorch inverts its order of rows. Only
   * axes matter here, and a scatter has those of its first input.
   */
  private static Model withoutScatters(Model model) {
    List<Node> nodes = new ArrayList<>();
    for (Node node : model.graph().nodes()) {
      boolean scatters = node.operator().startsWith("Scatter");
      nodes.add(scatters ? Node.of("Identity", List.of(node.input(0)), node.outputs()) : node);
    }
    return model.withGraph(model.graph().withNodes(nodes));
  }
}
