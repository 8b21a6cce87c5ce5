package ai.rondo.internal.fuse;

import static ai.rondo.internal.graph.Pattern.any;
import static ai.rondo.internal.graph.Pattern.either;
import static ai.rondo.internal.graph.Pattern.floats;
import static ai.rondo.internal.graph.Pattern.op;

import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Match;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Patch;
import ai.rondo.internal.graph.Pattern;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Moves a batch normalisation into the weights and bias of the convolution before it. */
final class ConvolutionFusion {
  private static final float DEFAULT_EPSILON = 1e-5f;

  private static final Pattern WEIGHTS = floats();
  private static final Pattern PLAIN = op("Conv", any(), WEIGHTS);
  private static final Pattern CONVOLUTION = either(PLAIN, op("ConvTranspose", any(), WEIGHTS));
  private static final Pattern NORMALIZED = op("BatchNormalization", CONVOLUTION);

  private ConvolutionFusion() {}

  static @Nullable Node withBatchNormalization(Node norm, Patch patch) {
    List<Match> matches = NORMALIZED.fusible(norm, patch.index());
    if (matches.isEmpty()) {
      return null;
    }
    Node conv = matches.get(0).node(CONVOLUTION);
    Tensor weights = matches.get(0).constant(WEIGHTS);
    boolean plain = matches.get(0).has(PLAIN);
    boolean inference =
        norm.outputs().size() == 1
            && Nodes.integer(norm, "training_mode", 0) == 0
            && Nodes.integer(norm, "spatial", 1) == 1;
    if (weights.size() == 0 || weights.shape().length < 3 || !inference) {
      return null;
    }
    // Conv's weights are [M, C/group, ...] and ConvTranspose's [C, M/group, ...].
    int[] shape = weights.shape();
    long groups = Nodes.integer(conv, "group", 1);
    if (groups < 1 || shape[0] % groups != 0) {
      return null;
    }
    int channels = plain ? shape[0] : shape[1] * (int) groups;
    float[] scale = perChannel(patch, norm.input(1), channels);
    float[] shift = perChannel(patch, norm.input(2), channels);
    float[] mean = perChannel(patch, norm.input(3), channels);
    float[] variance = perChannel(patch, norm.input(4), channels);
    float[] bias =
        conv.input(2).isEmpty() ? new float[channels] : perChannel(patch, conv.input(2), channels);
    if (scale == null || shift == null || mean == null || variance == null || bias == null) {
      return null;
    }

    double epsilon = Nodes.real(norm, "epsilon", DEFAULT_EPSILON);
    double[] factors = new double[channels];
    for (int c = 0; c < channels; c++) {
      factors[c] = scale[c] / Math.sqrt(variance[c] + epsilon);
      bias[c] = (float) (((double) bias[c] - mean[c]) * factors[c] + shift[c]);
    }
    if (!Arrays.stream(factors).allMatch(Double::isFinite)) {
      return null;
    }
    float[] scaled = weights.toFloatArray();
    int taps = Shapes.size(shape, 2, shape.length);
    for (int row = 0, at = 0; row < shape[0]; row++) {
      int group = row / (shape[0] / (int) groups);
      for (int column = 0; column < shape[1]; column++) {
        double factor = factors[plain ? row : group * shape[1] + column];
        for (int tap = 0; tap < taps; tap++, at++) {
          scaled[at] = (float) (scaled[at] * factor);
        }
      }
    }
    return conv.withInputs(
            List.of(
                conv.input(0),
                patch.constant(conv.input(1), Tensor.wrap(scaled, shape)),
                patch.constant(norm.input(2), Tensor.wrap(bias, channels))))
        .withOutputs(norm.outputs());
  }

  private static float @Nullable [] perChannel(Patch patch, String name, int channels) {
    Tensor constant = patch.index().constant(name);
    return constant != null
            && constant.type() == ElementType.FLOAT
            && Arrays.equals(constant.shape(), new int[] {channels})
        ? constant.toFloatArray()
        : null;
  }
}
