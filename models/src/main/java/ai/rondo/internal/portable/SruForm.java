package ai.rondo.internal.portable;

import static ai.rondo.internal.portable.RecurrentNodes.fixedSize;

import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * SRU as one MatMul and one Scan per direction. Only the cell state is computed inside the Scan.
 * Nothing depends on the number of steps, the batch size or the number of blocks in W.
 */
record SruForm(
    ElementType type,
    int hidden,
    String direction,
    boolean batchFirst,
    boolean tanh,
    float skipScale)
    implements Form {
  private static final int X = 0;
  private static final int W = 1;
  private static final int B = 2;
  private static final int LENGTHS = 3;
  private static final int INITIAL_C = 4;
  private static final int V = 5;
  private static final int MASK = 6;

  /** Reads a node's configuration. */
  static SruForm of(Node node, Attributes attributes, GraphIndex index, ElementType type) {
    String direction = attributes.getChoice("direction", "forward", "reverse", "bidirectional");
    long hidden =
        attributes.has("hidden_size")
            ? attributes.getLong("hidden_size")
            : hiddenSize(node, index, directions(direction));
    if (hidden <= 0 || hidden > Integer.MAX_VALUE) {
      throw new InvalidModelException("hidden_size is " + hidden + ", expected a positive size");
    }
    boolean tanh = attributes.getChoice("activation", "Tanh", "Identity").equals("Tanh");
    return new SruForm(
        type,
        (int) hidden,
        direction,
        attributes.getFlag("layout"),
        tanh,
        attributes.getFloat("skip_scale"));
  }

  private static int directions(String direction) {
    return direction.equals("bidirectional") ? 2 : 1;
  }

  private static long hiddenSize(Node node, GraphIndex index, int directions) {
    return fixedSize(index, node.input(B), 1, 2)
        .or(() -> fixedSize(index, node.input(V), 1, 2))
        .map(size -> size / 2)
        .or(() -> fixedSize(index, node.input(INITIAL_C), 2, 3))
        .or(() -> fixedSize(index, node.input(MASK), 1, 2).map(size -> size / directions))
        .or(
            () ->
                fixedSize(index, node.input(W), 1, 3)
                    .flatMap(
                        rows ->
                            fixedSize(index, node.input(W), 2, 3)
                                .flatMap(columns -> blockSize(rows, columns, directions))))
        .orElseThrow(
            () ->
                new UnsupportedModelException(
                    node.label()
                        + ": the portable form needs hidden_size, which is left out and follows"
                        + " from no known shape"));
  }

  /** W is [D,3H,D·H] or [D,4H,I], and tells H if only one of them fits. */
  private static Optional<Long> blockSize(long rows, long columns, int directions) {
    boolean three = rows * directions == 3 * columns;
    return three == (rows % 4 == 0) ? Optional.empty() : Optional.of(rows / (three ? 3 : 4));
  }

  @Override
  public int inputCount() {
    return MASK + 1;
  }

  @Override
  public List<Wire> write(GraphBuilder builder, List<Wire> inputs) {
    Emitter ops = new Emitter(builder);
    Wire x = batchFirst ? inputs.get(X).transpose(1, 0, 2) : inputs.get(X);
    List<List<Wire>> passes = new ArrayList<>();
    for (int d = 0; d < directions(direction); d++) {
      passes.add(new Pass(this, builder, inputs, x, d).write());
    }
    Wire y = ops.concat(1, passes.stream().map(pass -> pass.get(0).unsqueeze(1)).toList());
    Wire last = ops.concat(0, passes.stream().map(pass -> pass.get(1).unsqueeze(0)).toList());
    Wire cells = ops.concat(1, passes.stream().map(pass -> pass.get(2).unsqueeze(1)).toList());
    return batchFirst
        ? List.of(y.transpose(2, 0, 1, 3), last.transpose(1, 0, 2), cells.transpose(2, 0, 1, 3))
        : List.of(y, last, cells);
  }

  /** One direction, on time-first data. */
  private static final class Pass {
    private final SruForm form;
    private final GraphBuilder builder;
    private final Emitter ops;
    private final List<Wire> inputs;
    private final Wire x;
    private final int d;

    Pass(SruForm form, GraphBuilder builder, List<Wire> inputs, Wire x, int d) {
      this.form = form;
      this.builder = builder;
      this.ops = new Emitter(builder);
      this.inputs = inputs;
      this.x = x;
      this.d = d;
    }

    /** Returns Y [T,N,H], Y_c [N,H] and C [T,N,H]. */
    List<Wire> write() {
      Wire u = x.matMul(ops.select(inputs.get(W), d).transpose(1, 0));
      List<Wire> steps = new ArrayList<>(List.of(block(u, 2, 0), biased(u, 0)));
      if (has(LENGTHS)) {
        steps.add(ops.indices(x).unsqueeze(1, 2).apply("Less", lengths()));
      }
      List<Wire> scanned = scan(steps);
      Wire cells = scanned.get(1);
      Wire reset = biased(u, 1);
      Wire r = (has(V) ? reset.add(gateBlock(V, 1).mul(scanned.get(2))) : reset).sigmoid();
      Wire kept = form.tanh ? cells.tanh() : cells;
      if (has(MASK)) {
        kept = kept.mul(block(inputs.get(MASK), 1, d));
      }
      Wire y = mix(builder, r, kept, skip(u));
      Wire zero = ops.scalar(0, form.type);
      Wire started =
          ops.scalar(0, ElementType.INT64)
              .apply("Less", has(LENGTHS) ? lengths() : ops.dimension(x, 0));
      Wire last = started.apply("Where", scanned.get(0), zero);
      return has(LENGTHS)
          ? List.of(
              steps.get(2).apply("Where", y, zero), last, steps.get(2).apply("Where", cells, zero))
          : List.of(y, last, cells);
    }

    /**
     * Returns the last cell state, the state after each step and, if V needs it, the state before.
     * Padding leaves the state alone, so a reverse pass starts at each row's own end.
     */
    private List<Wire> scan(List<Wire> steps) {
      GraphBuilder body = builder.subgraph("sru_step");
      Wire c = input(body, "c", form.type);
      Wire candidate = input(body, "candidate", form.type);
      Wire forget = input(body, "forget", form.type);
      Wire f = (has(V) ? forget.add(c.mul(gateBlock(V, 0))) : forget).sigmoid();
      Wire next = mix(body, f, c, candidate);
      if (has(LENGTHS)) {
        next = input(body, "valid", ElementType.BOOL).apply("Where", next, c);
      }
      List<Wire> results = new ArrayList<>(List.of(next, next.apply("Identity")));
      if (has(V)) {
        results.add(c.apply("Identity"));
      }
      results.forEach(result -> body.output(result, ValueInfo.of(result.name(), rows(form.type))));

      long backward = d == 1 || form.direction.equals("reverse") ? 1 : 0;
      List<Wire> operands = new ArrayList<>(steps);
      operands.add(0, initialCell());
      return builder.op(
          "Scan",
          Map.of(
              "body",
              Attribute.of(body.build()),
              "num_scan_inputs",
              Attribute.of(steps.size()),
              "scan_input_directions",
              new Attribute.Ints(Collections.nCopies(steps.size(), backward)),
              "scan_output_directions",
              new Attribute.Ints(Collections.nCopies(results.size() - 1, backward))),
          results.size(),
          operands);
    }

    /** Returns gate · a + (1 − gate) · b. */
    private Wire mix(GraphBuilder graph, Wire gate, Wire a, Wire b) {
      return gate.mul(a).add(graph.op("Sub", ops.scalar(1, form.type), gate).mul(b));
    }

    /** The first H columns of u's fourth block, which is empty if W has three, and then of x. */
    private Wire skip(Wire u) {
      Wire own = block(x, 2, d);
      Wire scaled = form.skipScale == 1 ? own : own.mul(ops.scalar(form.skipScale, form.type));
      return block(ops.concat(2, List.of(block(u, 2, 3), scaled)), 2, 0);
    }

    private Wire initialCell() {
      if (has(INITIAL_C)) {
        Wire states = inputs.get(INITIAL_C);
        return ops.select(form.batchFirst ? states.transpose(1, 0, 2) : states, d);
      }
      return ops.filled(
          ops.concat(0, List.of(ops.dimension(x, 1), builder.ints(form.hidden))), 0, form.type);
    }

    private Wire lengths() {
      return ops.cast(inputs.get(LENGTHS), ElementType.INT64).unsqueeze(1);
    }

    /** Gate 0 is forget and gate 1 is reset. */
    private Wire biased(Wire u, int gate) {
      Wire sum = block(u, 2, gate + 1);
      return has(B) ? sum.add(gateBlock(B, gate)) : sum;
    }

    private Wire gateBlock(int input, int gate) {
      return block(ops.select(inputs.get(input), d), 0, gate);
    }

    private Wire block(Wire value, int axis, long index) {
      return ops.slice(value, axis, index * form.hidden, (index + 1) * form.hidden);
    }

    private boolean has(int input) {
      return !inputs.get(input).name().isEmpty();
    }

    private Wire input(GraphBuilder body, String name, ElementType type) {
      return body.input(ValueInfo.of(body.freshName(name), rows(type)));
    }

    /** onnxruntime needs the rank of a step's values: [N,H], or [N,1] for the flags. */
    private ValueType rows(ElementType type) {
      return new ValueType.OfTensor(
          type,
          List.of(Dimension.of(""), Dimension.of(type == ElementType.BOOL ? 1 : form.hidden)));
    }
  }
}
