package ai.rondo.internal.fuse;

import static ai.rondo.internal.graph.Pattern.any;
import static ai.rondo.internal.graph.Pattern.commutative;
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

/**
 * Moves what scales or shifts each channel of a convolution's result into its weights and bias: a
 * batch normalisation, or a product or sum with a constant.
 */
final class ConvolutionFusion {
  private static final float DEFAULT_EPSILON = 1e-5f;

  private static final Pattern WEIGHTS = floats();
  private static final Pattern OPERAND = floats();
  private static final Pattern CONVOLUTION =
      either(op("Conv", any(), WEIGHTS), op("ConvTranspose", any(), WEIGHTS));

  private final Patch patch;
  private final Node conv;
  private final Tensor weights;
  private final boolean transposed;
  private final int groups;
  private final float[] bias;

  private ConvolutionFusion(Patch patch, Node conv, Tensor weights, int groups, float[] bias) {
    this.patch = patch;
    this.conv = conv;
    this.weights = weights;
    this.transposed = conv.operator().equals("ConvTranspose");
    this.groups = groups;
    this.bias = bias;
  }

  /** Returns null unless the matched convolution has sound, constant parameters. */
  private static @Nullable ConvolutionFusion of(Match match, Patch patch) {
    Node conv = match.node(CONVOLUTION);
    Tensor weights = match.constant(WEIGHTS);
    int[] shape = weights.shape();
    long groups = Nodes.integer(conv, "group", 1);
    if (EpilogueFusion.isFinished(conv)
        || weights.size() == 0
        || shape.length < 3
        || groups < 1
        || shape[0] % groups != 0) {
      return null;
    }
    // Conv's weights are [M, C/group, ...] and ConvTranspose's [C, M/group, ...].
    int channels = conv.operator().equals("Conv") ? shape[0] : shape[1] * (int) groups;
    float[] bias =
        conv.input(2).isEmpty() ? new float[channels] : perChannel(patch, conv.input(2), channels);
    return bias == null ? null : new ConvolutionFusion(patch, conv, weights, (int) groups, bias);
  }

  static @Nullable Node withBatchNormalization(Node norm, Patch patch) {
    boolean inference =
        norm.outputs().size() == 1
            && Nodes.integer(norm, "training_mode", 0) == 0
            && Nodes.integer(norm, "spatial", 1) == 1;
    List<Match> matches = op("BatchNormalization", CONVOLUTION).fusible(norm, patch.index());
    ConvolutionFusion fusion = inference && !matches.isEmpty() ? of(matches.get(0), patch) : null;
    return fusion == null ? null : fusion.normalized(norm);
  }

  /** Takes an Add or a Mul. */
  static @Nullable Node withArithmetic(Node node, Patch patch) {
    Pattern pattern = commutative(node.operator(), CONVOLUTION, OPERAND);
    List<Match> matches = pattern.fusible(node, patch.index());
    ConvolutionFusion fusion = matches.isEmpty() ? null : of(matches.get(0), patch);
    return fusion == null ? null : fusion.combined(node, matches.get(0).constant(OPERAND));
  }

  private @Nullable Node normalized(Node norm) {
    float[] scale = perChannel(patch, norm.input(1), bias.length);
    float[] shift = perChannel(patch, norm.input(2), bias.length);
    float[] mean = perChannel(patch, norm.input(3), bias.length);
    float[] variance = perChannel(patch, norm.input(4), bias.length);
    if (scale == null || shift == null || mean == null || variance == null) {
      return null;
    }
    double epsilon = Nodes.real(norm, "epsilon", DEFAULT_EPSILON);
    double[] factors = new double[bias.length];
    for (int c = 0; c < bias.length; c++) {
      factors[c] = scale[c] / Math.sqrt(variance[c] + epsilon);
      bias[c] = (float) (((double) bias[c] - mean[c]) * factors[c] + shift[c]);
    }
    return scaled(norm, factors);
  }

  private @Nullable Node combined(Node node, Tensor operand) {
    int[] shape = operand.shape();
    int channelAxis = shape.length - weights.shape().length + 1;
    boolean byChannel =
        channelAxis >= 0 && channelAxis < shape.length && shape[channelAxis] == bias.length;
    if (channelAxis > 1 || operand.size() != (byChannel ? bias.length : 1)) {
      return null;
    }
    boolean sum = node.operator().equals("Add");
    float[] values = operand.toFloatArray();
    double[] factors = new double[bias.length];
    for (int c = 0; c < bias.length; c++) {
      float value = values[byChannel ? c : 0];
      factors[c] = value;
      bias[c] = sum ? bias[c] + value : bias[c] * value;
    }
    return sum ? replacing(node, conv.input(1)) : scaled(node, factors);
  }

  private @Nullable Node scaled(Node last, double[] factors) {
    for (double factor : factors) {
      if (!Double.isFinite(factor)) {
        return null;
      }
    }
    int[] shape = weights.shape();
    float[] scaled = weights.toFloatArray();
    int taps = Shapes.size(shape, 2, shape.length);
    for (int row = 0, at = 0; row < shape[0]; row++) {
      int group = row / (shape[0] / groups);
      for (int column = 0; column < shape[1]; column++) {
        double factor = factors[transposed ? group * shape[1] + column : row];
        for (int tap = 0; tap < taps; tap++, at++) {
          scaled[at] = (float) (scaled[at] * factor);
        }
      }
    }
    return replacing(last, patch.constant(conv.input(1), Tensor.wrap(scaled, shape)));
  }

  private Node replacing(Node last, String newWeights) {
    String newBias = patch.constant(conv.input(1) + "_bias", Tensor.wrap(bias, bias.length));
    return conv.withInputs(List.of(conv.input(0), newWeights, newBias)).withOutputs(last.outputs());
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
