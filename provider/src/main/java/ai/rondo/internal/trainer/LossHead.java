package ai.rondo.internal.trainer;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.ports.Port;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.schema.Description;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes and inputs that one loss adds to a model. */
final class LossHead {
  private final Criterion criterion;

  /** The target, weights, lengths, label counts and scale, in the order of Objective's inputs. */
  private final List<String> inputs;

  private final Node objective;
  private final Optional<String> lengths;
  private final Optional<String> unusedLengths;

  /**
   * Adds a loss beside a normalized model.
   *
   * @param mean whether its gradient is to be that of the mean of its terms, and not of their sum
   */
  LossHead(GraphBuilder builder, Model model, Criterion criterion, boolean mean) {
    this.criterion = criterion;
    inputs =
        Stream.of("target", "weights", "lengths", "label_counts", "scale")
            .map(name -> builder.input(ValueInfo.undeclared(builder.freshName(name))).name())
            .toList();
    Map<String, Attribute> attributes = new TreeMap<>(Map.of("mean", Attribute.of(mean ? 1 : 0)));
    List<String> operands = new ArrayList<>(List.of(criterion.output()));
    operands.addAll(inputs);
    Criterion.Formula formula = criterion.formula();
    if (formula != null) {
      Wire terms =
          formula.terms(builder, builder.wire(criterion.output()), builder.wire(inputs.get(0)));
      operands.set(0, terms.name());
      operands.set(1, criterion.output());
    } else if (criterion.is(Criterion.CROSS_ENTROPY) || criterion.is(Criterion.CTC)) {
      attributes.putAll(scoresOf(model.graph(), criterion.output(), builder.opset()));
    }
    attributes.putAll(criterion.attributes());
    OutputSteps steps = OutputSteps.of(model, criterion.output());
    Integer time = steps.timeAxis();
    Integer batch = steps.batchAxis();
    if (time == null) {
      batch = namedBatchAxis(model, criterion.output());
    }
    if (batch != null && !attributes.containsKey("time_axis")) {
      attributes.put("batch_axis", Attribute.of(batch));
    }
    if (time != null) {
      attributes.putIfAbsent("time_axis", Attribute.of(time));
    }
    Optional<String> own = Optional.ofNullable(steps.lengths()).filter(any -> criterion.masked());
    lengths = own.filter(any -> attributes.containsKey("time_axis"));
    unusedLengths = own.filter(any -> lengths.isEmpty());
    lengths.ifPresent(operands::add);
    String totals = builder.freshName("loss");
    objective =
        Node.of("ai.rondo::Objective", operands, List.of(totals, builder.freshName("d_loss")))
            .withName(totals)
            .withAttributes(attributes);
    builder.add(objective);
  }

  /** Without a recurrent layer behind it, an output may still name its axis of rows. */
  private static @Nullable Integer namedBatchAxis(Model model, String value) {
    return model.graph().outputs().stream()
        .filter(output -> output.name().equals(value))
        .map(Ports.of(model)::of)
        .filter(Port::namesBatch)
        .map(Port::batchAxis)
        .findFirst()
        .orElse(null);
  }

  /** Returns the attributes that say what a value's class scores are, from the node behind it. */
  private static Map<String, Attribute> scoresOf(Graph graph, String value, int opset) {
    Map<String, Node> producers = Graphs.producers(graph);
    Map<String, Attribute> attributes = new TreeMap<>();
    boolean moved = false;
    Node node = producers.get(value);
    while (node != null && Description.of(node).rearranges()) {
      moved |= !node.operator().equals("Identity");
      node = producers.get(node.input(0));
    }
    if (node != null && node.operator().equals("Softmax")) {
      attributes.put("probabilities", Attribute.of(1));
    }
    // Before opset 13, these operators take all the axes from theirs on as one.
    if (node != null && node.operator().endsWith("Softmax") && !moved && opset >= 13) {
      attributes.put("class_axis", Attribute.of(Nodes.integer(node, "axis", -1)));
    }
    return attributes;
  }

  Criterion criterion() {
    return criterion;
  }

  /** Returns the model's own lengths, if they mask this loss. */
  Optional<String> lengths() {
    return lengths;
  }

  /** Warns if the model has lengths that should mask this loss, but cannot. */
  Optional<String> warning() {
    return unusedLengths.map(
        name ->
            "the lengths \""
                + name
                + "\" do not mask "
                + place()
                + ", as its axis of steps is unclear; if it has padding, give a mask or set the"
                + " time axis with Loss.withTimeAxis");
  }

  /** Returns the value that the backward pass starts from. */
  String seeded() {
    return objective.input(0);
  }

  /** Returns the gradient of the loss by {@link #seeded}. */
  String seed() {
    return objective.output(1);
  }

  /** Returns the value that holds the weighted sum of the terms and the sum of their weights. */
  String totals() {
    return objective.output(0);
  }

  /**
   * Adds this loss's inputs to those of a run.
   *
   * @param real the type that a formula's floating-point target must have
   * @param counts whether the run's gradient is to include this loss's
   */
  void feed(Map<String, Tensor> fed, Expected expected, ElementType real, boolean counts) {
    if (!criterion.is(Criterion.CTC) && expected.labelCounts().shape().length > 0) {
      throw new InvalidDataException(place() + ": only CTC takes label counts");
    }
    List<Tensor> tensors =
        List.of(
            converted(expected.values(), real),
            expected.weights(),
            expected.lengths(),
            expected.labelCounts(),
            Tensor.of(new double[] {counts ? criterion.factor() : 0}));
    for (int i = 0; i < tensors.size(); i++) {
      fed.put(inputs.get(i), tensors.get(i));
    }
  }

  private Tensor converted(Tensor target, ElementType real) {
    boolean floating = target.type().isFloatingPoint();
    if (criterion.formula() != null) {
      return floating ? target.cast(real) : target;
    }
    return floating ? target : target.cast(ElementType.INT64);
  }

  /** Throws a failure of this loss's node again, with the user's output in the node's place. */
  void rethrowIfOwn(InvalidDataException failure) {
    String message = Objects.requireNonNullElse(failure.getMessage(), "");
    if (message.startsWith(objective.label())) {
      throw new InvalidDataException(
          place() + message.substring(objective.label().length()), failure);
    }
  }

  private String place() {
    return "the loss of \"" + criterion.output() + "\"";
  }
}
