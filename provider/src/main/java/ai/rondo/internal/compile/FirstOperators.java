package ai.rondo.internal.compile;

import java.util.HashMap;
import java.util.Map;

/**
 * The standard operators of release 0.1.0, which win over a file's function of the same name.
 *
 * <p>The list is closed. A file's function wins over every operator that was built in later, so
 * that adding one changes neither what a file computes nor its fingerprint.
 */
final class FirstOperators {
  /** Each name, with its first opset if that is above 7. */
  private static final String NAMES =
      """
      Abs Add And ArgMax ArgMin Atan AveragePool BatchNormalization Cast CastLike@15 Ceil Clip
      Concat ConcatFromSequence@11 Constant ConstantOfShape@9 Conv ConvTranspose Cos CumSum@11
      Div Dropout Einsum@12 Elu Equal Erf@9 Exp Expand@8 Flatten Floor GRU Gather
      GatherElements@11 GatherND@11 Gelu@20 Gemm GlobalAveragePool GlobalMaxPool Greater
      GreaterOrEqual@12 HardSigmoid HardSwish@14 Identity If InstanceNormalization IsInf@10
      IsNaN@9 LSTM LayerNormalization@17 LeakyRelu Less LessOrEqual@12 Log LogSoftmax Loop MatMul
      Max MaxPool Mean Min Mod@10 Mul Neg NegativeLogLikelihoodLoss@12 NonZero@9 Not OneHot@9 Or
      PRelu Pad Pow RNN Range@11 Reciprocal ReduceL1 ReduceL2 ReduceLogSumExp ReduceMax
      ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Relu Reshape ReverseSequence@10
      Round@11 Scan@8 ScatterElements@11 ScatterND@11 Selu SequenceAt@11 SequenceConstruct@11
      SequenceEmpty@11 SequenceInsert@11 SequenceLength@11 Shape Sigmoid Sign@9 Sin Size Slice
      Softmax SoftmaxCrossEntropyLoss@12 Softplus Softsign Split SplitToSequence@11 Sqrt Squeeze
      Sub Sum Tanh ThresholdedRelu@10 Tile TopK Transpose Trilu@14 Unsqueeze Where@9 Xor
      ai.onnx.preview.training::Adagrad ai.onnx.preview.training::Adam
      ai.onnx.preview.training::Gradient ai.onnx.preview.training::Momentum
      """;

  private static final Map<String, Integer> FIRST_OPSETS = new HashMap<>();

  static {
    for (String entry : NAMES.strip().split("\\s+", -1)) {
      int at = entry.lastIndexOf('@');
      FIRST_OPSETS.put(
          at < 0 ? entry : entry.substring(0, at),
          at < 0 ? 1 : Integer.parseInt(entry.substring(at + 1)));
    }
  }

  private FirstOperators() {}

  /** Returns whether the list has an operator at an opset of its domain. */
  static boolean contains(String operator, int opset) {
    return FIRST_OPSETS.getOrDefault(operator, Integer.MAX_VALUE) <= opset;
  }
}
