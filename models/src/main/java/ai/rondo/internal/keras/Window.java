package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.internal.keras.saved.Config;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Where a convolution or a pool reads its input.
 *
 * @param attributes those of its node
 * @param dims the spatial axes of its result
 */
record Window(Map<String, Attribute> attributes, List<Dim> dims) {
  /** The kernel along one axis. */
  record Side(int size, int stride, int dilation) {
    /** Returns the number of positions that it covers besides its first. */
    long reach() {
      return (size - 1L) * dilation;
    }

    /** Returns whether what "same" pads in front depends on the length. */
    boolean needsLength() {
      return stride > 1 && reach() > 1;
    }

    /** onnxruntime's SAME_UPPER has no dilation, and shifts windows that leave wide gaps. */
    boolean suitsAutoPad() {
      return dilation == 1 && stride <= size + 1L;
    }
  }

  /** Returns the number of spatial axes of a layer such as Conv2D. */
  static int rank(Config layer) {
    return layer.type().charAt(layer.type().length() - 2) - '0';
  }

  static boolean isChannelsFirst(Config layer) {
    return switch (layer.text("data_format", "channels_last")) {
      case "channels_last" -> false;
      case "channels_first" -> true;
      default -> throw layer.refusal("data_format");
    };
  }

  /** Returns the first spatial axis of the only input. */
  static int firstAxis(Config layer) {
    return isChannelsFirst(layer) ? 2 : 1;
  }

  /** Returns the only input, with its channels after the batch as ONNX has them. */
  static Signal input(Call call) {
    Signal x = call.floats(call.tensor(), rank(call.settings) + 2);
    return x.leading(0, isChannelsFirst(call.settings) ? 1 : x.last());
  }

  static List<Side> sides(Config layer, String sizeKey, boolean stridesAsSizes) {
    int[] sizes = layer.sizes(sizeKey, rank(layer));
    int[] ones = IntStream.of(sizes).map(size -> 1).toArray();
    int[] strides =
        layer.has("strides") ? layer.sizes("strides", ones.length) : stridesAsSizes ? sizes : ones;
    int[] dilations = layer.has("dilation_rate") ? layer.sizes("dilation_rate", ones.length) : ones;
    return IntStream.range(0, ones.length)
        .mapToObj(i -> new Side(sizes[i], strides[i], dilations[i]))
        .toList();
  }

  /** Slides a kernel over some axes, with the padding "valid", "same" or "causal". */
  static Window over(Call call, Config layer, List<Dim> axes, List<Side> sides, String padding) {
    if (!List.of("valid", "same", "causal").contains(padding)) {
      throw layer.refusal("padding");
    }
    int rank = sides.size();
    boolean valid = padding.equals("valid");
    // How much "same" pads in front depends on the length, and ONNX can leave that open too.
    boolean automatic =
        padding.equals("same")
            && !call.saver().isTheano()
            && IntStream.range(0, rank)
                .anyMatch(i -> axes.get(i).isOpen() && sides.get(i).needsLength())
            && sides.stream().allMatch(Side::suitsAutoPad);
    long[] pads = new long[2 * rank];
    Dim[] dims = new Dim[rank];
    for (int i = 0; i < rank; i++) {
      Side side = sides.get(i);
      Dim axis = axes.get(i);
      if (!valid && !automatic) {
        pads[i] = padding.equals("causal") ? side.reach() : before(call, layer, axis, side);
        pads[rank + i] = side.reach() - pads[i];
      }
      long lost = valid ? side.reach() : 0;
      if (axis.isKnown() && axis.size() <= lost) {
        throw layer.invalid("its window is longer than an axis of size " + axis);
      }
      dims[i] =
          lost == 0 && side.stride == 1
              ? axis
              : call.network.lengths().derived(axis, size -> (size - lost - 1) / side.stride + 1);
    }
    Map<String, Attribute> attributes = new TreeMap<>();
    attributes.put("kernel_shape", Attribute.ints(sides.stream().mapToLong(Side::size).toArray()));
    attributes.put("strides", Attribute.ints(sides.stream().mapToLong(Side::stride).toArray()));
    if (sides.stream().anyMatch(side -> side.dilation > 1)) {
      attributes.put(
          "dilations", Attribute.ints(sides.stream().mapToLong(Side::dilation).toArray()));
    }
    if (automatic) {
      attributes.put("auto_pad", Attribute.of("SAME_UPPER"));
    } else if (!valid) {
      attributes.put("pads", Attribute.ints(pads));
    }
    return new Window(attributes, List.of(dims));
  }

  /** Slides over the spatial axes of a layer's only input. */
  static Window over(Call call, Signal x, List<Side> sides, String padding) {
    int first = firstAxis(call.settings);
    if (first == 1 && (sides.get(0).size > 1 || sides.get(0).stride > 1)) {
      call.network.statefulness().restarts(call.settings);
    }
    List<Dim> axes = x.shape().subList(first, first + sides.size());
    return over(call, call.settings, axes, sides, padding);
  }

  /** Returns what "same" pads in front. Theano has rules of its own, whatever the stride. */
  private static long before(Call call, Config layer, Dim axis, Side side) {
    long reach = side.reach();
    if (call.saver().isTheano()) {
      boolean pool = layer.type().contains("Pooling");
      return !pool ? (reach + 1) / 2 : reach > 1 && reach % 2 == 0 ? reach - 1 : reach;
    }
    long unread =
        side.needsLength() ? (call.network.lengths().fix(layer, axis) - 1) % side.stride : 0;
    return Math.max(reach - unread, 0) / 2;
  }
}
