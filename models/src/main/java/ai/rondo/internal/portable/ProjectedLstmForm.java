package ai.rondo.internal.portable;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.tensor.ElementType;
import java.util.List;

/** ProjectedLSTM as one MatMul for all the inputs and one Scan, in each direction. */
record ProjectedLstmForm(ScanPass.Walk walk, int hidden, int projected) implements Form {
  private static final int W = 1;
  private static final int R = 2;
  private static final int B = 3;
  private static final int INITIAL_H = 5;
  private static final int INITIAL_C = 6;
  private static final int WP = 7;

  /** Reads a node's configuration. */
  static ProjectedLstmForm of(Node node, Attributes attributes, ElementType type) {
    return new ProjectedLstmForm(
        ScanPass.Walk.of(node, attributes, type),
        ScanPass.size("hidden_size", attributes.getLong("hidden_size")),
        ScanPass.size("proj_size", attributes.getLong("proj_size")));
  }

  @Override
  public List<Wire> write(GraphBuilder builder, List<Wire> inputs) {
    return ScanPass.writeAll(walk, builder, inputs, this::direction, true, false, false);
  }

  /** Returns Y [T,N,P], Y_h [N,P] and Y_c [N,H]. */
  private List<Wire> direction(ScanPass pass) {
    int sums = 4 * hidden;
    Wire started = pass.x.matMul(pass.weight(W).transpose(1, 0));
    if (pass.has(B)) {
      Wire b = pass.weight(B);
      started = started.add(pass.slice(b, 0, 0, sums).add(pass.slice(b, 0, sums, 2L * sums)));
    }
    ScanPass.Body body = pass.new Body();
    Wire h = body.state(pass.initial(INITIAL_H, projected), projected);
    Wire c = body.state(pass.initial(INITIAL_C, hidden), hidden);
    Wire s = body.slice(started, sums).add(h.matMul(pass.weight(R).transpose(1, 0)));
    Emitter step = new Emitter(body.graph);
    Wire i = step.slice(s, 1, 0, hidden).sigmoid();
    Wire o = step.slice(s, 1, hidden, 2L * hidden).sigmoid();
    Wire f = step.slice(s, 1, 2L * hidden, 3L * hidden).sigmoid();
    Wire g = step.slice(s, 1, 3L * hidden, sums).tanh();
    Wire nextC = f.mul(c).add(i.mul(g));
    Wire nextH = o.mul(nextC.tanh()).matMul(pass.weight(WP).transpose(1, 0));
    List<Wire> scanned = body.scan(List.of(nextH, nextC), List.of(nextH));
    return List.of(
        pass.withoutPadding(scanned.get(2)),
        pass.finalState(scanned.get(0)),
        pass.finalState(scanned.get(1)));
  }
}
