package ai.rondo.internal.keras;

import ai.rondo.graph.Wire;
import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.keras.saved.Json;
import ai.rondo.internal.keras.saved.Layer;
import ai.rondo.internal.keras.saved.Saver;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The recurrent layers and Bidirectional: their directions, first states, masks and outputs. */
final class RecurrentLayers {
  private final Call call;
  private final Network network;
  private final Signal input;
  private final @Nullable StepMask mask;

  /** The first states that no cell has taken yet. */
  private final Deque<Signal> initial = new ArrayDeque<>();

  private final boolean hasInitial;

  private RecurrentLayers(Call call, CellStack stack) {
    this.call = call;
    this.network = call.network;
    // Keras 2 appends the first states to the input.
    List<Signal> tensors = call.tensors();
    List<Signal> named = call.argument("1", "initial_state").given();
    initial.addAll(tensors.size() > 1 ? tensors.subList(1, tensors.size()) : named);
    hasInitial = !initial.isEmpty();
    if (!hasInitial && !Json.isOff(call.argument("1", "initial_state").json())) {
      throw call.settings.unsupported("its initial_state is a constant");
    }
    // Keras 3 passes a layer its input's mask only if that input is its only tensor.
    Signal kept = hasInitial && call.saver().isKeras3() ? call.argument("mask").at(0) : call.mask();
    if (kept == null && call.mask() != null) {
      network.note(call.layer + " has an initial state, so it ignores the mask, as in Keras 3");
    }
    if (stack.isConvolutional()) {
      if (kept != null) {
        throw call.settings.unsupported("its input is masked");
      }
      input = tensors.get(0);
      mask = null;
    } else {
      Signal x = call.floats(tensors.get(0), 3).leading(1);
      mask = kept == null ? null : new StepMask(network, call.fitted(kept, x, 2).leading(1).wire());
      input = mask == null ? x : x.with(mask.pack(x.wire(), call.size(x, 2)));
    }
  }

  static List<Signal> single(Call call) {
    Config settings = call.settings;
    CellStack stack = CellStack.of(call.layer, settings.flag("go_backwards", false));
    RecurrentLayers layers = new RecurrentLayers(call, stack);
    List<Pass> passes = layers.run(stack);
    boolean zeros = settings.flag("zero_output_for_mask", false);
    // Keras leaves the steps in the order in which it computed them, and the mask as it was.
    Signal y = layers.output(stack, passes, zeros, stack.backwards());
    return layers.finish(stack, List.of(y), passes);
  }

  static List<Signal> bidirectional(Call call) {
    Config wrapper = call.settings;
    Layer one = call.layer.parts().get(0);
    Layer other = call.layer.parts().get(1);
    boolean swapped = one.settings().flag("go_backwards", false);
    boolean fits =
        Stream.of("return_sequences", "return_state")
            .allMatch(key -> one.settings().flag(key, false) == other.settings().flag(key, false));
    if (!fits
        || (other.settings().flag("go_backwards", false) == swapped
            && wrapper.has("backward_layer"))) {
      throw wrapper.invalid("its two layers do not fit together");
    }
    CellStack forward = CellStack.of(one, swapped);
    CellStack backward = CellStack.of(other, !swapped);
    if (forward.isConvolutional() != backward.isConvolutional()) {
      throw wrapper.invalid("its two layers do not fit together");
    }
    RecurrentLayers layers = new RecurrentLayers(call, forward);
    List<Pass> passes = layers.runBoth(forward, backward);

    // Bidirectional overrides its layers' zero_output_for_mask.
    boolean zeros =
        forward.knowsZeroOutput(call.saver()) && one.settings().flag("return_sequences", false);
    int split = forward.cells().size();
    List<Signal> halves =
        List.of(
            layers.output(forward, passes.subList(0, split), zeros, swapped),
            layers.output(backward, passes.subList(split, passes.size()), zeros, swapped));
    List<Signal> outputs = layers.finish(forward, merged(call, halves), passes);
    for (Layer direction : call.layer.parts()) {
      direction.settings().get("zero_output_for_mask");
      call.network.finish(direction.settings());
    }
    return outputs;
  }

  private static List<Signal> merged(Call call, List<Signal> halves) {
    Signal a = halves.get(0);
    Signal b = halves.get(1);
    return switch (call.settings.text("merge_mode", "none")) {
      case "none" -> halves;
      case "concat" -> List.of(Merges.join(call, a.last(), halves));
      case "sum" -> List.of(Merges.binary(call, "Add", a, b));
      case "mul" -> List.of(Merges.binary(call, "Mul", a, b));
      case "ave" -> {
        Signal sum = Merges.binary(call, "Add", a, b);
        yield List.of(sum.with(sum.wire().mul(call.network.number(0.5))));
      }
      default -> throw call.settings.refusal("merge_mode");
    };
  }

  /** Runs both directions, in one node if they have one cell of the same kind. */
  private List<Pass> runBoth(CellStack forward, CellStack backward) {
    if (!forward.isConvolutional()
        && !forward.backwards()
        && forward.cells().size() + backward.cells().size() == 2) {
      List<DenseCell> cells =
          Stream.of(forward, backward)
              .map(stack -> DenseCell.read(call, stack.cells().get(0), call.size(input, 2)))
              .toList();
      if (cells.get(0).kind().equals(cells.get(1).kind())) {
        return RecurrentNode.run(
            network, call.layer, cells, false, input, mask, firstStates(cells));
      }
    }
    return Stream.concat(run(forward).stream(), run(backward).stream()).toList();
  }

  /** Runs each cell over the whole sequence, before the next. */
  private List<Pass> run(CellStack stack) {
    if (stack.isConvolutional()) {
      ConvLstm cell = new ConvLstm(call, stack.layer(), input);
      return List.of(cell.run(firstStates(2, cell.stateShape()), stack.backwards()));
    }
    List<Pass> passes = new ArrayList<>();
    Signal x = input;
    for (Layer layer : stack.cells()) {
      List<DenseCell> cell = List.of(DenseCell.read(call, layer, call.size(x, 2)));
      passes.addAll(
          RecurrentNode.run(network, layer, cell, stack.backwards(), x, mask, firstStates(cell)));
      x = passes.get(passes.size() - 1).steps();
    }
    return passes;
  }

  private List<Signal> firstStates(List<DenseCell> cells) {
    DenseCell.Kind kind = cells.get(0).kind();
    return firstStates(
        cells.size() * kind.cell().states().size(), List.of(Dim.BATCH, Dim.of(kind.units())));
  }

  /** Takes the next of the first states, or none if the layer starts from zeros. */
  private List<Signal> firstStates(int count, List<Dim> shape) {
    List<Signal> states = new ArrayList<>();
    while (hasInitial && states.size() < count) {
      if (initial.isEmpty()) {
        throw call.settings.invalid("it is given too few initial states");
      }
      Signal state = call.floats(initial.remove(), shape.size()).plain();
      for (int axis = 1; axis < shape.size(); axis++) {
        network.lengths().same(call.settings, state.dim(axis), shape.get(axis));
      }
      states.add(state);
    }
    return states;
  }

  /**
   * Returns the output of one direction: all its steps, or the last.
   *
   * @param zeros whether a masked step gives zeros, and not the output before it
   * @param flipped whether the steps are to be in reverse order
   */
  private Signal output(CellStack stack, List<Pass> passes, boolean zeros, boolean flipped) {
    record(stack);
    Pass top = passes.get(passes.size() - 1);
    Signal y;
    if (!stack.settings().flag("return_sequences", false)) {
      y = top.states().get(0);
      if (mask != null && zeros) {
        return y.with(mask.zeroWhereSkipped(y.wire(), stack.backwards() ? 0 : -1));
      }
      return y.with(
          mask != null && hasInitial ? mask.unlessEmpty(y.wire(), start(stack, top)) : y.wire());
    }
    y = top.steps();
    if (mask != null) {
      if (zeros && stack.backwards() && stack.settings().flag("unroll", false)) {
        throw stack
            .settings()
            .unsupported(
                "with a mask and unroll=True, TensorFlow and PyTorch put the zeros of a backward"
                    + " layer at other steps than JAX does. Set unroll=False, and check the model's"
                    + " results");
      }
      Wire steps = mask.unpack(y.wire(), call.size(y, 2), stack.backwards(), !zeros);
      y =
          y.with(
              hasInitial
                  ? mask.unlessBeforeFirst(steps, start(stack, top), stack.backwards())
                  : steps);
    }
    return y.with(
        flipped ? ShapeLayers.slice(call, y, 1, -1, Long.MIN_VALUE, -1).wire() : y.wire());
  }

  /**
   * Returns what a row gives before its first real step: zeros, but its first state in the loop
   * that Keras had on TensorFlow up to 2.2.
   */
  private Wire start(CellStack stack, Pass pass) {
    Saver saver = call.saver();
    if (stack.knowsZeroOutput(saver)
        || saver.isAtLeast(2, 3)
        || saver.isTheano()
        || stack.settings().flag("unroll", false)) {
      return network.number(0);
    }
    if (stack.cells().size() > 1) {
      throw stack.settings().unsupported("it has a mask, several cells and an initial state");
    }
    return pass.initial().get(0).wire();
  }

  /** Tells the network whether a direction keeps its state from one call to the next. */
  private void record(CellStack stack) {
    if (!stack.settings().flag("stateful", false)) {
      network.statefulness().restarts(stack.settings());
    } else if (hasInitial) {
      throw stack.settings().unsupported("it is stateful, and is also given an initial state");
    } else if (!input.dim(1).isOpen()) {
      throw stack
          .settings()
          .unsupported(
              "it is stateful, but its steps are not those of an input, so no stream can carry its"
                  + " state");
    } else {
      network.statefulness().carries(stack.settings());
      network.note(
          "the model is stateful: a stream carries its state from call to call, and each run starts"
              + " from zeros");
    }
  }

  /** Hands on the mask with sequences, and appends the final states if the layer returns them. */
  private List<Signal> finish(CellStack stack, List<Signal> outputs, List<Pass> passes) {
    if (!initial.isEmpty()) {
      throw call.settings.invalid("it is given too many initial states");
    }
    call.layer
        .all()
        .filter(part -> part.type().matches(".*Cells?"))
        .forEach(part -> network.finish(part.settings()));
    List<Signal> all = new ArrayList<>(outputs);
    if (stack.settings().flag("return_sequences", false)) {
      all.forEach(sequence -> sequence.masked(call.handedOnMask()));
    }
    if (stack.settings().flag("return_state", false)) {
      passes.forEach(pass -> all.addAll(pass.states()));
    }
    return all;
  }
}
