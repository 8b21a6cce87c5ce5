package ai.rondo.streams;

import static ai.rondo.tensor.ElementType.BOOL;
import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The ways in which exporters write a recurrence over [T,N,4] without a recurrent node. */
enum Spelling {
  UNROLLED,
  SCAN,
  /** A Loop with a stacked output. */
  LOOP,
  /** A Loop that appends to a list, as TorchScript writes it. */
  LIST,
  /** A Loop that assigns to {@code y[t]}. */
  ASSIGNED,
  /** A Loop that joins each step to a tensor. */
  JOINED,
  /** A Loop with an index and a condition of its own, as tf2onnx writes it. */
  WHILE;

  static final List<Spelling> LOOPS = List.of(SCAN, LOOP, LIST, ASSIGNED, JOINED, WHILE);

  /** The length of an unrolled sequence. */
  static final int STEPS = 5;

  /** One step of a recurrence. */
  interface Cell {
    /** Returns the next states, followed by the step's output, which is shaped like {@code x}. */
    List<Wire> step(Emitter out, Wire x, List<Wire> states);
  }

  /** Returns the final states, followed by the outputs in the order of the steps of {@code x}. */
  List<Wire> write(Emitter out, Wire x, List<Wire> initial, boolean backward, Cell cell) {
    return switch (this) {
      case UNROLLED -> unrolled(out, x, initial, backward, cell);
      case SCAN -> scan(out, x, initial, backward, cell);
      default -> loop(out, x, initial, backward, cell);
    };
  }

  private static List<Wire> unrolled(
      Emitter out, Wire x, List<Wire> initial, boolean backward, Cell cell) {
    List<Wire> states = initial;
    List<Wire> outputs = new ArrayList<>();
    for (int t = 0; t < STEPS; t++) {
      List<Wire> next = cell.step(out, out.select(x, backward ? STEPS - 1 - t : t), states);
      states = next.subList(0, initial.size());
      outputs.add(backward ? 0 : t, next.get(initial.size()).unsqueeze(0));
    }
    return with(states, out.concat(0, outputs));
  }

  private static List<Wire> scan(
      Emitter out, Wire x, List<Wire> initial, boolean backward, Cell cell) {
    Emitter body = new Emitter(out.graph().subgraph("step"));
    List<Wire> states = initial.stream().map(state -> input(body, null)).toList();
    Attribute direction = Attribute.ints(backward ? 1 : 0);
    Map<String, Attribute> attributes =
        Map.of(
            "body",
            finish(body, cell.step(body, input(body, null), states)),
            "num_scan_inputs",
            Attribute.of(1),
            "scan_input_directions",
            direction,
            "scan_output_directions",
            direction);
    return out.graph().op("Scan", attributes, initial.size() + 1, with(initial, x));
  }

  private List<Wire> loop(Emitter out, Wire x, List<Wire> initial, boolean backward, Cell cell) {
    GraphBuilder graph = out.graph();
    Wire steps = out.select(out.shape(x), 0);
    Wire zero = out.scalar(0, INT64);
    Emitter body = new Emitter(graph.subgraph("step"));
    Wire trip = input(body, INT64);
    Wire going = input(body, BOOL);
    List<Wire> states = initial.stream().map(state -> input(body, null)).toList();
    Wire extra = this == LOOP ? trip : input(body, null);
    Wire count = this == WHILE ? extra : trip;
    Wire t = backward ? body.scalar(-1, INT64).add(steps).sub(count) : count;
    List<Wire> next = cell.step(body, body.graph().op("Gather", x, t), states);
    Wire y = next.get(initial.size());

    List<Wire> operands = new ArrayList<>(List.of(steps, out.scalar(1, BOOL)));
    operands.addAll(initial);
    List<Wire> results = new ArrayList<>(List.of(going));
    results.addAll(next.subList(0, initial.size()));
    if (this == LIST) {
      operands.add(graph.op("SequenceEmpty"));
      results.add(extra.apply("SequenceInsert", y));
    } else if (this == ASSIGNED) {
      operands.add(out.filled(out.shape(x), 0, FLOAT));
      results.add(extra.apply("ScatterND", count.reshape(1, 1), y.unsqueeze(0)));
    } else if (this == JOINED) {
      Wire none = out.concat(0, graph.ints(0), out.slice(out.shape(x), 0, 1, 3));
      operands.add(out.filled(none, 0, FLOAT));
      results.add(body.concat(0, extra, y.unsqueeze(0)));
    } else if (this == WHILE) {
      Wire following = count.add(body.scalar(1, INT64));
      operands.set(0, graph.constant("any", Tensor.of(new long[] {Long.MAX_VALUE})));
      operands.set(1, zero.apply("Less", steps));
      operands.add(zero);
      results.set(0, following.apply("Less", steps));
      Collections.addAll(results, following, y);
    } else {
      results.add(y);
    }
    List<Wire> outputs =
        graph.op("Loop", Map.of("body", finish(body, results)), results.size() - 1, operands);
    Wire all = outputs.get(outputs.size() - 1);
    if (this == LIST) {
      all =
          all.apply(
              "ConcatFromSequence", Map.of("axis", Attribute.of(0), "new_axis", Attribute.of(1)));
    }
    if (backward) {
      all =
          all.apply(
              "Slice", graph.ints(-1), graph.ints(Long.MIN_VALUE), graph.ints(0), graph.ints(-1));
    }
    return with(outputs.subList(0, initial.size()), all);
  }

  private static Wire input(Emitter body, ElementType scalar) {
    String name = body.graph().freshName("given");
    return body.graph()
        .input(scalar == null ? ValueInfo.undeclared(name) : ValueInfo.tensor(name, scalar));
  }

  private static Attribute finish(Emitter body, List<Wire> results) {
    GraphBuilder graph = body.graph();
    results.forEach(result -> graph.output(result, ValueInfo.undeclared(graph.freshName("next"))));
    return Attribute.of(graph.build());
  }

  static List<Wire> with(List<Wire> first, Wire last) {
    return Stream.concat(first.stream(), Stream.of(last)).toList();
  }
}
