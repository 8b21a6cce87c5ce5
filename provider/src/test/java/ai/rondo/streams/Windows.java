package ai.rondo.streams;

import static ai.rondo.streams.Layers.END;
import static ai.rondo.streams.Layers.WIDTH;
import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;

/** Layers over [N,4,T] with seeded strides, padding and look-ahead. */
final class Windows {
  private final Layers net;
  private final Random random;

  Windows(Layers net, Random random) {
    this.net = net;
    this.random = random;
  }

  /** Layers that keep the length, so that a skip connection may go around them. */
  List<UnaryOperator<Wire>> lookingAhead() {
    return List.of(
        v -> net.conv(v, 5, 1, 2, 2),
        v -> net.conv(v, 3, 2, 1, 3),
        v -> net.conv(net.pad(v, 1, 2).tanh(), 4, 1, 0, 0),
        v -> net.conv(pad(v, "reflect", 2, 2), 5, 1, 0, 0),
        v -> net.conv(pad(v, "reflect", 3, 0), 4, 1, 0, 0),
        v -> net.conv(pad(v, "edge", 1, 1), 3, 1, 0, 0),
        v -> v.apply("Conv", Map.of("auto_pad", Attribute.of("SAME_UPPER")), weights(4)),
        v -> v.apply("ConvTranspose", Map.of("pads", Attribute.ints(1, 1)), weights(3)),
        v -> net.slice(net.pad(v, 0, 2), 2, 2, END),
        v -> net.pad(net.slice(v, 2, 0, -1), 1, 0),
        v -> net.pad(net.slice(v, 2, 1, -1), 1, 1),
        v -> net.conv(net.concat(2, zeros(v, 1), v, zeros(v, 2)), 4, 1, 0, 0),
        v -> net.conv(v, 3, 1, 1, 1).reshape(0, 2, 2, -1).tanh().apply("Reshape", net.shape(v)),
        v -> net.conv(v, 3, 1, 0, 2).add(net.expand(net.weights(WIDTH, 1), net.shape(v))),
        v -> cropped(spread(strided(v, 4, 2, 2, 2), 4, 2), v),
        v -> cropped(repeated(strided(v, 3, 3, 0, 2), 3, "nearest"), v),
        v -> cropped(unstack(stack(padded(v, 3), 3), 3), v),
        v ->
            v.apply(
                    "CumSum",
                    Map.of("exclusive", Attribute.of(random.nextInt(2))),
                    net.scalar(2, INT64))
                .tanh(),
        v ->
            v.div(
                net.expand(net.scalar(1, FLOAT), net.shape(v))
                    .apply("CumSum", net.scalar(-1, INT64))),
        v -> v.add(net.cast(net.indices(v.transpose(2, 0, 1)), FLOAT).apply("Sin")));
  }

  /** Layers that change the length. */
  List<UnaryOperator<Wire>> resampling() {
    return List.of(
        v -> strided(v, draw(1, 5), draw(1, 3), draw(0, 3), draw(0, 3)),
        v -> strided(pad(v, "reflect", draw(0, 3), draw(0, 3)), draw(1, 4), draw(1, 3), 0, 0),
        v -> net.pad(v, draw(-2, 3), draw(-2, 3)),
        v -> pad(v, "edge", draw(-1, 2), draw(-1, 2)),
        v -> pool("MaxPool", v),
        v -> pool("AveragePool", v),
        v -> every(v, draw(0, 3), random.nextBoolean() ? END : -draw(1, 2), draw(1, 3)),
        v -> spread(v, draw(1, 5), draw(1, 3)),
        v -> repeated(v, draw(2, 3), random.nextBoolean() ? "nearest" : "linear"),
        v ->
            stack(whole(v, 2), 2)
                .transpose(0, 2, 1)
                .matMul(net.weights(2 * WIDTH, WIDTH))
                .transpose(0, 2, 1),
        v -> unstack(net.concat(1, v, v.tanh()), 2),
        v -> every(whole(v, 2), 0, END, 2).sub(every(whole(v, 2), 1, END, 2)),
        v -> strided(v, 3, 2, 1, 1).add(every(v, 0, END, 2)),
        v ->
            v.apply(
                "Conv",
                Map.of("auto_pad", Attribute.of("SAME_UPPER"), "strides", Attribute.ints(2)),
                weights(2)),
        v -> net.slice(v, 2, 1, END).sub(net.slice(v, 2, 0, -1)),
        this::spectrum,
        this::unfolded,
        v ->
            v.apply(
                "ConvTranspose",
                Map.of(
                    "auto_pad",
                    Attribute.of(List.of("SAME_UPPER", "SAME_LOWER", "VALID").get(draw(0, 2))),
                    "strides",
                    Attribute.ints(draw(1, 3))),
                weights(draw(1, 5))),
        v -> {
          Wire none = net.graph().constant("none", Tensor.zeros(FLOAT, 0));
          return v.apply("Resize", none, none, net.shape(v).mul(net.graph().ints(1, 1, 2)));
        },
        v ->
            v.unsqueeze(1)
                .apply(
                    "Conv",
                    Map.of("pads", Attribute.ints(1, 2, 1, 1), "strides", Attribute.ints(1, 2)),
                    net.weights(1, 1, 3, 3))
                .squeeze(1));
  }

  /**
   * Layers that look like windows, but depend on where the sequence ends. They change the length.
   */
  List<UnaryOperator<Wire>> doubtful() {
    return List.of(
        v -> every(v, -3, END, 1),
        v -> every(v, 0, 5, 1),
        v -> every(v, -1, -END, -2),
        v -> upTo(v, net.dimension(v, 2).div(net.graph().ints(2))),
        v -> upTo(v, net.dimension(v, 2).sub(net.graph().ints(4))),
        v -> upTo(v, net.dimension(v, 2).apply("Mod", net.graph().ints(7))),
        v ->
            v.apply(
                "Slice",
                net.dimension(v, 2).apply("Mod", net.graph().ints(2)),
                net.graph().ints(END),
                net.graph().ints(2)),
        v ->
            v.apply(
                "Pad",
                net.concat(
                    0,
                    net.graph().ints(0, 0),
                    net.dimension(v, 2).apply("Mod", net.graph().ints(3)),
                    net.graph().ints(0, 0, 0))),
        v -> v.apply("Pad", net.concat(0, net.graph().ints(0, 0, 0, 0, 0), net.dimension(v, 2))),
        v ->
            v.apply(
                "Pad",
                net.concat(
                    0,
                    net.graph().ints(0, 0, 0, 0, 0),
                    net.dimension(v, 2).apply("Mod", net.graph().ints(3)))),
        v -> net.concat(2, v, v.tanh()),
        v -> net.concat(2, v, net.slice(v, 2, -1, END)),
        v -> v.apply("CumSum", Map.of("reverse", Attribute.of(1)), net.scalar(2, INT64)).tanh(),
        v ->
            v.add(
                net.cast(net.dimension(v, 2).sub(net.indices(v.transpose(2, 0, 1))), FLOAT)
                    .apply("Sin")),
        v ->
            v.apply(
                "Conv",
                Map.of(
                    "auto_pad",
                    Attribute.of(random.nextBoolean() ? "SAME_UPPER" : "SAME_LOWER"),
                    "strides",
                    Attribute.ints(draw(2, 3))),
                weights(draw(1, 5))),
        v -> resized(v, 2, "linear", "align_corners"),
        v -> resized(v, 1.5f, "nearest", "asymmetric"),
        v -> resized(v, 0.5f, "linear", "half_pixel"),
        v ->
            whole(v, 2)
                .reshape(0, 2 * WIDTH, -1)
                .transpose(0, 2, 1)
                .matMul(net.weights(2 * WIDTH, WIDTH))
                .transpose(0, 2, 1),
        v -> whole(v, 2).reshape(0, WIDTH, 2, -1).apply("Softmax").reshape(0, WIDTH, -1),
        v -> v.add(cropped(unstack(net.concat(1, v, v), 2), v)),
        v ->
            net.conv(v, 3, 1, 1, 1)
                .transpose(0, 2, 1)
                .reshape(-1, WIDTH)
                .add(v.transpose(0, 2, 1).reshape(-1, WIDTH))
                .apply("Reshape", net.shape(v.transpose(0, 2, 1)))
                .transpose(0, 2, 1));
  }

  Wire strided(Wire v, int kernel, long stride, long before, long after) {
    return v.apply(
        "Conv",
        Map.of("strides", Attribute.ints(stride), "pads", Attribute.ints(before, after)),
        weights(kernel),
        net.weights(WIDTH));
  }

  /** Joins each so many frames into one with more channels. */
  Wire stack(Wire v, long frames) {
    return v.transpose(0, 2, 1).reshape(0, -1, frames * WIDTH).transpose(0, 2, 1);
  }

  private Wire unstack(Wire v, long frames) {
    Wire length = net.dimension(v, 2).mul(net.graph().ints(frames));
    Wire shape = net.concat(0, net.dimension(v, 0), length, net.graph().ints(WIDTH));
    return v.transpose(0, 2, 1).apply("Reshape", shape).transpose(0, 2, 1);
  }

  /** Cuts the length down to a multiple. */
  private Wire whole(Wire v, long multiple) {
    Wire length = net.dimension(v, 2);
    Wire m = net.graph().ints(multiple);
    return upTo(
        v, random.nextBoolean() ? length.div(m).mul(m) : length.sub(length.apply("Mod", m)));
  }

  /** Pads the length up to a multiple. */
  private Wire padded(Wire v, long multiple) {
    Wire m = net.graph().ints(multiple);
    Wire lacking = m.sub(net.dimension(v, 2).apply("Mod", m)).apply("Mod", m);
    return v.apply("Pad", net.concat(0, net.graph().ints(0, 0, 0, 0, 0), lacking));
  }

  private Wire cropped(Wire v, Wire like) {
    return upTo(v, net.dimension(like, 2));
  }

  private Wire upTo(Wire v, Wire end) {
    return v.apply("Slice", net.graph().ints(0), end, net.graph().ints(2));
  }

  private Wire every(Wire v, long start, long end, long step) {
    return v.apply(
        "Slice",
        net.graph().ints(start),
        net.graph().ints(end),
        net.graph().ints(2),
        net.graph().ints(step));
  }

  private Wire spread(Wire v, int kernel, int stride) {
    int cut = kernel == 4 ? 0 : (kernel - 1) / 2;
    return v.apply(
        "ConvTranspose",
        Map.of(
            "strides", Attribute.ints(stride),
            "pads", Attribute.ints(draw(0, cut), draw(0, cut)),
            "output_padding", Attribute.ints(draw(0, stride - 1))),
        weights(kernel),
        net.weights(WIDTH));
  }

  private Wire repeated(Wire v, int times, String mode) {
    return resized(v, times, mode, random.nextBoolean() ? "asymmetric" : "half_pixel");
  }

  private Wire resized(Wire v, float scale, String mode, String coordinates) {
    Wire none = net.graph().constant("roi", Tensor.zeros(FLOAT, 0));
    Wire scales = net.graph().constant("scales", Tensor.of(new float[] {1, 1, scale}, 3));
    return v.apply(
        "Resize",
        Map.of(
            "mode",
            Attribute.of(mode),
            "coordinate_transformation_mode",
            Attribute.of(coordinates)),
        none,
        scales);
  }

  private Wire pool(String operator, Wire v) {
    int kernel = draw(1, 4);
    Map<String, Attribute> attributes = new HashMap<>();
    attributes.put("kernel_shape", Attribute.ints(kernel));
    attributes.put("strides", Attribute.ints(draw(1, 3)));
    attributes.put("pads", Attribute.ints(draw(0, kernel - 1), draw(0, kernel - 1)));
    attributes.put("ceil_mode", Attribute.of(random.nextInt(2)));
    if (operator.equals("AveragePool")) {
      attributes.put("count_include_pad", Attribute.of(random.nextInt(2)));
    }
    return v.apply(operator, attributes);
  }

  /** Cuts frames as PyTorch's unfold does, and takes the largest value of each. */
  private Wire unfolded(Wire v) {
    Wire limit = net.dimension(v, 2).sub(net.graph().ints(2)).squeeze(0);
    Wire starts = net.scalar(0, INT64).apply("Range", limit, net.scalar(draw(1, 4), INT64));
    Wire frames =
        v.apply(
            "Gather",
            Map.of("axis", Attribute.of(2)),
            starts.unsqueeze(1).add(net.graph().ints(0, 1, 2)));
    return net.reduce("ReduceMax", frames, 3).squeeze(3);
  }

  /** The real parts of the four bins of the first channel's short-time spectrum. */
  private Wire spectrum(Wire v) {
    if (net.opset() < 17) {
      return v;
    }
    Wire bins =
        net.slice(v, 1, 0, 1)
            .transpose(0, 2, 1)
            .apply("STFT", net.scalar(draw(1, 3), INT64), net.weights(6));
    return net.slice(bins, 3, 0, 1).squeeze(3).transpose(0, 2, 1);
  }

  private Wire pad(Wire v, String mode, long before, long after) {
    return v.apply(
        "Pad", Map.of("mode", Attribute.of(mode)), net.graph().ints(0, 0, before, 0, 0, after));
  }

  private Wire zeros(Wire like, long frames) {
    return net.filled(
        net.concat(0, net.dimension(like, 0), net.graph().ints(WIDTH, frames)), 0, FLOAT);
  }

  private Wire weights(int kernel) {
    return net.weights(WIDTH, WIDTH, kernel);
  }

  private int draw(int least, int most) {
    return least + random.nextInt(most - least + 1);
  }
}
