package ai.rondo.internal.fuse;

import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Moves a batch normalisation into the weights and bias of the convolution before it. */
final class ConvolutionFusion {
  private static final float DEFAULT_EPSILON = 1e-5f;

  private ConvolutionFusion() {}

  static @Nullable Node withBatchNormalization(Node norm, Neighbours neighbours) {
    Node plain = neighbours.soleProducer(norm.input(0), "Conv");
    Node conv = plain != null ? plain : neighbours.soleProducer(norm.input(0), "ConvTranspose");
    Tensor weights = conv == null ? null : neighbours.floats(conv.input(1));
    boolean inference =
        norm.outputs().size() == 1
            && Nodes.integer(norm, "training_mode", 0) == 0
            && Nodes.integer(norm, "spatial", 1) == 1;
    if (conv == null
        || weights == null
        || weights.size() == 0
        || weights.shape().length < 3
        || !inference) {
      return null;
    }
    // Conv's weights are [M, C/group, ...] and ConvTranspose's [C, M/group, ...].
    int[] shape = weights.shape();
    long groups = Nodes.integer(conv, "group", 1);
    if (groups < 1 || shape[0] % groups != 0) {
      return null;
    }
    int channels = plain != null ? shape[0] : shape[1] * (int) groups;
    float[] scale = perChannel(neighbours, norm.input(1), channels);
    float[] shift = perChannel(neighbours, norm.input(2), channels);
    float[] mean = perChannel(neighbours, norm.input(3), channels);
    float[] variance = perChannel(neighbours, norm.input(4), channels);
    float[] bias =
        conv.input(2).isEmpty()
            ? new float[channels]
            : perChannel(neighbours, conv.input(2), channels);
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
        double factor = factors[plain != null ? row : group * shape[1] + column];
        for (int tap = 0; tap < taps; tap++, at++) {
          scaled[at] = (float) (scaled[at] * factor);
        }
      }
    }
    return conv.withInputs(
            List.of(
                conv.input(0),
                neighbours.addConstant(conv.input(1), Tensor.wrap(scaled, shape)),
                neighbours.addConstant(norm.input(2), Tensor.wrap(bias, channels))))
        .withOutputs(norm.outputs());
  }

  private static float @Nullable [] perChannel(Neighbours neighbours, String name, int channels) {
    Tensor constant = neighbours.floats(name);
    return constant != null && Arrays.equals(constant.shape(), new int[] {channels})
        ? constant.toFloatArray()
        : null;
  }
}
