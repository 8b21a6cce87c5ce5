package ai.rondo.internal.portable;

import static ai.rondo.internal.portable.RecurrentNodes.fixedSize;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.tensor.ElementType;
import java.util.List;
import java.util.Optional;

/**
 * SRU as one MatMul and one Scan per direction. Only the cell state is computed inside the Scan.
 * Nothing depends on the number of steps, the batch size or the number of blocks in W.
 */
record SruForm(ScanPass.Walk walk, int hidden, boolean tanh, float skipScale) implements Form {
  private static final int W = 1;
  private static final int B = 2;
  private static final int INITIAL_C = 4;
  private static final int V = 5;
  private static final int MASK = 6;

  /** Reads a node's configuration. */
  static SruForm of(Node node, Attributes attributes, GraphIndex index, ElementType type) {
    ScanPass.Walk walk = ScanPass.Walk.of(node, attributes, type);
    long hidden =
        attributes.has("hidden_size")
            ? attributes.getLong("hidden_size")
            : hiddenSize(node, index, walk.directions());
    boolean tanh = attributes.getChoice("activation", "Tanh", "Identity").equals("Tanh");
    return new SruForm(
        walk, ScanPass.size("hidden_size", hidden), tanh, attributes.getFloat("skip_scale"));
  }

  private static long hiddenSize(Node node, GraphIndex index, int directions) {
    return fixedSize(index, node.input(B), 1, 2)
        .or(() -> fixedSize(index, node.input(V), 1, 2))
        .map(size -> size / 2)
        .or(() -> fixedSize(index, node.input(INITIAL_C), 2, 3))
        .or(() -> fixedSize(index, node.input(MASK), 1, 2).map(size -> size / directions))
        .or(() -> blockSize(index, node.input(W), directions))
        .orElseThrow(
            () ->
                new UnsupportedModelException(
                    node.label()
                        + ": the portable form needs hidden_size, which is left out and follows"
                        + " from no known shape"));
  }

  /** W is [D,3H,D·H] or [D,4H,I], and tells H if only one of them fits. */
  private static Optional<Long> blockSize(GraphIndex index, String w, int directions) {
    long rows = fixedSize(index, w, 1, 3).orElse(-1L);
    long columns = fixedSize(index, w, 2, 3).orElse(-1L);
    boolean three = rows * directions == 3 * columns;
    boolean tells = rows >= 0 && columns >= 0 && three != (rows % 4 == 0);
    return tells ? Optional.of(rows / (three ? 3 : 4)) : Optional.empty();
  }

  @Override
  public List<Wire> write(GraphBuilder builder, List<Wire> inputs) {
    return ScanPass.writeAll(walk, builder, inputs, this::direction, true, false, true);
  }

  /** Returns Y [T,N,H], Y_c [N,H] and C [T,N,H]. */
  private List<Wire> direction(ScanPass pass) {
    Wire u = pass.x.matMul(pass.weight(W).transpose(1, 0));
    ScanPass.Body body = pass.new Body();
    Wire c = body.state(pass.initial(INITIAL_C, hidden), hidden);
    Wire candidate = body.slice(block(pass, u, 2, 0), hidden);
    Wire forget = body.slice(biased(pass, u, 0), hidden);
    Wire f = (pass.has(V) ? forget.add(c.mul(gateBlock(pass, V, 0))) : forget).sigmoid();
    Wire next = mix(pass, body.graph, f, c, candidate);
    // With V, the reset gate needs the state before each step too.
    List<Wire> scanned = body.scan(List.of(next), pass.has(V) ? List.of(next, c) : List.of(next));

    Wire cells = scanned.get(1);
    Wire reset = biased(pass, u, 1);
    Wire r = (pass.has(V) ? reset.add(gateBlock(pass, V, 1).mul(scanned.get(2))) : reset).sigmoid();
    Wire kept = tanh ? cells.tanh() : cells;
    if (pass.has(MASK)) {
      kept = kept.mul(block(pass, pass.input(MASK), 1, pass.d));
    }
    Wire y = mix(pass, pass.graph(), r, kept, skip(pass, u));
    return List.of(
        pass.withoutPadding(y), pass.finalState(scanned.get(0)), pass.withoutPadding(cells));
  }

  /** Returns gate · a + (1 − gate) · b. */
  private static Wire mix(ScanPass pass, GraphBuilder graph, Wire gate, Wire a, Wire b) {
    return gate.mul(a).add(graph.op("Sub", pass.number(1), gate).mul(b));
  }

  /** The first H columns of u's fourth block, which is empty if W has three, and then of x. */
  private Wire skip(ScanPass pass, Wire u) {
    Wire own = block(pass, pass.x, 2, pass.d);
    Wire scaled = skipScale == 1 ? own : own.mul(pass.number(skipScale));
    return block(pass, pass.concat(2, List.of(block(pass, u, 2, 3), scaled)), 2, 0);
  }

  /** Gate 0 is forget and gate 1 is reset. */
  private Wire biased(ScanPass pass, Wire u, int gate) {
    Wire sum = block(pass, u, 2, gate + 1);
    return pass.has(B) ? sum.add(gateBlock(pass, B, gate)) : sum;
  }

  private Wire gateBlock(ScanPass pass, int input, int gate) {
    return block(pass, pass.weight(input), 0, gate);
  }

  private Wire block(ScanPass pass, Wire value, int axis, long index) {
    return pass.slice(value, axis, index * hidden, (index + 1) * hidden);
  }
}
