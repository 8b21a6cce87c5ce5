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
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.ports.Port;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.schema.Domains;
import ai.rondo.internal.tensor.Shapes;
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
  /** The node that computes a value's elements, and whether they have been rearranged since. */
  private record Origin(@Nullable Node node, boolean moved) {
    static Origin of(Graph graph, String value) {
      Map<String, Node> producers = Graphs.producers(graph);
      boolean moved = false;
      Node node = producers.get(value);
      while (node != null && Description.of(node).rearranges()) {
        moved |= !node.operator().equals("Identity");
        node = producers.get(node.input(0));
      }
      return new Origin(node, moved);
    }
  }

  /** The model's value that the loss is taken of. */
  final String output;

  final Loss loss;

  /** The model's own lengths, if they mask this loss. */
  final @Nullable String lengths;

  /** The model's own lengths, if they should mask this loss but its axis of steps is unclear. */
  private final @Nullable String unplaced;

  /** The weights of a binary classifier's labels 0 and 1, if it has any. */
  private final double @Nullable [] labelWeights;

  /** The target, weights, lengths, label counts and scale, in the order of Objective's inputs. */
  private final List<String> inputs;

  /** Its outputs are {@link #totals}, and the gradient of the loss by its first input. */
  final Node objective;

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
    refuseSquashed(model.graph());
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
    boolean labelled =
        attributes.get("ignored") instanceof Attribute.Int ignored
            && ignored.value() >= 0
            && loss.is(Loss.CROSS_ENTROPY);
    unplaced = lengths == null && !labelled ? own : null;
    labelWeights = labelWeights(model);
    if (labelWeights != null) {
      attributes.remove("class_weights");
    }
    String totals = builder.freshName("loss");
    objective =
        Node.of(Domains.own("Objective"), operands, List.of(totals, builder.freshName("d_loss")))
            .withName(totals)
            .withAttributes(attributes);
    builder.add(objective);
  }

  /** A loss that takes logits would squash probabilities a second time, and learn little. */
  private void refuseSquashed(Graph graph) {
    Node node = Origin.of(graph, output).node();
    boolean binary = loss.is(Loss.BINARY_LOGITS);
    if (node != null
        && (binary || loss.is(Loss.CROSS_ENTROPY) || loss.is(Loss.CTC))
        && (node.operator().equals("Sigmoid") || (binary && node.operator().equals("Softmax")))) {
      throw new InvalidDataException(
          "%s takes logits, but gets the probabilities of a %s node; %s"
              .formatted(
                  place(),
                  node.operator(),
                  binary
                      ? "train with Loss.binaryCrossEntropy"
                      : "train on that node's input with TrainingOptions.withOutput(\""
                          + node.input(0)
                          + "\")"));
    }
  }

  /** Two class weights are those of the labels, unless the output has a score for each of two. */
  private double @Nullable [] labelWeights(Model model) {
    double[] given =
        loss.attributes.get("class_weights") instanceof Attribute.Constant weights
            ? weights.value().toDoubleArray()
            : new double[0];
    if (!loss.isBinary() || given.length == 0 || given.length > 2) {
      return null;
    }
    if (given.length == 1) {
      return new double[] {1, given[0]};
    }
    List<Size> shape = Axes.of(model, Environment.plain()).term(output).shape();
    boolean twoScores =
        loss.attributes.containsKey("class_axis")
            || (shape != null && shape.size() > 1 && shape.get(shape.size() - 1).is(2));
    return twoScores ? null : given;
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
    Map<String, Attribute> attributes = new TreeMap<>();
    Origin origin = Origin.of(graph, value);
    Node node = origin.node();
    if (node != null && node.operator().equals("Softmax")) {
      attributes.put("probabilities", Attribute.of(1));
    }
    // Before opset 13, these operators take all the axes from theirs on as one.
    if (node != null && node.operator().endsWith("Softmax") && !origin.moved() && opset >= 13) {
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
    if (unplaced != null && target.weights().isEmpty() && target.lengths().isEmpty()) {
      throw new InvalidDataException(
          "the lengths \"%s\" cannot mask %s, as its axis of steps is unclear; give a mask with Target.withWeights or, if padding only ends a row, name the axis with Loss.withTimeAxis. If no step is padding, or negative labels mark it, give TrainingOptions.withLengthsIgnored"
              .formatted(unplaced, place()));
    }
    List<Tensor> tensors =
        List.of(
            converted(target.values, real),
            labelWeights == null ? target.weights : byLabel(target, labelWeights),
            target.lengths,
            target.labelCounts,
            Tensor.of(new double[] {counts ? loss.factor : 0}));
    for (int i = 0; i < tensors.size(); i++) {
      fed.put(inputs.get(i), tensors.get(i));
    }
  }

  /** Returns a target's weights for each element, times the weight of its label. */
  private Tensor byLabel(Target target, double[] factors) {
    int[] shape = target.values.shape();
    int[] given = target.weights.shape();
    double[] labels = target.values.toDoubleArray();
    double[] weights = target.weights.toDoubleArray();
    for (int axis = 0; axis < given.length; axis++) {
      if (given[axis] != 1 && (axis >= shape.length || given[axis] != shape[axis])) {
        // The loss's node refuses these weights, and says what it expected.
        return target.weights;
      }
    }
    int[] strides = Shapes.strides(shape);
    double[] products = new double[labels.length];
    for (int i = 0; i < labels.length; i++) {
      int at = 0;
      for (int axis = 0; axis < Math.min(given.length, shape.length); axis++) {
        at = at * given[axis] + i / strides[axis] % given[axis];
      }
      // Padding may hold any label.
      double label = labels[i] >= 0 && labels[i] <= 1 ? labels[i] : 0;
      products[i] = weights[at] * ((1 - label) * factors[0] + label * factors[1]);
    }
    return Tensor.wrap(products, shape);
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
