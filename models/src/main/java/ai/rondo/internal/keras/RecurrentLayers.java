package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.network.Weight;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes SimpleRNN, GRU, LSTM and Bidirectional as ONNX's recurrent nodes. */
final class RecurrentLayers {
  /**
   * What one direction gives, with its steps in the order of the input's.
   *
   * @param steps [T,N,H], packed if there is a mask
   * @param last the final state, [N,H]
   */
  private record Results(Wire steps, Wire last) {}

  private final Network network;
  private final GraphBuilder builder;
  private final Variables weights;
  private final Signal input;
  private final Wire x;
  private final Wire lengths;

  RecurrentLayers(Network network, Variables weights, Signal sequence) {
    this.network = network;
    this.builder = network.graph();
    this.weights = weights;
    this.input = sequence.arranged(Signal.TIME_FIRST);
    StepMask mask = input.mask();
    this.x = mask == null ? input.wire() : mask.pack(input.wire(), input.width());
    this.lengths = mask == null ? builder.wire("") : mask.lengths();
  }

  Signal single(Config layer) {
    boolean sequences = layer.flag("return_sequences", false);
    boolean zeros = layer.flag("zero_output_for_mask", false);
    Direction direction = read(layer, layer.flag("go_backwards", false));
    Results results = run(layer.name(), List.of(direction)).get(0);
    int units = direction.kind().units();
    if (sequences) {
      // Keras leaves the results in the order in which it computed them, and the mask as it was.
      return input.with(flipIf(direction.backwards(), steps(results, direction, zeros)), units);
    }
    StepMask mask = input.mask();
    return Signal.vectors(
        zeros && mask != null
            ? mask.zeroWhereSkipped(results.last, direction.backwards() ? 0 : -1)
            : results.last,
        units);
  }

  Signal bidirectional(Config wrapper) {
    Config first = wrapper.inner("layer");
    Config second = wrapper.has("backward_layer") ? wrapper.inner("backward_layer") : first;
    boolean swapped = first.flag("go_backwards", false);
    boolean sequences = first.flag("return_sequences", false);
    if (second.flag("return_sequences", false) != sequences
        || (!second.equals(first) && second.flag("go_backwards", false) == swapped)) {
      throw wrapper.invalid("its two layers do not fit together");
    }
    if (second.flag("trainable", true) != first.flag("trainable", true)) {
      throw wrapper.unsupported("only one direction is trainable, which can reorder its weights");
    }
    // Bidirectional overrides its layers' zero_output_for_mask. Keras 2 outside TensorFlow has
    // neither that setting nor time_major, and repeats the previous output at a masked step.
    boolean zeros = network.isKeras3() || first.has("time_major");
    for (Config layer : List.of(first, second)) {
      layer.flag("zero_output_for_mask", false);
      if (layer.flag("time_major", false)) {
        throw layer.refusal("time_major");
      }
    }
    List<Direction> both = List.of(read(first, swapped), read(second, !swapped));
    network.finish(first);
    network.finish(second);

    boolean shareNode = !swapped && both.get(0).kind().equals(both.get(1).kind());
    List<Results> results = run(wrapper.name(), shareNode ? both : both.subList(0, 1));
    if (!shareNode) {
      results.addAll(run(wrapper.name() + ".backward", both.subList(1, 2)));
    }
    List<Signal> halves = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      int units = both.get(i).kind().units();
      halves.add(
          sequences
              ? input.with(flipIf(swapped, steps(results.get(i), both.get(i), zeros)), units)
              : Signal.vectors(results.get(i).last, units));
    }
    return merge(wrapper, halves.get(0), halves.get(1));
  }

  private Signal merge(Config wrapper, Signal a, Signal b) {
    String mode = wrapper.text("merge_mode", "");
    if (mode.equals("concat")) {
      Wire both = network.concat(a.axes().length() - 1, a.wire(), b.wire());
      return a.with(both, a.width() + b.width());
    }
    if (a.width() != b.width()) {
      throw wrapper.invalid("its directions differ in size, so only concat can merge them");
    }
    return a.with(
        switch (mode) {
          case "sum" -> a.wire().add(b.wire());
          case "mul" -> a.wire().mul(b.wire());
          case "ave" -> a.wire().add(b.wire()).mul(network.number(0.5f));
          default -> throw wrapper.refusal("merge_mode");
        });
  }

  private Direction read(Config layer, boolean backwards) {
    return Direction.read(layer, backwards, input.width(), weights, network.isKeras3());
  }

  /** Adds one node, for one direction or for a forward and a backward one of the same kind. */
  private List<Results> run(String name, List<Direction> directions) {
    Direction first = directions.get(0);
    int count = directions.size();
    int sums = first.w().rows();
    List<Weight> ws = directions.stream().map(Direction::w).toList();
    List<Weight> rs = directions.stream().map(Direction::r).toList();
    List<Weight> bs = directions.stream().flatMap(each -> each.b().stream()).toList();
    Wire w = builder.constant(name + ".W", Weight.join(ws, count, sums, input.width()));
    Wire r = builder.constant(name + ".R", Weight.join(rs, count, sums, first.kind().units()));
    Wire b =
        bs.isEmpty()
            ? builder.wire("")
            : builder.constant(name + ".B", Weight.join(bs, count, 2 * sums));
    Map<String, Attribute> attributes = first.kind().attributes(count);
    if (count == 2 || first.backwards()) {
      attributes.put("direction", Attribute.of(count == 2 ? "bidirectional" : "reverse"));
    }
    List<Wire> outputs =
        builder.add(
            Node.of(
                    first.kind().cell().name(),
                    List.of(x.name(), w.name(), r.name(), b.name(), lengths.name()),
                    List.of(builder.freshName(name + ".Y"), builder.freshName(name + ".Y_h")))
                .withName(name)
                .withAttributes(attributes));
    List<Results> results = new ArrayList<>();
    for (int d = 0; d < count; d++) {
      results.add(
          new Results(select(outputs.get(0), 1, d, count), select(outputs.get(1), 0, d, count)));
    }
    return results;
  }

  private Wire select(Wire value, int axis, int index, int count) {
    return count == 1
        ? value.squeeze(axis)
        : value.apply(
            "Gather", Map.of("axis", Attribute.of(axis)), network.scalar(index, ElementType.INT64));
  }

  private Wire steps(Results results, Direction direction, boolean zeros) {
    StepMask mask = input.mask();
    return mask == null
        ? results.steps
        : mask.unpack(results.steps, direction.kind().units(), direction.backwards(), !zeros);
  }

  private Wire flipIf(boolean flip, Wire sequence) {
    return flip
        ? sequence.apply(
            "Slice",
            builder.ints(-1),
            builder.ints(Long.MIN_VALUE),
            builder.ints(0),
            builder.ints(-1))
        : sequence;
  }
}
