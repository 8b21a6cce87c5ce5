package ai.rondo.models;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.network.LayerParameters;
import ai.rondo.internal.network.Weight;
import ai.rondo.tensor.Tensor;
import java.util.List;

/**
 * The trained weights of one recurrent layer, from arrays in another library's layout. They are
 * copied and converted to float. I is the input size, H the hidden size and D the number of
 * directions. A shape that doesn't fit gives an {@link InvalidDataException}.
 */
public final class LayerWeights {
  private final LayerParameters parameters;

  LayerWeights(LayerParameters parameters) {
    this.parameters = parameters;
  }

  /**
   * Takes one direction of PyTorch's nn.RNN (k = 1), nn.GRU (k = 3) or nn.LSTM (k = 4).
   *
   * @param input {@code weight_ih}, [k·H,I]
   * @param recurrent {@code weight_hh}, [k·H,H]
   * @param inputBias {@code bias_ih}, [k·H]
   * @param recurrentBias {@code bias_hh}, [k·H]
   */
  public static LayerWeights pytorch(
      Tensor input, Tensor recurrent, Tensor inputBias, Tensor recurrentBias) {
    return pytorch(input, recurrent, List.of(inputBias, recurrentBias));
  }

  /** Takes {@code weight_ih} [k·H,I] and {@code weight_hh} [k·H,H] of a layer with no biases. */
  public static LayerWeights pytorch(Tensor input, Tensor recurrent) {
    return pytorch(input, recurrent, List.of());
  }

  private static LayerWeights pytorch(Tensor input, Tensor recurrent, List<Tensor> biases) {
    return new LayerWeights(
        LayerParameters.fromPyTorch(
            Weight.of("weight_ih", input), Weight.of("weight_hh", recurrent), biases, null));
  }

  /**
   * Takes one direction of an nn.LSTM with {@code proj_size} P.
   *
   * @param input {@code weight_ih}, [4H,I]
   * @param recurrent {@code weight_hh}, [4H,P]
   * @param projection {@code weight_hr}, [P,H]
   * @param biases {@code bias_ih} and {@code bias_hh}, each [4H], or neither
   * @since 0.2.0
   */
  public static LayerWeights pytorchProjected(
      Tensor input, Tensor recurrent, Tensor projection, Tensor... biases) {
    if (biases.length != 0 && biases.length != 2) {
      throw new InvalidDataException(
          "the number of biases is "
              + biases.length
              + ", expected bias_ih and bias_hh, or neither");
    }
    return new LayerWeights(
        LayerParameters.fromPyTorch(
            Weight.of("weight_ih", input),
            Weight.of("weight_hh", recurrent),
            List.of(biases),
            Weight.of("weight_hr", projection)));
  }

  /** Takes the weight [I,3H] and bias [2H] of ND4J's {@code sruCell}, where I = H. */
  public static LayerWeights nd4jSruCell(Tensor weight, Tensor bias) {
    return new LayerWeights(
        LayerParameters.fromSruBlocks(Weight.of("the weight", weight).transposed(), bias));
  }

  /**
   * Takes the weight [3H,I] and bias [2H] of ND4J's {@code sru}, where I = H. Its data is {@link
   * SequenceLayout#TIME_LAST} and its mask is {@link RecurrentStack.Mask#INPUT}.
   */
  public static LayerWeights nd4jSru(Tensor weight, Tensor bias) {
    return new LayerWeights(LayerParameters.fromSruBlocks(Weight.of("the weight", weight), bias));
  }

  /**
   * Takes both directions of ND4J's {@code sru_bi}: the interleaved weight [I,6H] and the bias
   * [4H], where I = 2H. Its mask is {@link RecurrentStack.Mask#INPUT_AND_CELL}.
   */
  public static LayerWeights nd4jSruBi(Tensor weight, Tensor bias) {
    return new LayerWeights(
        LayerParameters.fromSruInterleaved(Weight.of("the weight", weight), bias, null, 2, 1));
  }

  /** Returns a bidirectional layer, of which these are the forward weights. */
  public LayerWeights andReverse(LayerWeights reverse) {
    return new LayerWeights(parameters.andReverse(reverse.parameters));
  }

  LayerParameters parameters() {
    return parameters;
  }

  @Override
  public String toString() {
    return parameters.toString();
  }
}
