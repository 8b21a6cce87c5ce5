package ai.rondo.internal.stream;

import ai.rondo.Limits;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.compile.Normalizer;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Turns the states of a model's forward recurrent nodes into inputs and outputs, so that a sequence
 * can be fed in chunks.
 *
 * <p>The K-th such node gets the input {@code state_h_K} and the output {@code state_h_K_out}, and
 * likewise {@code state_c_K}, each [1,batch,H] or, for {@code layout=1}, [batch,1,H]. They follow
 * the model's own inputs and outputs. A stream starts from zeros. Where the node has an initial
 * state of its own, an empty state, one of batch 0, selects that instead.
 */
public final class StateExposer {
  /** The opset that brought Where, which keeps the state of a row that has no steps in a chunk. */
  private static final int WHERE_OPSET = 9;

  /**
   * A rewritten model.
   *
   * @param model the model
   * @param outputToInput the state pairs, in the order of the nodes
   * @param states where each state comes from
   */
  public record Exposed(Model model, Map<String, String> outputToInput, List<HiddenState> states) {
    /** Returns, by input name, the states of batch 0 that start a self-starting model. */
    public Map<String, Tensor> emptyStates() {
      Map<String, Tensor> empty = new LinkedHashMap<>();
      Set<String> inputs = Set.copyOf(outputToInput.values());
      for (ValueInfo input : model.graph().inputs()) {
        if (inputs.contains(input.name())) {
          empty.put(
              input.name(),
              ZeroStates.zeros(input, Map.of(), 0, Limits.defaults(), /* bytesLeft= */ 0));
        }
      }
      return empty;
    }
  }

  private final Origins origins;
  private final GraphBuilder builder;

  private final boolean selfStarting;
  private final Map<String, String> outputToInput = new LinkedHashMap<>();
  private final List<HiddenState> hidden = new ArrayList<>();

  private StateExposer(Model model, Origins origins, boolean selfStarting) {
    this.origins = origins;
    this.selfStarting = selfStarting;
    builder = Names.builderBeside(model);
  }

  /**
   * Returns the model, normalized, with its states exposed.
   *
   * @throws UnsupportedModelException naming the node, if the model cannot be streamed
   */
  public static Model expose(Model model) {
    return rewrite(Normalizer.normalize(model), false).model();
  }

  /**
   * Rewrites a normalized model. If it is to be self-starting, an empty state starts every node, so
   * that the batch size need not be known, and a chunk of no steps leaves the states as they are.
   */
  public static Exposed rewrite(Model model, boolean selfStarting) {
    Graph graph = model.graph();
    Origins origins = new Origins(graph);
    List<RecurrentNode> carried = StreamCheck.nodesToCarry(model, origins);
    StateExposer exposer = new StateExposer(model, origins, selfStarting);
    int next = 0;
    for (Node node : graph.nodes()) {

      if (next < carried.size() && carried.get(next).node().equals(node)) {
        exposer.carry(carried.get(next), next);
        next++;
      } else {
        exposer.builder.add(node);
      }
    }
    Graph exposed = Graphs.joined(graph.withNodes(List.of()), exposer.builder.build());
    return new Exposed(
        model.withOpset("", exposer.builder.opset()).withGraph(Graphs.prune(exposed)),
        exposer.outputToInput,
        exposer.hidden);
  }

  private void carry(RecurrentNode recurrent, int index) {
    Node node = recurrent.node();
    int count = recurrent.states().size();
    List<String> inputs = padded(node.inputs(), recurrent.initialInput(count));
    List<String> outputs = padded(node.outputs(), 1 + count);
    List<ValueInfo> states = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      ValueInfo state =
          declare(recurrent, builder.freshName("state_" + recurrent.states().get(i) + "_" + index));
      states.add(state);
      hidden.add(new HiddenState(node, 1 + i, state.name()));
      inputs.set(recurrent.initialInput(i), initial(recurrent, i, builder.input(state)).name());
      outputs.set(1 + i, builder.freshName(state.name() + "_last"));
    }
    // A model-local function that stood for the node no longer fits its inputs and outputs.
    builder.add(
        new Node(
            node.name(),
            node.domain(),
            node.opType(),
            "",
            inputs,
            outputs,
            node.attributes(),
            node.extras()));
    for (int i = 0; i < count; i++) {
      Wire last =
          keptIfIdle(
              recurrent,
              builder.wire(outputs.get(1 + i)),
              builder.wire(inputs.get(recurrent.initialInput(i))));
      if (!node.output(1 + i).isEmpty()) {
        builder.add(Node.of("Identity", List.of(last.name()), List.of(node.output(1 + i))));
      }
      String output = builder.freshName(states.get(i).name() + "_out");
      builder.output(last, ValueInfo.of(output, states.get(i).type()));
      outputToInput.put(output, states.get(i).name());
    }
  }

  private ValueInfo declare(RecurrentNode recurrent, String name) {
    List<Dimension> shape =
        new ArrayList<>(List.of(Dimension.of(1), Dimension.of(recurrent.hiddenSize(origins))));
    shape.add(1 - recurrent.timeAxis(), Dimension.of("state_batch"));
    return ValueInfo.of(name, new ValueType.OfTensor(recurrent.type(origins), shape));
  }

  private Wire initial(RecurrentNode recurrent, int state, Wire carried) {
    String own = recurrent.node().input(recurrent.initialInput(state));
    if (!selfStarting && origins.isZero(own)) {
      return carried;
    }
    return ifNotEmpty(carried, carried, own.isEmpty() ? zeros(recurrent) : builder.wire(own));
  }

  private Wire zeros(RecurrentNode recurrent) {
    int batchAxis = 1 - recurrent.timeAxis();
    List<Wire> sizes =
        new ArrayList<>(List.of(builder.ints(1), builder.ints(recurrent.hiddenSize(origins))));
    sizes.add(
        batchAxis,
        builder
            .wire(recurrent.node().input(0))
            .apply("Shape")
            .apply("Gather", builder.ints(batchAxis)));
    Wire shape = builder.op("Concat", Map.of("axis", Attribute.of(0)), 1, sizes).get(0);
    return builder
        .constant("zero", Tensor.zeros(recurrent.type(origins), 1, 1, 1))
        .apply("Tile", shape);
  }

  /** A node zeroes the final state of a row without steps, where a stream must keep it. */
  private Wire keptIfIdle(RecurrentNode recurrent, Wire last, Wire initial) {
    if (recurrent.lengths().isEmpty()) {
      return selfStarting
          ? ifNotEmpty(builder.wire(recurrent.node().input(0)), last, initial)
          : last;
    }
    if (builder.opset() < WHERE_OPSET) {
      throw StreamCheck.refusal(
          recurrent.node(), "with sequence_lens, that needs opset " + WHERE_OPSET + " or later");
    }
    Wire active = isPositive(builder.wire(recurrent.lengths()));
    return (recurrent.timeAxis() == 0 ? active.reshape(1, -1, 1) : active.reshape(-1, 1, 1))
        .apply("Where", last, initial);
  }

  /** The condition depends on a shape alone, so a session settles it once and not on every step. */
  private Wire ifNotEmpty(Wire tested, Wire then, Wire otherwise) {
    return isPositive(tested.apply("Size"))
        .apply("If", Map.of("then_branch", branch(then), "else_branch", branch(otherwise)));
  }

  private Attribute branch(Wire value) {
    GraphBuilder branch = builder.subgraph("choice");
    Wire result = branch.op("Identity", value);
    branch.output(result, ValueInfo.undeclared(result.name()));
    return Attribute.of(branch.build());
  }

  private static Wire isPositive(Wire count) {
    return count.apply("Cast", Map.of("to", Attribute.of(ElementType.BOOL.onnxCode())));
  }

  private static List<String> padded(List<String> names, int size) {
    List<String> padded = new ArrayList<>(names);
    padded.addAll(Collections.nCopies(Math.max(size - names.size(), 0), ""));
    return padded;
  }
}
