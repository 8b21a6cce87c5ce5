package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Unfit.known;
import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Node;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.cells.Gate.Weights;
import ai.rondo.internal.graph.Nodes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One step of a standard cell, found from the hidden state that it gives. Which of the gates'
 * operands is the state before is left to the caller.
 *
 * @param gates in ONNX's order. A GRU has a fourth: the share of its candidate that is reset.
 * @param output the hidden state after the step
 * @param memory an LSTM's cell state after the step
 * @param kept what the step keeps a share of: a GRU's hidden state, or an LSTM's cell state
 * @param sum what goes into the last activation of a gate, which nothing but the step should need
 */
record CellStep(
    Kind kind,
    List<Gate> gates,
    Part output,
    @Nullable Part memory,
    @Nullable Part kept,
    Part sum) {

  /** The node that a cell equals, but for its weights. */
  record Kind(String operator, List<Activation> activations, boolean linearBeforeReset) {}

  /** An activation, with the parameters that it has. */
  record Activation(String name, List<Float> parameters) {
    static Activation of(Part applied) {
      Node node = applied.value().node();
      List<Float> parameters =
          switch (node.opType()) {
            case "HardSigmoid" ->
                List.of(Nodes.real(node, "alpha", 0.2f), Nodes.real(node, "beta", 0.5f));
            case "LeakyRelu" -> List.of(Nodes.real(node, "alpha", 0.01f));
            case "Elu" -> List.of(Nodes.real(node, "alpha", 1));
            default -> List.of();
          };
      return new Activation(node.opType(), parameters);
    }
  }

  /** Returns the step that gives a source, or null if no standard cell does. */
  static @Nullable CellStep giving(Part output, Algebra algebra) {
    return Unfit.attempt(
        () -> {
          require(output.isValue());
          return new Reader(algebra, output).read();
        });
  }

  /** Holds a polynomial against the equations of each cell. */
  private record Reader(Algebra algebra, Part output) {
    CellStep read() {
      if (algebra.isActivation(output)) {
        Kind kind = new Kind("RNN", List.of(Activation.of(output)), false);
        return new CellStep(kind, List.of(gate(output)), output, null, null, sum(output));
      }
      Polynomial h = algebra.expand(output);
      List<Part> parts = h.parts();
      require(parts.size() == 2 || parts.size() == 3);
      return first(
          parts,
          gate ->
              parts.size() == 2
                  ? lstm(h, gate)
                  : first(parts, candidate -> gru(h, gate, candidate)));
    }

    /** Reads h = o·tanh(c), where c = f·c′ + i·g. */
    private CellStep lstm(Polynomial h, Part o) {
      Part squashed = h.over(o).sole();
      require(h.without(o).terms().isEmpty());
      Part memory = algebra.argument(squashed);
      require(memory.isValue());
      Polynomial c = algebra.expand(memory);
      require(c.parts().size() == 4);
      return first(
          c.parts(),
          f ->
              first(
                  c.without(f).parts(),
                  i -> {
                    Part g = c.over(i).sole();
                    require(c.without(f).without(i).terms().isEmpty());
                    List<Gate> gates = List.of(gate(i), gate(o), gate(f), gate(g));
                    List<Activation> activations =
                        List.of(shared(i, o, f), Activation.of(g), Activation.of(squashed));
                    Kind kind = new Kind("LSTM", activations, false);
                    return new CellStep(kind, gates, output, memory, c.over(f).sole(), sum(f));
                  }));
    }

    /** Reads h = n + z·(h′ − n), or h = h′ + z·(n − h′), in which 1 − σ(a) is σ(−a). */
    private CellStep gru(Polynomial h, Part z, Part n) {
      Part base = h.without(z).sole();
      Part other = h.over(z).plus(Polynomial.of(base)).sole();
      require(!base.equals(other) && (n.equals(base) || n.equals(other)));
      Part kept = n.equals(base) ? other : base;
      Polynomial update = algebra.expand(sum(z));
      if (!n.equals(base)) {
        require(Activation.of(z).name().equals("Sigmoid"));
        update = update.times(-1);
      }

      Polynomial candidate = algebra.expand(sum(n));
      Part reset = candidate.parts().stream().filter(algebra::isActivation).findAny().orElse(null);
      boolean linearBeforeReset = reset != null;
      Gate direct = gate(reset == null ? candidate : candidate.without(reset));
      Gate recurrent = gate(reset == null ? Polynomial.of(0) : candidate.over(reset));
      if (reset == null) {
        Part masked = first(direct.products().keySet(), operand -> masks(operand, kept));
        reset = algebra.expand(masked).over(kept).sole();
        recurrent.products().put(kept, known(direct.products().remove(masked)));
      }
      List<Gate> gates = List.of(gate(update), gate(reset), direct, recurrent);
      Kind kind = new Kind("GRU", List.of(shared(z, reset), Activation.of(n)), linearBeforeReset);
      return new CellStep(kind, gates, output, null, kept, sum(n));
    }

    /** Returns an operand, after checking that it is a multiple of the state. */
    private Part masks(Part operand, Part state) {
      Polynomial product = algebra.expand(operand);
      require(product.parts().size() == 2 && product.without(state).terms().isEmpty());
      return operand;
    }

    /** ONNX gives all the gates of a cell one activation. */
    private static Activation shared(Part... gates) {
      require(Stream.of(gates).map(Activation::of).distinct().count() == 1);
      return Activation.of(gates[0]);
    }

    private Part sum(Part activation) {
      return algebra.argument(activation);
    }

    private Gate gate(Part activation) {
      return gate(algebra.expand(sum(activation)));
    }

    private Gate gate(Polynomial sum) {
      return Gate.of(sum, output.width(), algebra.scope);
    }

    /** Returns the first reading that fits. */
    private static <T> T first(Collection<Part> choices, Function<Part, T> reading) {
      for (Part choice : choices) {
        T result = Unfit.attempt(() -> reading.apply(choice));
        if (result != null) {
          return result;
        }
      }
      throw new Unfit();
    }
  }

  /** Returns what the first gate multiplies by weights: the step's inputs and its state. */
  List<Part> operands() {
    return List.copyOf(gates.get(0).products().keySet());
  }

  /** Returns the operands other than the state. */
  List<Part> inputs(@Nullable Part state) {
    return operands().stream().filter(operand -> !operand.equals(state)).toList();
  }

  /**
   * Returns the layer that this is a step of, with as many weights of the state as it shows.
   *
   * @param state the hidden state before the step, or null if its products have been folded away
   */
  Layer layer(@Nullable Part state) {
    boolean gru = kind.operator().equals("GRU");
    List<Part> inputs = inputs(state);
    require(!inputs.isEmpty() && (!gru || state == null || state.equals(kept)));
    require(state == null || state.width() == output.width());
    for (Part input : inputs) {
      Size rows = input.rows();
      require(rows.equals(output.rows()) || !(rows.isConstant() || output.rows().isConstant()));
    }

    List<List<Weights>> onInputs = new ArrayList<>();
    Map<Integer, Weights> onState = new TreeMap<>();
    for (int i = 0; i < gates.size(); i++) {
      Map<Part, Weights> left = new HashMap<>(gates.get(i).products());
      if (!(gru && i == 3)) {
        onInputs.add(inputs.stream().map(input -> known(left.remove(input))).toList());
      }
      if (left.containsKey(state) && !(gru && i == 2)) {
        onState.put(i, left.remove(state));
      }
      require(left.isEmpty());
    }
    return new Layer(
        kind,
        output.width(),
        inputs.stream().map(Part::width).toList(),
        onInputs,
        onState,
        gates.stream().map(Gate::bias).toList());
  }
}
