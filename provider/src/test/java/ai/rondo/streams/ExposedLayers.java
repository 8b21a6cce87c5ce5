package ai.rondo.streams;

import static ai.rondo.tensor.ElementType.FLOAT;

import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Adds layers that take and return their state to a network of {@link Layers}. */
final class ExposedLayers {
  /** From output to input. */
  final Map<String, String> pairs = new LinkedHashMap<>();

  /** The zeros from which the whole sequence starts. */
  final Map<String, Tensor> zeros = new HashMap<>();

  private final Layers layers;
  private final String batch;
  private final int rows;

  ExposedLayers(Layers layers, String batch, int rows) {
    this.layers = layers;
    this.batch = batch;
    this.rows = rows;
  }

  Wire gru(Wire v) {
    return recurrent("GRU", 3, 1, v);
  }

  Wire lstm(Wire v) {
    return recurrent("LSTM", 4, 2, v);
  }

  /** An LSTM that exposes h, and hides c. */
  Wire halfLstm(Wire v) {
    return recurrent("LSTM", 4, 1, v);
  }

  /** A convolution that takes its past two frames as a cache. */
  Wire cachedConv(Wire v) {
    Wire cache = input(new int[] {rows, Layers.WIDTH, 2}, batch, "4", "2");
    Wire joined = layers.concat(2, cache, v);
    output(layers.slice(joined, 2, -2, Layers.END), cache);
    return layers.conv(joined, 3, 1, 0, 0);
  }

  /** A loop of any kind, over a cell that is no standard one. It hides its second state or not. */
  Wire loop(Wire v, Random random) {
    List<Wire> first = new ArrayList<>();
    int exposed = 1 + random.nextInt(2);
    for (int i = 0; i < 2; i++) {
      first.add(
          i < exposed
              ? input(new int[] {rows, Layers.WIDTH}, batch, "4")
              : layers.filled(
                  layers.concat(0, layers.dimension(v, 0), layers.graph().ints(4)), 0, FLOAT));
    }
    List<Wire> results =
        Spelling.LOOPS
            .get(random.nextInt(Spelling.LOOPS.size()))
            .write(
                layers,
                v.transpose(2, 0, 1),
                first,
                false,
                (body, step, states) -> {
                  Wire next = states.get(1).mul(step.sigmoid()).add(step.tanh());
                  return List.of(next, states.get(0), next.sub(states.get(0)));
                });
    for (int i = 0; i < exposed; i++) {
      output(results.get(i), first.get(i));
    }
    return results.get(2).transpose(1, 2, 0);
  }

  /** An unrolled cell, for one frame. */
  Wire leaky(Wire v) {
    Wire state = input(new int[] {rows, Layers.WIDTH, 1}, batch, "4", "1");
    Wire next = state.mul(layers.scalar(0.5, FLOAT)).add(v);
    output(next, state);
    return next;
  }

  /** A running sum that adds the total so far by itself. */
  Wire runningSum(Wire v) {
    Wire total = input(new int[] {rows, Layers.WIDTH, 1}, batch, "4", "1");
    Wire sums = v.apply("CumSum", layers.scalar(2, ElementType.INT64)).add(total);
    output(layers.slice(sums, 2, -1, Layers.END), total);
    return sums;
  }

  private Wire recurrent(String operator, int gates, int exposed, Wire v) {
    Wire none = layers.graph().wire("");
    List<Wire> inputs = new ArrayList<>(List.of(v.transpose(2, 0, 1)));
    for (int i = 0; i < 2; i++) {
      inputs.add(layers.weights(1, gates * Layers.WIDTH, Layers.WIDTH));
    }
    inputs.addAll(List.of(none, none));
    for (int i = 0; i < exposed; i++) {
      inputs.add(input(new int[] {1, rows, Layers.WIDTH}, "1", batch, "4"));
    }
    List<Wire> results = layers.graph().op(operator, Map.of(), 1 + exposed, inputs);
    for (int i = 0; i < exposed; i++) {
      output(results.get(1 + i), inputs.get(5 + i));
    }
    return results.get(0).squeeze(1).transpose(1, 2, 0);
  }

  private Wire input(int[] shape, String... declared) {
    String name = "state" + zeros.size();
    zeros.put(name, Tensor.zeros(FLOAT, shape));
    return layers.graph().input(ValueInfo.tensor(name, FLOAT, declared));
  }

  private void output(Wire next, Wire state) {
    pairs.put(state.name() + "_out", state.name());
    layers.graph().output(next, ValueInfo.undeclared(state.name() + "_out"));
  }
}
