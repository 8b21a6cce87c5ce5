package ai.rondo.internal.fuse;

import ai.rondo.graph.Node;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * A float value that DequantizeLinear makes from bytes, with constant scales and no blocks.
 *
 * @param bytes the name of the bytes
 * @param scale the name of the scales
 * @param zero the name of the zero points, or {@code ""}
 * @param scales the scales themselves
 * @param shape that of the bytes if they are weights, stored or quantised from stored floats
 * @param axis the axis that the scales run along, from the front; −1 if there is only one
 */
@SuppressWarnings("ArrayRecordComponent") // A group of results, never compared.
record Dequantized(
    String bytes, String scale, String zero, Tensor scales, int @Nullable [] shape, int axis) {
  /** Returns how a value is made, or null if it is not so or that can't be told. */
  static @Nullable Dequantized find(String value, GraphIndex index) {
    Node node = index.producer(value);
    if (node == null
        || !is(node, "DequantizeLinear")
        || Nodes.integer(node, "block_size", 0) != 0
        || Nodes.integer(node, "output_dtype", 0) > ElementType.FLOAT.onnxCode()) {
      return null;
    }
    ElementType type = index.elementType(node.input(node.input(2).isEmpty() ? 0 : 2));
    Tensor scales = index.constant(node.input(1));
    if ((type != ElementType.INT8 && type != ElementType.UINT8)
        || scales == null
        || scales.type() != ElementType.FLOAT
        || scales.shape().length > 1) {
      return null;
    }
    Node quantizer = index.producer(node.input(0));
    boolean fromFloats = quantizer != null && is(quantizer, "QuantizeLinear");
    Tensor stored =
        index.constant(quantizer != null && fromFloats ? quantizer.input(0) : node.input(0));
    int[] shape = stored == null ? null : stored.shape();
    if (scales.size() == 1) {
      return new Dequantized(node.input(0), node.input(1), node.input(2), scales, shape, -1);
    }
    long given = Nodes.integer(node, "axis", 1);
    long axis = given < 0 && shape != null ? given + shape.length : given;
    return shape == null || axis < 0 || axis >= shape.length || shape[(int) axis] != scales.size()
        ? null
        : new Dequantized(node.input(0), node.input(1), node.input(2), scales, shape, (int) axis);
  }

  /** Returns whether a node is of a standard operator, or of onnxruntime's copy of it. */
  static boolean is(Node node, String operator) {
    return node.opType().equals(operator)
        && (node.domain().isEmpty() || node.domain().equals(IntegerFusions.DOMAIN));
  }

  /** Returns whether one scale serves all the elements. */
  boolean isUniform() {
    return axis < 0;
  }

  /** Returns the number of axes, or −1 if it is unknown. */
  int rank() {
    return shape == null ? -1 : shape.length;
  }
}
