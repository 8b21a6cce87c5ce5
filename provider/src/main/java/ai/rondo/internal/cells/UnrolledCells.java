package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Scope.shape;
import static ai.rondo.internal.cells.Unfit.known;
import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Model;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Raises each chain of like steps in the main graph to one node. */
final class UnrolledCells {
  /**
   * A step, and the hidden state before it.
   *
   * @param state null for a zero state whose products the exporter has folded
   */
  private record Link(CellStep step, @Nullable Part state) {}

  private record Chain(Layer layer, List<Link> links) {}

  private final Draft out;
  private final Scope scope;
  private final Parts parts;
  private final Algebra algebra;
  private final Stacks stacks;
  private final Set<Part> claimed = new HashSet<>();
  private final Map<Term, Wire> replaced = new HashMap<>();

  /** For each raised step, a value that is still computed only if the step is. */
  private final Set<String> sums = new HashSet<>();

  private UnrolledCells(Draft out, Map<String, String> tied) {
    this.out = out;
    scope = out.scope();
    parts = new Parts(scope, new Duplicates(scope, tied), Map.of());
    algebra = new Algebra(parts);
    stacks = new Stacks(out, parts);
  }

  /** Returns the draft's model with its unrolled cells raised, or null if that gains nothing. */
  static @Nullable Model raise(Draft out, Map<String, String> tied) {
    return Unfit.attempt(() -> new UnrolledCells(out, tied).raise());
  }

  private Model raise() {
    List<Term> terms = scope.axes().terms().stream().filter(term -> !term.isNested()).toList();
    Map<Part, Chain> byLastStep = new HashMap<>();
    for (int i = terms.size() - 1; i >= 0; i--) {
      Term term = terms.get(i);
      Chain chain = term.isData() ? Unfit.attempt(() -> chainEndingIn(term)) : null;
      if (chain != null) {
        byLastStep.put(parts.source(term), chain);
        chain.links().forEach(link -> claimed.add(link.step().output()));
      }
    }
    // A layer's last step comes after that of the layer whose results it reads.
    for (Term term : terms) {
      Chain chain =
          byLastStep.isEmpty() ? null : byLastStep.remove(Unfit.attempt(() -> Part.of(term)));
      if (chain != null && Unfit.attempt(() -> write(chain.layer(), chain.links())) == null) {
        // The first step may take something else than a step of the sequence.
        List<Link> rest = chain.links().subList(1, chain.links().size());
        Unfit.attempt(() -> write(chain.layer(), rest));
      }
    }
    require(!sums.isEmpty());

    Map<String, Wire> byName = new LinkedHashMap<>();
    for (Term term : terms) {
      Wire wire =
          scope.operator(term).equals("Concat")
              ? Unfit.attempt(() -> joined(term))
              : replaced.get(parts.duplicates.first(term));
      if (wire != null) {
        byName.put(term.name(), wire);
      }
    }
    Model raised;
    try {
      raised = out.finish(byName);
    } catch (InvalidModelException weightsDependOnTheFirstStep) {
      throw new Unfit();
    }
    // Where the model reads the gates too, the steps would be computed twice.
    long left = Graphs.definitions(raised.graph()).stream().filter(sums::contains).count();
    require(2 * left < sums.size());
    return raised;
  }

  /**
   * Returns the longest chain that ends in a value. A mere view of a value ends none: it may come
   * after the later steps, which would cut their chain short.
   */
  private Chain chainEndingIn(Term term) {
    Part output = parts.source(term);
    require(output.equals(Part.of(term)) && !claimed.contains(output));
    CellStep last = known(CellStep.giving(output, algebra));
    return known(
        last.operands().stream()
            .map(state -> Unfit.attempt(() -> chainTo(new Link(last, state))))
            .filter(Objects::nonNull)
            .max(Comparator.comparing(chain -> chain.links().size()))
            .orElse(null));
  }

  private Chain chainTo(Link last) {
    Layer layer = last.step().layer(last.state()).complete();
    List<Link> links = new ArrayList<>();
    for (Link link = last; link != null; link = before(link, layer)) {
      links.add(link);
    }
    require(links.size() > 1);
    Collections.reverse(links);
    return new Chain(layer, links);
  }

  private @Nullable Link before(Link link, Layer layer) {
    Part state = link.state();
    CellStep step =
        state == null || claimed.contains(state) ? null : CellStep.giving(state, algebra);
    if (step == null || (step.memory() != null && !step.memory().equals(link.step().kept()))) {
      return null;
    }
    for (Part earlier : step.operands()) {
      if (layer.equals(Unfit.attempt(() -> step.layer(earlier)))) {
        return new Link(step, earlier);
      }
    }
    return Unfit.attempt(() -> start(step, layer));
  }

  private Link start(CellStep step, Layer layer) {
    Part kept = step.memory() == null ? step.kept() : null;
    double[] row = FoldedStart.of(layer, step.layer(kept), kept, scope);
    if (kept != null || Arrays.stream(row).allMatch(element -> element == 0)) {
      return new Link(step, kept);
    }
    Tensor state = Tensor.wrap(row, row.length).cast(known(scope.type(step.output().value())));
    String name = out.graph().constant("initial", state).name();
    return new Link(step, Part.of(out.scope().term(name)));
  }

  /** Writes a chain's node, stepping in whichever direction the inputs are stored. */
  private Wire write(Layer layer, List<Link> links) {
    require(links.size() > 1);
    Wire forward = Unfit.attempt(() -> write(layer, links, false));
    return forward != null ? forward : write(layer, links, true);
  }

  private Wire write(Layer layer, List<Link> links, boolean reversed) {
    List<Link> stored = reversed ? reversed(links) : links;
    List<Wire> inputs = new ArrayList<>();
    for (int i = 0; i < layer.widths().size(); i++) {
      int input = i;
      inputs.add(
          stacks.ofParts(
              stored.stream().map(link -> link.step().inputs(link.state()).get(input)).toList()));
    }
    CellStep last = links.get(links.size() - 1).step();
    Part memory = last.memory();
    List<@Nullable Part> initial = new ArrayList<>();
    initial.add(links.get(0).state());
    if (memory != null) {
      initial.add(links.get(0).step().kept());
    }
    List<Term> outputs = stored.stream().map(link -> link.step().output().value()).toList();
    List<Size> row = List.of(last.output().rows(), Size.of(layer.size()));
    require(
        stored.stream().allMatch(link -> link.step().output().rows().is(1) == row.get(0).is(1)));

    List<Wire> results = layer.write(out, scope, inputs, initial, reversed, last);
    Wire all = results.get(0);
    for (int i = 0; i < outputs.size(); i++) {
      Term output = outputs.get(i);
      Wire step =
          output.equals(last.output().value()) ? results.get(1).squeeze(0) : out.select(all, i);
      replaced.put(output, Draft.withUnitAxes(step, 0, row, shape(output)));
    }
    if (memory != null) {
      replaced.put(
          memory.value(), Draft.withUnitAxes(results.get(2).squeeze(0), 0, row, memory.shape()));
    }
    stacks.add(outputs, Draft.withUnitAxes(all, 1, row, shape(outputs.get(0))));
    links.forEach(link -> sums.add(link.step().sum().value().name()));
    return all;
  }

  /** Writes a Concat of what is computed from each step of a raised cell. */
  private Wire joined(Term concat) {
    List<Term> steps = concat.operands();
    int axis = Scope.axis(concat);
    require(steps.size() > 1);
    Stacks.Stack forward = Unfit.attempt(() -> stacks.of(steps));
    Stacks.Stack stack = forward != null ? forward : stacks.of(reversed(steps));
    List<Size> shape = shape(steps.get(0));
    require(stack.raised() && shape.get(axis).is(1));
    Wire ordered = forward != null ? stack.wire() : out.flip(stack.wire());
    return Draft.moveAxis(ordered.squeeze(axis + 1L), shape.size(), 0, axis);
  }

  private static <T> List<T> reversed(List<T> items) {
    List<T> reversed = new ArrayList<>(items);
    Collections.reverse(reversed);
    return reversed;
  }
}
