package ai.rondo.internal.inspect;

import ai.rondo.NodeProfile;
import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.tensor.Value;
import ai.rondo.training.Gradients;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The gradients of all of a model's floating-point outputs, by all its floating-point inputs and
 * its weights.
 */
public final class FullGradient {
  /**
   * The work that taking them adds to the forward pass.
   *
   * @param backward the FLOPs that carry gradients back to the inputs and the embeddings
   * @param weights the further FLOPs for the gradients of the weights
   */
  public record Flops(long backward, long weights) {}

  private FullGradient() {}

  /** Returns the outputs that are floating-point tensors. */
  public static List<String> outputs(Model model) {
    return real(model.graph().outputs());
  }

  /** Returns the floating-point inputs that must be fed, and then the weights. */
  public static List<String> sources(Model model) {
    return Stream.concat(inputs(model).stream(), Gradients.weightsOf(model).stream()).toList();
  }

  /** Counts the work for these inputs, by running the passes once. */
  public static Flops flops(Model model, Map<String, Value> inputs) {
    Session session = Session.open(model);
    long forward = total(session, inputs);
    Map<String, Value> results = session.runValues(inputs, RunOptions.defaults());
    List<String> weights = Gradients.weightsOf(model);
    List<String> activations = new ArrayList<>(inputs(model));
    for (Node node : model.graph().nodes()) {
      if (node.operator().equals("Gather") && weights.contains(node.input(0))) {
        activations.add(node.output(0));
      }
    }
    long backward = activations.isEmpty() ? forward : total(model, activations, inputs, results);
    long all = weights.isEmpty() ? backward : total(model, sources(model), inputs, results);
    return new Flops(backward - forward, all - backward);
  }

  private static long total(
      Model model, List<String> by, Map<String, Value> inputs, Map<String, Value> results) {
    List<String> outputs = outputs(model);
    Model both = Gradients.of(model, outputs, by).model();
    Map<String, Value> fed = new HashMap<>(inputs);
    for (int i = 0; i < outputs.size(); i++) {
      // Any seed of the right shape will do, such as the output itself.
      fed.put(
          both.graph().inputs().get(model.graph().inputs().size() + i).name(),
          results.get(outputs.get(i)));
    }
    return total(Session.open(both), fed);
  }

  private static long total(Session session, Map<String, Value> inputs) {
    return session.profile(inputs, 1).stream().mapToLong(NodeProfile::flops).sum();
  }

  private static List<String> inputs(Model model) {
    return real(Inputs.required(model.graph()));
  }

  private static List<String> real(List<ValueInfo> values) {
    return values.stream()
        .filter(
            value ->
                value.type() instanceof ValueType.OfTensor tensor
                    && tensor.elementType().isFloatingPoint())
        .map(ValueInfo::name)
        .distinct()
        .toList();
  }
}
