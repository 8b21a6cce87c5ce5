package ai.rondo.internal.cells;

import ai.rondo.graph.Node;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells which values are computed alike from equal constants. An exporter may store a weight once
 * for each step, transpose it again at each, or compute a gate twice.
 */
final class Duplicates {
  private final Scope scope;
  private final Map<String, String> tied;
  private final Map<Term, Term> firsts = new HashMap<>();
  private final Map<List<?>, Term> byRecipe = new HashMap<>();
  private final Map<String, List<Term>> constantsByShape = new HashMap<>();

  /** Takes, for inputs that are known to be equal, the one that stands for each. */
  Duplicates(Scope scope, Map<String, String> tied) {
    this.scope = scope;
    this.tied = tied;
    // Going in order keeps the recursion shallow.
    scope.axes().terms().forEach(this::first);
  }

  /** Returns the value that stands for all that are like this one. */
  Term first(Term value) {
    Term first = firsts.get(value);
    if (first == null) {
      first = value.isComputed() ? firstComputed(value) : firstGiven(value);
      firsts.put(value, first);
    }
    return first;
  }

  private Term firstComputed(Term value) {
    Term copied = scope.copied(value);
    if (copied != null && !copied.isNested()) {
      return first(copied);
    }
    Node node = value.node();
    if (value.isNested() || scope.operator(value).isEmpty() || !Graphs.subgraphs(node).isEmpty()) {
      return value;
    }
    List<Object> recipe = new ArrayList<>();
    Collections.addAll(
        recipe,
        node.operator(),
        node.attributes(),
        node.outputs().size(),
        node.outputs().indexOf(value.name()));
    for (String input : node.inputs()) {
      Term operand = scope.axes().find(input);
      recipe.add(operand == null ? input : firsts.getOrDefault(operand, firstIfGiven(operand)));
    }
    return byRecipe.computeIfAbsent(recipe, unseen -> value);
  }

  private Term firstIfGiven(Term value) {
    return value.isComputed() ? value : first(value);
  }

  private Term firstGiven(Term value) {
    Tensor constant = scope.index().constant(value.name());
    if (constant == null) {
      return scope.term(tied.getOrDefault(value.name(), value.name()));
    }
    List<Term> similar =
        constantsByShape.computeIfAbsent(constant.toString(), shape -> new ArrayList<>());
    for (Term other : similar) {
      if (constant.equals(other.constant())) {
        return other;
      }
    }
    similar.add(value);
    return value;
  }
}
