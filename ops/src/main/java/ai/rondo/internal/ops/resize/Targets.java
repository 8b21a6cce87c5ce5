package ai.rondo.internal.ops.resize;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Works out from Resize's inputs how each axis is stretched. */
final class Targets {
  private final long[] axesAttribute;
  private final String policy;
  private final boolean crops;

  /** The input of the region of interest, which the scales and the sizes follow. */
  private final int roi;

  Targets(NodeDefinition node, boolean crops) {
    Attributes attributes = node.attributes();
    this.crops = crops;
    axesAttribute = attributes.getLongs("axes");
    policy =
        attributes.has("keep_aspect_ratio_policy")
            ? attributes.getChoice(
                "keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller")
            : "stretch";
    // Version 10 has only the scales, as its second input.
    roi = node.version() == 10 ? 0 : 1;
  }

  /**
   * Returns the stretches that change something. Those that shrink come first. The last axis, which
   * costs the most for each element, has its turn when the tensor is smallest.
   */
  List<Stretch> of(Call call) {
    Buffer x = call.input(0);
    int[] axes =
        axesAttribute.length == 0
            ? IntStream.range(0, x.rank()).toArray()
            : InputChecks.axes(axesAttribute, x.rank());
    boolean scaled = isGiven(call, roi + 1);
    if (scaled == isGiven(call, roi + 2)) {
      throw new InvalidDataException(
          "has %s sizes, expected one of them"
              .formatted(scaled ? "both scales and" : "neither scales nor"));
    }
    Tensor target =
        list(call, scaled ? roi + 1 : roi + 2, scaled ? "scales" : "sizes", axes.length);
    float[] scales = scaled ? target.toFloatArray() : scalesOf(target.toLongArray(), x, axes);
    float[] region =
        crops && isGiven(call, roi) ? list(call, roi, "roi", 2 * axes.length).toFloatArray() : null;
    List<Stretch> stretches = new ArrayList<>();
    for (int i = 0; i < axes.length; i++) {
      int from = x.dim(axes[i]);
      if (scaled && !(scales[i] > 0)) {
        throw new InvalidDataException(
            "scales is " + Arrays.toString(scales) + ", expected positive numbers");
      }
      long to =
          scaled
              ? (scales[i] == 1 ? from : (long) (scales[i] * from))
              : policy.equals("stretch") ? target.toLongArray()[i] : Math.round(scales[i] * from);
      if (from == 0 && to > 0) {
        throw new InvalidDataException(
            "axis " + axes[i] + " of " + x + " is empty, so it cannot be resized to " + to);
      }
      float start = region == null ? 0 : region[i];
      float end = region == null ? 1 : region[axes.length + i];
      stretches.add(new Stretch(axes[i], from, Shapes.dimension(to), scales[i], start, end));
    }
    // Like onnxruntime and PyTorch, this returns a copy if the output has the shape of the input,
    // whatever the scales are.
    if (!crops && stretches.stream().allMatch(stretch -> stretch.from() == stretch.to())) {
      return List.of();
    }
    stretches.removeIf(Stretch::changesNothing);
    stretches.sort(
        Comparator.comparingInt(one -> one.scale() < 1 ? one.axis() : 2 * x.rank() - one.axis()));
    return stretches;
  }

  private float[] scalesOf(long[] sizes, Buffer x, int[] axes) {
    float[] scales = new float[axes.length];
    for (int i = 0; i < axes.length; i++) {
      int size = Shapes.dimension(sizes[i]);
      scales[i] = x.dim(axes[i]) == 0 ? 1 : (float) size / x.dim(axes[i]);
    }
    if (!policy.equals("stretch")) {
      Arrays.sort(scales);
      Arrays.fill(scales, scales[policy.equals("not_larger") ? 0 : scales.length - 1]);
    }
    return scales;
  }

  /** Version 11 has no optional inputs, so exporters write empty tensors for those left out. */
  private static boolean isGiven(Call call, int input) {
    return call.has(input) && call.input(input).size() > 0;
  }

  private static Tensor list(Call call, int input, String name, int count) {
    InputChecks.shaped(name, call.input(input), count);
    return call.valueOf(input);
  }
}
