package ai.rondo.internal.lower;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.operator.Attributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** onnxruntime's quantised pools and convolution, which may have their channels last. */
final class QuantizedWindows {
  private QuantizedWindows() {}

  static List<Wire> averagePool(Site site) {
    Map<String, Attribute> window = window(site);
    Attributes given = site.attributes();
    if (given.getFlag("ceil_mode")
        && given.getFlag("count_include_pad")
        && !given.getString("auto_pad").startsWith("SAME")) {
      // Unlike AveragePool, it counts the last window's overhang as padding.
      window.keySet().removeAll(List.of("ceil_mode", "auto_pad"));
      window.put("pads", Attribute.ints(padsWithOverhang(given)));
    }
    return pool(site, x -> x.apply("AveragePool", window));
  }

  /** Returns the pads that give the windows of {@code ceil_mode}. None starts in the padding. */
  private static long[] padsWithOverhang(Attributes given) {
    long[] kernel = given.getLongs("kernel_shape");
    long[] strides = given.getLongs("strides");
    long[] pads = given.has("pads") ? given.getLongs("pads") : new long[2 * kernel.length];
    for (int i = 0;
        i < Math.min(kernel.length, strides.length) && kernel.length + i < pads.length;
        i++) {
      pads[kernel.length + i] = Math.min(pads[kernel.length + i] + strides[i], kernel[i]) - 1;
    }
    return pads;
  }

  static List<Wire> globalAveragePool(Site site) {
    return pool(site, x -> x.apply("GlobalAveragePool"));
  }

  private static List<Wire> pool(Site site, UnaryOperator<Wire> pool) {
    Wire x = QuantizedFusions.dequantized(site, 0);
    return QuantizedFusions.quantized(site, inLayout(site, x, site.rank(0), pool), 3);
  }

  static List<Wire> maxPool(Site site) {
    return List.of(inLayout(site, site.x(0), site.rank(0), x -> x.apply("MaxPool", window(site))));
  }

  static List<Wire> conv(Site site) {
    Wire[] others = IntStream.rangeClosed(1, 8).mapToObj(site::x).toArray(Wire[]::new);
    return List.of(
        inLayout(site, site.x(0), site.rank(3), x -> x.apply("QLinearConv", window(site), others)));
  }

  private static Map<String, Attribute> window(Site site) {
    Map<String, Attribute> window = new HashMap<>(site.node().attributes());
    window.remove("channels_last");
    return window;
  }

  /**
   * Applies an operator that expects the channels second.
   *
   * @param knownRank that of x, or −1
   */
  private static Wire inLayout(Site site, Wire x, int knownRank, UnaryOperator<Wire> operator) {
    // NhwcMaxPool lacks the attribute, and always has its channels last.
    if (site.attributes().getLong("channels_last", 1) == 0) {
      return operator.apply(x);
    }
    int kernelRank = site.attributes().getLongs("kernel_shape").length;
    int rank = kernelRank > 0 ? kernelRank + 2 : knownRank;
    if (rank < 3) {
      return site.moved(operator.apply(site.moved(x, "n...c->nc...")), "nc...->n...c");
    }
    long[] there =
        LongStream.range(0, rank).map(i -> i == 1 ? rank - 1 : Math.max(i - 1, 0)).toArray();
    long[] back =
        LongStream.range(0, rank).map(i -> i == rank - 1 ? 1 : i == 0 ? 0 : i + 1).toArray();
    return operator.apply(x.transpose(there)).transpose(back);
  }
}
