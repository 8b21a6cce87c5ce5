package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.keras.saved.Layer;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes dense cells as one of ONNX's recurrent nodes. */
final class RecurrentNode {
  private RecurrentNode() {}

  /**
   * Runs one direction, or a forward and a backward one of the same kind.
   *
   * @param owner the layer whose weights they are
   * @param x a sequence [T,N,F], which is packed if there is a mask
   * @param initial the first states of each direction in turn, or none for zeros
   */
  static List<Pass> run(
      Network network,
      Layer owner,
      List<DenseCell> cells,
      boolean backwards,
      Signal x,
      @Nullable StepMask mask,
      List<Signal> initial) {
    GraphBuilder graph = network.graph();
    DenseCell.Kind kind = cells.get(0).kind();
    int count = cells.size();
    int states = kind.cell().states().size();
    List<String> inputs = new ArrayList<>(List.of(x.wire().name()));
    inputs.add(
        network.constant(owner, "W", () -> DenseCell.matrices(cells, DenseCell::kernel)).name());
    inputs.add(
        network
            .constant(owner, "R", () -> DenseCell.matrices(cells, DenseCell::recurrentKernel))
            .name());
    inputs.add(
        kind.bias() ? network.constant(owner, "B", () -> DenseCell.biases(cells)).name() : "");
    inputs.add(mask == null ? "" : mask.lengths().name());
    for (int s = 0; s < states && !initial.isEmpty(); s++) {
      List<Wire> directions = new ArrayList<>();
      for (int d = 0; d < count; d++) {
        directions.add(initial.get(d * states + s).wire().unsqueeze(0));
      }
      inputs.add(network.concat(0, directions).name());
    }
    Map<String, Attribute> attributes = kind.attributes(count);
    if (count == 2 || backwards) {
      attributes.put("direction", Attribute.of(count == 2 ? "bidirectional" : "reverse"));
    }
    String name = owner.settings().name();
    List<String> names =
        Stream.of(".Y", ".Y_h", ".Y_c")
            .limit(1 + states)
            .map(port -> graph.freshName(name + port))
            .toList();
    List<Wire> outputs =
        graph.add(
            Node.of(kind.cell().name(), inputs, names)
                .withName(network.nodeName(name))
                .withAttributes(attributes));

    Dim units = Dim.of(kind.units());
    List<Pass> passes = new ArrayList<>();
    for (int d = 0; d < count; d++) {
      List<Signal> first =
          initial.isEmpty() ? initial : initial.subList(d * states, (d + 1) * states);
      List<Signal> last = new ArrayList<>();
      for (int s = 0; s < states; s++) {
        Wire state = select(network, outputs.get(1 + s), 0, d, count);
        // ONNX ends a row without steps in zeros, and Keras leaves its state as it was.
        if (mask != null && !initial.isEmpty()) {
          state = mask.unlessEmpty(state, first.get(s).wire());
        }
        last.add(Signal.floats(state, Dim.BATCH, units));
      }
      passes.add(
          new Pass(x.with(select(network, outputs.get(0), 1, d, count), 2, units), last, first));
    }
    return passes;
  }

  private static Wire select(Network network, Wire value, int axis, int index, int count) {
    return count == 1
        ? value.squeeze(axis)
        : value.apply(
            "Gather", Map.of("axis", Attribute.of(axis)), network.scalar(index, ElementType.INT64));
  }
}
