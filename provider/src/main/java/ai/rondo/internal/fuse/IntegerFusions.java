package ai.rondo.internal.fuse;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Patch;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns products of dequantised bytes into integer products, and looks rows up in a table before it
 * is dequantised. This comes before folding, which would turn the weights into floats.
 */
public final class IntegerFusions {
  static final String DOMAIN = "com.microsoft";

  private static final Map<String, Attribute> TO_FLOAT =
      Map.of("to", Attribute.of(ElementType.FLOAT.onnxCode()));

  private final Node replaced;
  private final Patch patch;
  private final GraphIndex index;
  private final List<Node> nodes = new ArrayList<>();

  private IntegerFusions(Node replaced, Patch patch) {
    this.replaced = replaced;
    this.patch = patch;
    this.index = patch.index();
  }

  /** Returns a normalized model with its quantised patterns fused, at every depth. */
  public static Model apply(Model model) {
    boolean quantized = false;
    for (Node node : Graphs.allNodes(model.graph())) {
      quantized |=
          node.opType().equals("DequantizeLinear") || node.opType().equals("MatMulInteger");
    }
    return quantized
        ? Patch.apply(
            model.withOpset(DOMAIN, 1), (node, patch) -> new IntegerFusions(node, patch).fuse())
        : model;
  }

  private @Nullable List<Node> fuse() {
    switch (replaced.operator()) {
      case "MatMul" -> matMul();
      case "Gemm" -> gemm();
      case "Conv" -> conv();
      case "Gather" -> gather();
      case "Mul" -> nodes.addAll(DynamicProductFusion.withScales(replaced, index));
      case "Add" -> nodes.addAll(DynamicProductFusion.withBias(replaced, index));
      default -> {}
    }
    if (nodes.isEmpty()) {
      return null;
    }
    int last = nodes.size() - 1;
    nodes.set(last, nodes.get(last).withOutputs(replaced.outputs()).withName(replaced.name()));
    return nodes;
  }

  private void matMul() {
    Node transpose = index.producer(replaced.input(1));
    if (transpose == null || !transpose.operator().equals("Transpose")) {
      product(replaced.input(1), false, false);
    } else if (!Nodes.integers(transpose, "perm").equals(List.of(0L, 1L))) {
      product(transpose.input(0), false, true);
    }
  }

  private void gemm() {
    boolean transposesA = Nodes.integer(replaced, "transA", 0) != 0;
    String y = product(replaced.input(1), transposesA, Nodes.integer(replaced, "transB", 0) != 0);
    if (y != null) {
      y = scaled(y, Nodes.real(replaced, "alpha", 1));
      if (!replaced.input(2).isEmpty()) {
        emit("Add", Map.of(), y, scaled(replaced.input(2), Nodes.real(replaced, "beta", 1)));
      }
    }
  }

  /** Emits the product of the first input with a value, if both are bytes with scales that fit. */
  private @Nullable String product(String right, boolean transposesA, boolean transposesB) {
    Dequantized a = Dequantized.find(replaced.input(0), index);
    Dequantized b = Dequantized.find(right, index);
    if (a == null
        || b == null
        || !a.isUniform()
        || (transposesB && b.rank() != 2)
        || !(b.isUniform() || (b.rank() == 2 && b.axis() == (transposesB ? 0 : 1)))) {
      return null;
    }
    return emit(
        DOMAIN + "::MatMulIntegerToFloat",
        Map.of(),
        transposesA ? emit("Transpose", Map.of(), a.bytes()) : a.bytes(),
        transposesB ? emit("Transpose", Map.of(), b.bytes()) : b.bytes(),
        a.scale(),
        b.scale(),
        a.zero(),
        b.zero());
  }

  private void conv() {
    Dequantized x = Dequantized.find(replaced.input(0), index);
    Dequantized w = Dequantized.find(replaced.input(1), index);
    if (x == null || w == null || !x.isUniform() || w.rank() < 3 || w.axis() > 0) {
      return;
    }
    long[] byChannel = new long[w.rank() - 1];
    Arrays.fill(byChannel, 1);
    byChannel[0] = -1;
    String shape = patch.constant("by_channel", Tensor.of(byChannel, byChannel.length));
    String sums =
        emit("ConvInteger", replaced.attributes(), x.bytes(), w.bytes(), x.zero(), w.zero());
    String scales = emit("Reshape", Map.of(), emit("Mul", Map.of(), x.scale(), w.scale()), shape);
    String y = emit("Mul", Map.of(), emit("Cast", TO_FLOAT, sums), scales);
    if (!replaced.input(2).isEmpty()) {
      emit("Add", Map.of(), y, emit("Reshape", Map.of(), replaced.input(2), shape));
    }
  }

  private void gather() {
    Dequantized table = Dequantized.find(replaced.input(0), index);
    if (table == null
        || table.rank() < 0
        || !(table.isUniform() || (table.rank() == 2 && Nodes.integer(replaced, "axis", 0) == 0))) {
      return;
    }
    String rows = emit("Gather", replaced.attributes(), table.bytes(), replaced.input(1));
    if (table.axis() != 0) {
      Map<String, Attribute> axis = table.isUniform() ? Map.of() : Map.of("axis", Attribute.of(-1));
      emit(DOMAIN + "::DequantizeLinear", axis, rows, table.scale(), table.zero());
      return;
    }
    String levels = emit("Cast", TO_FLOAT, rows);
    if (!table.zero().isEmpty()) {
      levels = emit("Sub", Map.of(), levels, ofEachRow(emit("Cast", TO_FLOAT, table.zero())));
    }
    emit("Mul", Map.of(), levels, ofEachRow(table.scale()));
  }

  /** Looks up, as a column, what a list holds for each row that the Gather picks. */
  private String ofEachRow(String list) {
    String column =
        emit("Reshape", Map.of(), list, patch.constant("column", Tensor.of(new long[] {-1, 1}, 2)));
    return emit("Gather", Map.of(), column, replaced.input(1));
  }

  private String scaled(String value, float factor) {
    return factor == 1
        ? value
        : emit("Mul", Map.of(), value, patch.constant("factor", Tensor.of(new float[] {factor})));
  }

  private String emit(String operator, Map<String, Attribute> attributes, String... inputs) {
    String output = patch.freshName(replaced.output(0));
    nodes.add(
        Node.of(operator, List.of(inputs), List.of(output))
            .withAttributes(attributes)
            .withName(replaced.name()));
    return output;
  }
}
