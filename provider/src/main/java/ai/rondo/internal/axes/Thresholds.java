package ai.rondo.internal.axes;

import ai.rondo.graph.Graph;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Estimates how late in a sequence a model may begin to act differently, from the constants that
 * meet its length or its positions. A trial must run past that point to see a rule such as "from
 * step 300 on".
 */
public final class Thresholds {
  /** A constant with more elements is a table, not a bound. */
  private static final int MOST_ELEMENTS = 16;

  /** The rules of nodes whose constants are the sizes of other axes. */
  private static final Set<AxisRule> SHAPING =
      EnumSet.of(AxisRule.CONCAT, AxisRule.EXPAND, AxisRule.RESHAPE, AxisRule.TILE);

  /** The operators whose integers may be positions in time, if their data's axes are unknown. */
  private static final Set<String> PICKING =
      Set.of("Slice", "Pad", "Gather", "ScatterND", "Trilu", "Loop", "Scan");

  private static final Set<AxisRule> SLIDING =
      EnumSet.of(AxisRule.CONV, AxisRule.CONV_TRANSPOSE, AxisRule.POOL);

  private final Trace trace;

  /** For each value that is made from the length alone, the steps that raise it by 1. */
  private final Map<Term, Double> units = new HashMap<>();

  private Thresholds(Trace trace) {
    this.trace = trace;
  }

  /** Returns the latest step that a constant may stand for, or 0 if there is none. */
  public static long latest(Axes axes, Trace trace) {
    Thresholds thresholds = new Thresholds(trace);
    double latest = 0;
    for (Term term : axes.terms()) {
      if (term.isComputed() && trace.role(term) != Role.Plain.CONSTANT) {
        latest = Math.max(latest, thresholds.visit(term));
      }
    }
    return (long) Math.ceil(latest);
  }

  private double visit(Term term) {
    String operator = term.node().operator();
    double unit =
        term.operands().stream().mapToDouble(in -> units.getOrDefault(in, 0.0)).max().orElse(0);
    boolean counts = unit > 0;
    boolean scales = operator.equals("Mul") || operator.equals("Div");
    if (!term.isData) {
      double slower =
          scales
              ? magnitudes(term, true).map(c -> operator.equals("Mul") ? 1 / c : c).max().orElse(1)
              : 1;
      units.put(term, Math.max(unit, 1) * Math.max(slower, 1));
    }
    if (counts && !scales && !SHAPING.contains(Description.of(term.node()).rule())) {
      return unit * Math.max(magnitudes(term, true).max().orElse(1), 1);
    }
    boolean lost =
        !term.decided
            || term.operands().stream().anyMatch(in -> trace.role(in) == Role.Plain.UNKNOWN);
    if (!lost) {
      return 0;
    }
    return PICKING.contains(operator) ? magnitudes(term, false).max().orElse(0) : window(term);
  }

  /** Returns how far a convolution or pool reaches, at least. */
  private static long window(Term term) {
    return !SLIDING.contains(Description.of(term.node()).rule())
        ? 0
        : Stream.of("pads", "dilations")
            .flatMap(attribute -> Nodes.integers(term.node(), attribute).stream())
            .reduce(0L, Math::max);
  }

  /** Returns the numbers that a node reads or has in its subgraphs, less 0 and "to the end". */
  private static DoubleStream magnitudes(Term term, boolean ofAnyType) {
    return Stream.concat(
            term.operands().stream().map(operand -> operand.constant).filter(Objects::nonNull),
            constantsIn(Graphs.subgraphs(term.node())))
        .filter(constant -> constant.size() <= MOST_ELEMENTS)
        .filter(
            constant ->
                ofAnyType
                    ? constant.type() != ElementType.STRING
                    : constant.type() == ElementType.INT64)
        .flatMapToDouble(constant -> Arrays.stream(constant.toDoubleArray()))
        .map(Math::abs)
        .filter(magnitude -> magnitude > 0 && magnitude < WindowRules.FAR);
  }

  private static Stream<Tensor> constantsIn(List<Graph> graphs) {
    return graphs.stream()
        .flatMap(
            graph ->
                Stream.concat(
                    graph.initializers().values().stream(),
                    graph.nodes().stream().flatMap(node -> constantsIn(Graphs.subgraphs(node)))));
  }
}
