package ai.rondo.training;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.autodiff.Autodiff;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.ports.Port;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.trainer.OutputSteps;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes and inputs that one loss adds to a model. */
final class LossHead {
  /** The model's value that the loss is taken of. */
  final String output;

  final Loss loss;

  /** The model's own lengths, if they mask this loss. */
  final @Nullable String lengths;

  /** A warning, if the model has lengths that should mask this loss but cannot. */
  final @Nullable String warning;

  /** The target, weights, lengths, label counts and scale, in the order of Objective's inputs. */
  private final List<String> inputs;

  /** Its outputs are {@link #totals}, and the gradient of the loss by its first input. */
  private final Node objective;

  /**
   * Adds a loss beside a normalized model.
   *
   * @param masked whether the model's own lengths are to mask it
   * @param mean whether its gradient is to be that of the mean of its terms, and not of their sum
   */
  LossHead(
      GraphBuilder builder, Model model, String output, Loss loss, boolean masked, boolean mean) {
    this.output = output;
    this.loss = loss;
    inputs =
        Stream.of("target", "weights", "lengths", "label_counts", "scale")
            .map(name -> builder.input(ValueInfo.undeclared(builder.freshName(name))).name())
            .toList();
    Map<String, Attribute> attributes = new TreeMap<>(Map.of("mean", Attribute.of(mean ? 1 : 0)));
    List<String> operands = new ArrayList<>(List.of(output));
    operands.addAll(inputs);
    if (loss.terms != null) {
      Wire terms = loss.terms.build(builder, builder.wire(output), builder.wire(inputs.get(0)));
      operands.set(0, terms.name());
      operands.set(1, output);
    } else if (loss.is(Loss.CROSS_ENTROPY) || loss.is(Loss.CTC)) {
      attributes.putAll(scoresOf(model.graph(), output, builder.opset()));
    }
    attributes.putAll(loss.attributes);
    OutputSteps steps = OutputSteps.of(model, output);
    Integer time = steps.timeAxis();
    Integer batch = time == null ? namedBatchAxis(model, output) : steps.batchAxis();
    if (batch != null && !attributes.containsKey("time_axis")) {
      attributes.put("batch_axis", Attribute.of(batch));
    }
    if (time != null) {
      attributes.putIfAbsent("time_axis", Attribute.of(time));
    }
    String own = masked ? steps.lengths() : null;
    lengths = attributes.containsKey("time_axis") ? own : null;
    if (lengths != null) {
      operands.add(lengths);
    }
    warning =
        own == null || lengths != null
            ? null
            : "the lengths \""
                + own
                + "\" do not mask "
                + place()
                + ", as its axis of steps is unclear; if it has padding, give a mask or set the"
                + " time axis with Loss.withTimeAxis";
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
        .filter(declared -> declared.name().equals(value))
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

  /** Starts the backward pass from this loss. */
  void seed(Autodiff autodiff) {
    autodiff.seed(objective.input(0), autodiff.value(objective.output(1)));
  }

  /** Returns the value that holds the weighted sum of the terms and the sum of their weights. */
  String totals() {
    return objective.output(0);
  }

  /**
   * Adds this loss's inputs to those of a run.
   *
   * @param real the type that a custom loss's floating-point target must have
   * @param counts whether the run's gradient is to include this loss's
   */
  void feed(Map<String, Tensor> fed, Target target, ElementType real, boolean counts) {
    if (!loss.is(Loss.CTC) && target.labelCounts.shape().length > 0) {
      throw new InvalidDataException(place() + ": only CTC takes label counts");
    }
    List<Tensor> tensors =
        List.of(
            converted(target.values, real),
            target.weights,
            target.lengths,
            target.labelCounts,
            Tensor.of(new double[] {counts ? loss.factor : 0}));
    for (int i = 0; i < tensors.size(); i++) {
      fed.put(inputs.get(i), tensors.get(i));
    }
  }

  private Tensor converted(Tensor target, ElementType real) {
    boolean floating = target.type().isFloatingPoint();
    if (loss.terms != null) {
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
    return "the loss of \"" + output + "\"";
  }
}
