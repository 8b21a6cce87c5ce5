package ai.rondo.internal.rewrite;

import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Patch;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Stores a folded model's float weights as bytes, with a scale for each output channel.
 *
 * <p>The bytes are unsigned, around a zero point of 128: without VNNI, onnxruntime's products with
 * signed ones saturate.
 */
public final class DynamicQuantizer {
  private static final String DOMAIN = "com.microsoft";
  private static final int ZERO = 128;
  private static final int LARGEST = 127;

  /**
   * A weight with fewer elements in each channel would hardly shrink, since each channel needs a
   * scale.
   */
  private static final int SHORTEST_CHANNEL = 4;

  /** How a weight is stored. Its channels are the rows of each matrix, unless they are columns. */
  private enum Form {
    /** As it is, with scales that broadcast against it. */
    ROWS,
    /** Transposed, so that the channels are columns, with a list of scales for each matrix. */
    ROWS_AS_COLUMNS,
    /** As it is, with a list of scales for each matrix. */
    COLUMNS
  }

  /** The names of a stored weight's parts. */
  private record Stored(String bytes, String scales, String zeros) {}

  private final Node node;
  private final Patch patch;
  private final Map<List<Object>, Stored> stored;
  private final List<Node> nodes = new ArrayList<>();

  private DynamicQuantizer(Node node, Patch patch, Map<List<Object>, Stored> stored) {
    this.node = node;
    this.patch = patch;
    this.stored = stored;
  }

  /** Returns a model of standard nodes with its weights quantised. */
  public static Model quantize(Model model) {
    Map<List<Object>, Stored> stored = new HashMap<>();
    Model result =
        Patch.apply(model, (node, patch) -> new DynamicQuantizer(node, patch, stored).rewrite());
    return Graphs.anyNode(result.graph().nodes(), node -> node.domain().equals(DOMAIN))
        ? result.withOpset(DOMAIN, 1)
        : result;
  }

  private @Nullable List<Node> rewrite() {
    switch (node.operator()) {
      case "LSTM" -> lstm();
      case "GRU", "RNN" -> widenAtLoad();
      case "MatMul" -> product(Form.COLUMNS, "");
      case "Gemm" -> gemm();
      case "Gather" -> lookUp();
      default -> {}
    }
    return nodes.isEmpty() ? null : nodes;
  }

  private void lstm() {
    if (!isWeight(1, 3) || !isWeight(2, 3)) {
      widenAtLoad();
      return;
    }
    Stored w = store(1, Form.ROWS_AS_COLUMNS);
    Stored r = store(2, Form.ROWS_AS_COLUMNS);
    List<String> inputs = Nodes.padded(node.inputs(), 8);
    inputs.set(1, w.bytes);
    inputs.set(2, r.bytes);
    Collections.addAll(inputs, w.scales, w.zeros, r.scales, r.zeros);
    Map<String, Attribute> attributes = new HashMap<>(node.attributes());
    attributes.remove("layout");
    attributes.putIfAbsent("hidden_size", Attribute.of(weights(2).shape()[2]));
    nodes.add(
        Node.of(DOMAIN + "::DynamicQuantizeLSTM", inputs, node.outputs())
            .withAttributes(attributes)
            .withName(node.name()));
  }

  /** No runtime has a quantised GRU or RNN, so their weights become floats again as they load. */
  private void widenAtLoad() {
    List<String> inputs = new ArrayList<>(node.inputs());
    for (int input = 1; input <= 2; input++) {
      if (shrinks(input, 3, 2)) {
        Stored weight = store(input, Form.ROWS);
        inputs.set(input, widened(weight.bytes, weight.scales, patch.freshName(node.input(input))));
      }
    }
    if (!nodes.isEmpty()) {
      nodes.add(node.withInputs(inputs));
    }
  }

  private void gemm() {
    boolean plain =
        Nodes.integer(node, "transA", 0) == 0
            && Nodes.real(node, "alpha", 1) == 1
            && Nodes.real(node, "beta", 1) == 1;
    if (plain) {
      product(
          Nodes.integer(node, "transB", 0) == 0 ? Form.COLUMNS : Form.ROWS_AS_COLUMNS,
          node.input(2));
    }
  }

  private void product(Form form, String addend) {
    if (!shrinks(1, 2, form == Form.COLUMNS ? 0 : 1)) {
      return;
    }
    Stored b = store(1, form);
    String y = addend.isEmpty() ? node.output(0) : patch.freshName(node.output(0));
    nodes.add(
        Node.of(
                DOMAIN + "::DynamicQuantizeMatMul",
                List.of(node.input(0), b.bytes, b.scales, b.zeros),
                List.of(y))
            .withName(node.name()));
    if (!addend.isEmpty()) {
      emit("Add", node.output(0), y, addend);
    }
  }

  private void lookUp() {
    if (shrinks(0, 2, 1) && Nodes.integer(node, "axis", 0) == 0) {
      Stored table = store(0, Form.ROWS);
      String rows = emit("Gather", patch.freshName(table.bytes), table.bytes, node.input(1));
      String scales = emit("Gather", patch.freshName(table.scales), table.scales, node.input(1));
      widened(rows, scales, node.output(0));
    }
  }

  /** Dequantises with operators that every opset has. */
  private String widened(String bytes, String scales, String output) {
    String levels = patch.freshName(bytes);
    Attribute toFloat = Attribute.of(ElementType.FLOAT.onnxCode());
    nodes.add(Node.of("Cast", List.of(bytes), List.of(levels)).withAttribute("to", toFloat));
    String zero = patch.constant("zero_point", Tensor.of(new float[] {ZERO}));
    return emit("Mul", output, emit("Sub", patch.freshName(bytes), levels, zero), scales);
  }

  private String emit(String operator, String output, String... inputs) {
    nodes.add(Node.of(operator, List.of(inputs), List.of(output)));
    return output;
  }

  /** Returns whether an input is a float constant of this rank that has elements. */
  private boolean isWeight(int input, int rank) {
    Tensor value = patch.index().constant(node.input(input));
    return value != null
        && value.type() == ElementType.FLOAT
        && value.shape().length == rank
        && value.size() > 0;
  }

  /** Returns whether an input is such a weight, whose channels are long enough along this axis. */
  private boolean shrinks(int input, int rank, int axis) {
    return isWeight(input, rank) && weights(input).shape()[axis] >= SHORTEST_CHANNEL;
  }

  private Tensor weights(int input) {
    return Objects.requireNonNull(patch.index().constant(node.input(input)));
  }

  /** Stores an input once for all the nodes of one graph that take it in one form. */
  private Stored store(int input, Form form) {
    List<Object> key = List.of(patch, node.input(input), form);
    return stored.computeIfAbsent(key, absent -> store(node.input(input), weights(input), form));
  }

  private Stored store(String name, Tensor weight, Form form) {
    int[] shape = weight.shape();
    int rank = shape.length;
    int channels = shape[rank - (form == Form.COLUMNS ? 1 : 2)];
    int length = shape[rank - (form == Form.COLUMNS ? 2 : 1)];
    float[] values = weight.toFloatArray();
    float[] scales = new float[values.length / length];
    byte[] bytes = new byte[values.length];
    for (int line = 0; line < scales.length; line++) {
      int asRow = line * length;
      int asColumn = line / channels * channels * length + line % channels;
      int from = form == Form.COLUMNS ? asColumn : asRow;
      int step = form == Form.COLUMNS ? channels : 1;
      scales[line] = scaleOf(name, values, from, step, length);
      for (int k = 0; k < length; k++) {
        bytes[form == Form.ROWS ? asRow + k : asColumn + k * channels] =
            (byte) (ZERO + Math.round(values[from + k * step] / scales[line]));
      }
    }
    int[] scaleShape = Arrays.copyOf(shape, form == Form.ROWS ? rank : rank - 1);
    scaleShape[scaleShape.length - 1] = form == Form.ROWS ? 1 : channels;
    if (form == Form.ROWS_AS_COLUMNS) {
      shape[rank - 2] = length;
      shape[rank - 1] = channels;
    }
    byte[] zeros = new byte[Shapes.size(scaleShape)];
    Arrays.fill(zeros, (byte) ZERO);
    return new Stored(
        patch.constant(name + "_quantized", new DenseTensor(ElementType.UINT8, shape, bytes)),
        patch.constant(name + "_scale", Tensor.of(scales, scaleShape)),
        form == Form.ROWS
            ? ""
            : patch.constant(
                name + "_zero_point", new DenseTensor(ElementType.UINT8, scaleShape, zeros)));
  }

  private float scaleOf(String name, float[] values, int from, int step, int length) {
    float largest = 0;
    for (int k = 0; k < length; k++) {
      largest = Math.max(largest, Math.abs(values[from + k * step]));
    }
    if (!Float.isFinite(largest)) {
      throw new InvalidModelException(
          node.label() + ": \"" + name + "\" holds " + largest + ", which no byte can stand for");
    }
    return Math.max(largest / LARGEST, Float.MIN_NORMAL);
  }
}
