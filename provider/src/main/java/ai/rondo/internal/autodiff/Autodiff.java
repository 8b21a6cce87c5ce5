package ai.rondo.internal.autodiff;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.autodiff.rules.Activity;
import ai.rondo.internal.autodiff.rules.ReversePass;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.LoopInvariants;
import ai.rondo.internal.graph.Names;
import ai.rondo.internal.lower.Lowerings;
import ai.rondo.internal.schema.Domains;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Adds a backward pass to a normalized model: sorted, without functions, with unique names. */
public final class Autodiff {
  private final Model model;
  private final GraphBuilder builder;
  private final Set<String> defined;
  private final Map<String, Wire> seeds = new LinkedHashMap<>();
  private final Set<String> independent = new HashSet<>();

  /** Starts a backward pass over a model. */
  public Autodiff(Model normalized) {
    model = Lowerings.apply(normalized, node -> true);
    builder = Names.builderBeside(model);
    defined = Graphs.definitions(model.graph());
    independent.addAll(TiedStatistics.in(model.graph()).keySet());
  }

  /** Returns the builder for whatever joins the model: seeds, a loss, further outputs. */
  public GraphBuilder builder() {
    return builder;
  }

  /** Returns the wire of a value in the main graph. */
  public Wire value(String name) {
    if (!defined.contains(name)) {
      Graph graph = model.graph();
      throw new InvalidDataException(
          "the model has no value \"%s\"; its inputs are %s and its outputs %s"
              .formatted(name, Graphs.names(graph.inputs()), Graphs.names(graph.outputs())));
    }
    return builder.wire(name);
  }

  /** Gives a value the gradient that the backward pass starts from. */
  public void seed(String value, Wire gradient) {
    checkReal(value(value).name());
    seeds.merge(value, gradient, Wire::add);
  }

  /** Treats values as inputs: no gradient flows on to what they were computed from. */
  void treatAsIndependent(Collection<String> values) {
    independent.addAll(values);
  }

  /**
   * Returns the model with the backward pass, which defines the gradients under the given names.
   *
   * @param gradientNames for each value to differentiate by, the name of its gradient
   * @throws UnsupportedModelException if a node between a seed and one of them has no rule
   */
  public Model differentiate(Map<String, String> gradientNames) {
    gradientNames.forEach(
        (source, name) -> {
          checkReal(value(source).name());
          builder.wire(name);
        });
    Function<Graph, Activity> activity =
        graph -> new Activity(graph, gradientNames.keySet(), independent, builder.opset());
    Graph graph =
        new LoopInvariants(builder.opset(), activity.apply(model.graph())::reaches)
            .hoisted(model.graph());
    ReversePass pass = new ReversePass(builder, activity.apply(graph));
    seeds.forEach(pass::accumulate);
    Graph forward = pass.run(graph);
    gradientNames.forEach(
        (source, name) ->
            builder.add(Node.of("Identity", List.of(pass.gradient(source).name()), List.of(name))));

    Graph whole = Graphs.joined(forward, builder.build());
    return model.withGraph(whole).withOpset("", builder.opset()).withOpset(Domains.RONDO, 1);
  }

  private void checkReal(String source) {
    ValueType type = declaredType(model.graph(), source);
    boolean real =
        type instanceof ValueType.OfTensor tensor
            ? tensor.elementType().isFloatingPoint()
            : type instanceof ValueType.Undeclared;
    if (!real) {
      throw new InvalidDataException(
          "\"%s\" is %s, expected a floating-point tensor, as only those have gradients"
              .formatted(source, type));
    }
  }

  /** Returns the type of an initializer, or the one declared for an input or output. */
  public static ValueType declaredType(Graph graph, String value) {
    Tensor constant = graph.initializers().get(value);
    if (constant != null) {
      return new ValueType.OfTensor(
          constant.type(), Arrays.stream(constant.shape()).mapToObj(Dimension::of).toList());
    }
    return Stream.concat(graph.inputs().stream(), graph.outputs().stream())
        .filter(info -> info.name().equals(value))
        .map(ValueInfo::type)
        .findFirst()
        .orElseGet(ValueType.Undeclared::new);
  }
}
