package ai.rondo.training;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.schema.Domains;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Reads {@link Answers} from an output as a loss does. So that the two never disagree on what
 * counts, the weights come from the loss's own operator. Given an output of ones, the gradient of
 * the absolute error from zeros is each term's weight. That of cross-entropy is minus the weight at
 * the label's score, and 0 at the others.
 */
final class AnswerReader {
  private static final String ONES = "ones";

  private final LossHead head;
  private final boolean labels;
  private final Node probe;
  private final Session session;

  AnswerReader(LossHead head, SessionOptions options) {
    this.head = head;
    labels = head.loss.is(Loss.CROSS_ENTROPY);
    Map<String, Attribute> attributes = new TreeMap<>(head.objective.attributes());
    attributes.keySet().removeAll(List.of("class_weights", "mean"));
    attributes.put("kind", Attribute.of(labels ? Loss.CROSS_ENTROPY : "absolute"));
    attributes.put("probabilities", Attribute.of(1));
    List<String> inputs =
        List.of(ONES, "target", "weights", "lengths", "counts", "scale", "own lengths")
            .subList(0, head.objective.inputs().size());
    probe = head.objective.withInputs(inputs).withAttributes(attributes);
    Graph graph =
        new Graph(
            "weights",
            Graphs.undeclared(inputs),
            Graphs.undeclared(List.of(probe.output(1))),
            Map.of(),
            List.of(probe),
            Extras.none());
    session = Session.open(Model.of(graph, Schemas.MIN_OPSET).withOpset(Domains.RONDO, 1), options);
  }

  /** Reads a batch's answers from the values of the loss's output and of the model's lengths. */
  Answers read(Map<String, Tensor> values, Target target) {
    Tensor output = Objects.requireNonNull(values.get(head.output));
    double[] scores = output.toDoubleArray();
    double[] weights = gradient(output, values, target);
    double[] wanted = target.values.toDoubleArray();
    int classes = 0;
    double[] found = scores;
    if (labels) {
      int[] shape = output.shape();
      int axis = Math.floorMod(Nodes.integer(probe, "class_axis", -1), shape.length);
      int stride = Shapes.strides(shape)[axis];
      double[] byScore = weights;
      classes = shape[axis];
      found = new double[wanted.length];
      weights = new double[wanted.length];
      for (int i = 0; i < wanted.length; i++) {
        int first = i / stride * stride * classes + i % stride;
        int best = 0;
        for (int c = 0; c < classes; c++) {
          best = scores[first + c * stride] > scores[first + best * stride] ? c : best;
          weights[i] -= byScore[first + c * stride];
        }
        found[i] = best;
      }
    } else if (head.loss.isBinary()) {
      double threshold = head.loss.is(Loss.BINARY) ? 0.5 : 0;
      classes = 2;
      found = Arrays.stream(scores).map(score -> score > threshold ? 1 : 0).toArray();
      wanted = Arrays.stream(wanted).map(label -> label > 0.5 ? 1 : 0).toArray();
    }
    int[] shape = target.values.shape();
    return new Answers(
        classes,
        Tensor.wrap(found, shape),
        Tensor.wrap(wanted, shape),
        Tensor.wrap(weights, shape));
  }

  private double[] gradient(Tensor output, Map<String, Tensor> values, Target target) {
    double[] ones = new double[output.size()];
    Arrays.fill(ones, 1);
    Map<String, Tensor> fed = new HashMap<>();
    fed.put(ONES, Tensor.wrap(ones, output.shape()));
    fed.put(
        "target",
        labels
            ? target.values.cast(ElementType.INT64)
            : Tensor.zeros(ElementType.DOUBLE, target.values.shape()));
    fed.put("weights", target.weights);
    fed.put("lengths", target.lengths);
    fed.put("counts", target.labelCounts);
    fed.put("scale", Tensor.of(new double[] {1}));
    if (head.lengths != null) {
      fed.put("own lengths", values.get(head.lengths));
    }
    try {
      return session.run(fed).values().iterator().next().toDoubleArray();
    } catch (InvalidDataException e) {
      head.rethrowIfOwn(e);
      throw e;
    }
  }
}
