package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Unfit.known;
import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.cells.CellStep.Activation;
import ai.rondo.internal.cells.CellStep.Kind;
import ai.rondo.internal.cells.Gate.Bias;
import ai.rondo.internal.cells.Gate.Weights;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A standard cell with its weights. The node that it writes computes W, R and B from the file's own
 * weights, so a session folds them, and a trainer's gradients flow back to the weights as stored.
 *
 * @param widths the columns of each input
 * @param onInputs by gate, the weights of each input
 * @param onState by gate, the weights of the hidden state
 */
record Layer(
    Kind kind,
    int size,
    List<Integer> widths,
    List<List<Weights>> onInputs,
    Map<Integer, Weights> onState,
    List<Bias> biases) {

  /** Returns the layer, after checking that each gate has weights for the state. */
  Layer complete() {
    require(onState.size() == onInputs.size());
    return this;
  }

  /** Returns the values that the weights and biases are taken from. */
  Stream<Term> sources() {
    return Stream.concat(
        Stream.concat(onInputs.stream().flatMap(List::stream), onState.values().stream())
            .map(weights -> weights.block().matrix()),
        biases.stream().flatMap(bias -> bias.computed().keySet().stream()).map(Part::value));
  }

  /**
   * Writes the node, and returns the hidden state of each step as [steps,rows,size], followed by
   * the final states as [1,rows,size].
   *
   * @param inputs each as [steps,rows,width]
   * @param initial the first states, with null for zeros
   * @param last any step of the cell
   */
  List<Wire> write(
      Draft out,
      Scope scope,
      List<Wire> inputs,
      List<@Nullable Part> initial,
      boolean reversed,
      CellStep last) {
    ElementType type = known(scope.type(last.output().value()));
    // Narrower floats are rounded after each node, which one node would not do.
    require(type == ElementType.FLOAT || type == ElementType.DOUBLE);
    GraphBuilder graph = out.graph();
    Wire x = out.concat(2, inputs);
    List<Wire> w = new ArrayList<>();
    for (int width : widths) {
      List<Weights> gates = onInputs.stream().map(gate -> gate.get(w.size())).toList();
      w.add(Weights.write(out, gates, size, width, type));
    }
    Wire r = Weights.write(out, List.copyOf(onState.values()), size, size, type);

    List<Wire> operands = new ArrayList<>();
    Collections.addAll(
        operands,
        x,
        out.concat(1, w).unsqueeze(0),
        r.unsqueeze(0),
        bias(out, type),
        graph.wire(""));
    for (Part state : initial) {
      if (state == null || scope.isZero(state.value())) {
        operands.add(graph.wire(""));
      } else if (state.rows().is(1) && !last.output().rows().is(1)) {
        Wire shape = out.concat(0, graph.ints(1), out.dimension(x, 1), graph.ints(size));
        operands.add(out.expand(state.write(out), shape));
      } else {
        operands.add(state.write(out).unsqueeze(0));
      }
    }

    List<String> inputNames = new ArrayList<>(operands.stream().map(Wire::name).toList());
    while (inputNames.get(inputNames.size() - 1).isEmpty()) {
      inputNames.remove(inputNames.size() - 1);
    }
    List<String> outputs =
        Stream.generate(() -> graph.freshName(kind.operator())).limit(1L + initial.size()).toList();
    List<Wire> results =
        new ArrayList<>(
            graph.add(
                Node.of(kind.operator(), inputNames, outputs)
                    .withName(RaisedNodes.NAME + last.output().value().name())
                    .withAttributes(attributes(reversed))));
    results.set(0, results.get(0).squeeze(1));
    return results;
  }

  /** All of a gate's bias goes with its inputs, but for what a GRU's reset gate multiplies. */
  private Wire bias(Draft out, ElementType type) {
    List<Wire> rows = new ArrayList<>(biases.stream().map(bias -> bias.write(out, type)).toList());
    int zeros = (2 * onState.size() - rows.size()) * size;
    rows.add(onState.size(), out.graph().constant("bias", Tensor.zeros(type, 1, zeros)));
    return out.concat(1, rows);
  }

  private Map<String, Attribute> attributes(boolean reversed) {
    Map<String, Attribute> attributes = new TreeMap<>();
    attributes.put("hidden_size", Attribute.of(size));
    if (reversed) {
      attributes.put("direction", Attribute.of("reverse"));
    }
    if (kind.linearBeforeReset()) {
      attributes.put("linear_before_reset", Attribute.of(1));
    }
    List<String> names = kind.activations().stream().map(Activation::name).toList();
    if (!String.join(" ", names).matches("Tanh|Sigmoid Tanh|Sigmoid Tanh Tanh")) {
      attributes.put("activations", new Attribute.Texts(names));
    }
    for (int i = 0; i < 2; i++) {
      int position = i;
      List<Float> values =
          kind.activations().stream()
              .flatMap(activation -> activation.parameters().stream().skip(position).limit(1))
              .toList();
      if (!values.isEmpty()) {
        attributes.put(
            i == 0 ? "activation_alpha" : "activation_beta", new Attribute.Reals(values));
      }
    }
    return attributes;
  }
}
