package ai.rondo.streams;

import static ai.rondo.tensor.ElementType.FLOAT;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** A cell of four units, written out in a seeded choice of the ways that people write it. */
final class SpelledCell implements Spelling.Cell {
  enum Kind {
    RNN,
    GRU,
    GRU_RESET_FIRST,
    LSTM
  }

  private static final int SIZE = Layers.WIDTH;

  private final Kind kind;
  private final boolean nearMiss;
  private final int miss;

  /** Whether one matrix takes [x,h], one matrix holds all gates, and matrices are [out,in]. */
  private final boolean joinsInputs;

  private final boolean joinsGates;
  private final boolean byOutput;
  private final boolean gemm;
  private final int form;

  /** For each gate, its place among the columns. */
  private final List<Integer> order = new ArrayList<>();

  /** By name and first gate: the matrices, and biases for some of them. */
  private final Map<String, Wire> weights = new HashMap<>();

  /** Adds the weights to a graph. A near miss differs from the standard cell in one detail. */
  SpelledCell(Layers layers, Random random, Kind kind, boolean nearMiss) {
    this.kind = kind;
    this.nearMiss = nearMiss;
    miss = random.nextInt(3);
    joinsInputs = kind != Kind.GRU && random.nextBoolean();
    joinsGates = kind != Kind.GRU_RESET_FIRST && random.nextBoolean();
    byOutput = random.nextBoolean();
    gemm = random.nextBoolean();
    form = random.nextInt(3);
    int gates = kind == Kind.RNN ? 1 : kind == Kind.LSTM ? 4 : 3;
    IntStream.range(0, gates).forEach(order::add);
    Collections.shuffle(order, random);

    int outputs = joinsGates ? gates * SIZE : SIZE;
    int inputs = joinsInputs ? 2 * SIZE : SIZE;
    for (String side : joinsInputs ? List.of("both") : List.of("x", "h")) {
      boolean biased = random.nextInt(4) > 0;
      for (int gate = 0; gate < (joinsGates ? 1 : gates); gate++) {
        weights.put(
            side + gate,
            byOutput ? layers.weights(outputs, inputs) : layers.weights(inputs, outputs));
        if (biased) {
          weights.put(side + gate + "bias", layers.weights(outputs));
        }
      }
    }
  }

  String operator() {
    return kind == Kind.GRU_RESET_FIRST ? "GRU" : kind.name();
  }

  int stateCount() {
    return kind == Kind.LSTM ? 2 : 1;
  }

  @Override
  public List<Wire> step(Emitter out, Wire x, List<Wire> states) {
    Wire h = states.get(0);
    Wire one = out.scalar(1, FLOAT);
    if (kind == Kind.RNN) {
      Wire sum = sum(out, 0, x, h);
      sum = misses(0) ? sum.add(h) : misses(1) ? sum.mul(x) : sum;
      Wire next = sum.apply(misses(2) ? "Sin" : form == 0 ? "Relu" : "Tanh");
      return List.of(next, next);
    }
    String squash = kind == Kind.LSTM && form == 0 ? "HardSigmoid" : "Sigmoid";
    Wire first = sum(out, 0, x, h).apply(squash);
    Wire second = sum(out, 1, x, h).apply(misses(0) ? "Softsign" : squash);
    if (kind == Kind.LSTM) {
      Wire forget = (form == 1 ? sum(out, 2, x, h).add(one) : sum(out, 2, x, h)).apply(squash);
      Wire c = forget.mul(misses(1) ? h : states.get(1)).add(sum(out, 3, x, h).tanh().mul(first));
      Wire next = (misses(2) ? states.get(1) : c).tanh().mul(second);
      return List.of(next, c, next);
    }
    Wire n =
        kind == Kind.GRU
            ? product(out, "x", 2, x).add(second.mul(product(out, "h", 2, h))).tanh()
            : sum(out, 2, x, second.mul(h)).tanh();
    Wire rest = (misses(1) ? out.scalar(0.999, FLOAT) : one).sub(first);
    Wire kept = misses(2) ? x : h;
    Wire next =
        form == 0 && !misses(1)
            ? n.add(kept.sub(n).mul(first))
            : form == 1 ? rest.mul(n).add(first.mul(kept)) : kept.mul(rest).add(n.mul(first));
    return List.of(next, next);
  }

  private boolean misses(int detail) {
    return nearMiss && miss == detail;
  }

  private Wire sum(Emitter out, int gate, Wire x, Wire h) {
    return joinsInputs
        ? product(out, "both", gate, form == 0 ? out.concat(1, h, x) : out.concat(-1, x, h))
        : product(out, "h", gate, h).add(product(out, "x", gate, x));
  }

  private Wire product(Emitter out, String side, int gate, Wire operand) {
    String name = side + (joinsGates ? 0 : gate);
    Wire matrix = out.graph().wire(weights.get(name).name());
    Wire bias = weights.getOrDefault(name + "bias", out.graph().wire(""));
    Wire all;
    if (gemm) {
      all = operand.apply("Gemm", Map.of("transB", Attribute.of(byOutput ? 1 : 0)), matrix, bias);
    } else {
      all = operand.matMul(byOutput ? matrix.transpose(1, 0) : matrix);
      all = bias.name().isEmpty() ? all : all.add(bias);
    }
    long from = (long) order.get(gate) * SIZE;
    return joinsGates ? out.slice(all, form == 0 ? -1 : 1, from, from + SIZE) : all;
  }
}
