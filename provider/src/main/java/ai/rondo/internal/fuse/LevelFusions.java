package ai.rondo.internal.fuse;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Patch;
import ai.rondo.internal.operator.FusedAttributes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the levels of quantised values in floats, where the back end's kernels are many times
 * quicker than those for bytes. A float holds a level exactly, and so it does a sum of products of
 * levels that stays under 2²⁴.
 */
final class LevelFusions {
  private static final Tensor ONE = Tensor.of(new float[] {1}).reshape();

  private LevelFusions() {}

  /** Returns one node for a DequantizeLinear of what QuantizeLinear has made from floats. */
  static @Nullable Node roundTrip(Node dequantize, GraphIndex index) {
    Node quantize = index.producer(dequantize.input(0));
    if (quantize == null
        || !Dequantized.is(quantize, "QuantizeLinear")
        || index.elementType(quantize.input(0)) != ElementType.FLOAT
        || !isPlain(quantize, index)
        || !isPlain(dequantize, index)) {
      return null;
    }
    Tensor zero = constant(quantize, 2, index);
    if (!zero.reshape().equals(constant(dequantize, 2, index).reshape())) {
      return null;
    }
    long count = 1L << (Byte.SIZE * zero.type().bytes());
    boolean signed = zero.type() == ElementType.INT8 || zero.type() == ElementType.INT16;
    long lowest = (signed ? -count / 2 : 0) - zero.toLongArray()[0];
    return Node.of("Round", List.of(quantize.input(0)), dequantize.outputs())
        .withName(dequantize.name())
        .withAttribute(
            FusedAttributes.LEVELS,
            Attribute.reals(
                constant(quantize, 1, index).toFloatArray()[0],
                (float) lowest,
                (float) (lowest + count - 1),
                constant(dequantize, 1, index).toFloatArray()[0]));
  }

  /** Returns whether a node computes in float, with one constant scale and zero point. */
  private static boolean isPlain(Node node, GraphIndex index) {
    Tensor scale = index.constant(node.input(1));
    Tensor zero = index.constant(node.input(2));
    return isOneFloat(scale)
        && zero != null
        && zero.size() == 1
        && (Storage.of(zero.type()) == Storage.BYTES
            || zero.type() == ElementType.INT16
            || zero.type() == ElementType.UINT16)
        && Nodes.integer(node, "precision", 0) == 0
        && Nodes.integer(node, "output_dtype", 0) == 0;
  }

  private static boolean isOneFloat(@Nullable Tensor scale) {
    return scale != null
        && scale.type() == ElementType.FLOAT
        && scale.size() == 1
        && scale.shape().length <= 1;
  }

  private static Tensor constant(Node node, int input, GraphIndex index) {
    return Objects.requireNonNull(index.constant(node.input(input)));
  }

  /**
   * Returns float nodes for a QLinearConv, or for the Cast of a ConvInteger, if all but the input
   * is constant. The scales stay out of the weights, so that the sums stay whole.
   */
  static @Nullable List<Node> convolution(Node last, Patch patch) {
    GraphIndex index = patch.index();
    boolean scaled = last.operator().equals("QLinearConv");
    Node conv = scaled ? last : Objects.requireNonNull(index.producer(last.input(0)));
    Tensor bytes = index.constant(conv.input(scaled ? 3 : 1));
    if (bytes == null
        || Storage.of(bytes.type()) != Storage.BYTES
        || bytes.shape().length < 3
        || bytes.size() == 0) {
      return null;
    }
    int filters = bytes.shape()[0];
    float[] zeros = byFilter(conv.input(scaled ? 5 : 3), filters, index);
    float[] bias = byFilter(scaled ? conv.input(8) : "", filters, index);
    float[] scales = byFilter(scaled ? conv.input(4) : "", filters, index);
    if (zeros == null
        || bias == null
        || scales == null
        || (scaled
            && !(isOneFloat(index.constant(conv.input(1)))
                && isOneFloat(index.constant(conv.input(6)))))) {
      return null;
    }
    float[] weights = bytes.toFloatArray();
    for (int i = 0, taps = weights.length / filters; i < weights.length; i++) {
      weights[i] -= zeros[i / taps];
    }
    String levels = patch.freshName(conv.input(0));
    String sums = scaled ? patch.freshName(last.output(0)) : last.output(0);
    List<String> operands =
        List.of(
            levels,
            patch.constant("weights", Tensor.wrap(weights, bytes.shape())),
            patch.constant("bias", Tensor.wrap(bias, filters)));
    List<Node> nodes = new ArrayList<>();
    nodes.add(
        Node.of(
            IntegerFusions.DOMAIN + "::DequantizeLinear",
            List.of(conv.input(0), patch.constant("one", ONE), conv.input(2)),
            List.of(levels)));
    nodes.add(
        EpilogueFusion.finished(
            Node.of("Conv", operands, List.of(sums)).withAttributes(conv.attributes())));
    if (scaled) {
      float inputScale = constant(conv, 1, index).toFloatArray()[0];
      for (int filter = 0; filter < filters; filter++) {
        scales[filter] *= inputScale;
      }
      int[] shape = new int[bytes.shape().length - 1];
      Arrays.fill(shape, 1);
      shape[0] = filters;
      String real = patch.freshName(last.output(0));
      String factors = patch.constant("scales", Tensor.wrap(scales, shape));
      nodes.add(Node.of("Mul", List.of(sums, factors), List.of(real)));
      nodes.add(
          Node.of("QuantizeLinear", List.of(real, conv.input(6), conv.input(7)), last.outputs()));
    }
    nodes.replaceAll(node -> node.withName(conv.name()));
    return nodes;
  }

  /** Returns a constant of one element or one for each filter, zeros for none, or else null. */
  private static float @Nullable [] byFilter(String name, int filters, GraphIndex index) {
    Tensor given = name.isEmpty() ? Tensor.zeros(ElementType.FLOAT) : index.constant(name);
    if (given == null
        || Storage.isHalf(given.type())
        || (given.size() != 1 && given.size() != filters)) {
      return null;
    }
    float[] values = Arrays.copyOf(given.toFloatArray(), filters);
    Arrays.fill(values, given.size(), filters, values[0]);
    return values;
  }
}
