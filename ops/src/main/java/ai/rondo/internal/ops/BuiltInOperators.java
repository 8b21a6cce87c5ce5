package ai.rondo.internal.ops;

import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.WidenedBytes;
import ai.rondo.internal.operator.WidenedBytes.Overflow;
import ai.rondo.internal.ops.backward.ConcatGrad;
import ai.rondo.internal.ops.backward.MatMulGrad;
import ai.rondo.internal.ops.backward.SumTo;
import ai.rondo.internal.ops.backward.Tapes;
import ai.rondo.internal.ops.backward.Tracing;
import ai.rondo.internal.ops.control.Loop;
import ai.rondo.internal.ops.control.Optionals;
import ai.rondo.internal.ops.control.Scan;
import ai.rondo.internal.ops.control.Sequences;
import ai.rondo.internal.ops.elementwise.ActivationOperators;
import ai.rondo.internal.ops.elementwise.Arithmetic;
import ai.rondo.internal.ops.elementwise.BinaryOperators;
import ai.rondo.internal.ops.elementwise.Conditions;
import ai.rondo.internal.ops.elementwise.Elementary;
import ai.rondo.internal.ops.elementwise.ErrorFunction;
import ai.rondo.internal.ops.elementwise.Mapping;
import ai.rondo.internal.ops.elementwise.Pow;
import ai.rondo.internal.ops.elementwise.Where;
import ai.rondo.internal.ops.learning.ClassLoss;
import ai.rondo.internal.ops.learning.Dropout;
import ai.rondo.internal.ops.learning.Objective;
import ai.rondo.internal.ops.learning.Optimizers;
import ai.rondo.internal.ops.ml.Encoders;
import ai.rondo.internal.ops.ml.Scaler;
import ai.rondo.internal.ops.normalize.BatchNormalization;
import ai.rondo.internal.ops.normalize.GroupNormalization;
import ai.rondo.internal.ops.normalize.LayerNormalization;
import ai.rondo.internal.ops.normalize.Rescalings;
import ai.rondo.internal.ops.normalize.Softmax;
import ai.rondo.internal.ops.normalize.WeightNorm;
import ai.rondo.internal.ops.product.Einsum;
import ai.rondo.internal.ops.product.Gemm;
import ai.rondo.internal.ops.product.MatMul;
import ai.rondo.internal.ops.quantized.IntegerConv;
import ai.rondo.internal.ops.quantized.IntegerMatMul;
import ai.rondo.internal.ops.quantized.LinearQuantization;
import ai.rondo.internal.ops.quantized.Ports;
import ai.rondo.internal.ops.random.Draws;
import ai.rondo.internal.ops.recurrent.ForwardOperator;
import ai.rondo.internal.ops.recurrent.GradientStep;
import ai.rondo.internal.ops.recurrent.Kind;
import ai.rondo.internal.ops.reduce.ArgExtreme;
import ai.rondo.internal.ops.reduce.Cumulative;
import ai.rondo.internal.ops.reduce.Reduce;
import ai.rondo.internal.ops.reduce.Reduction;
import ai.rondo.internal.ops.reduce.TopK;
import ai.rondo.internal.ops.resize.GridSample;
import ai.rondo.internal.ops.resize.Resize;
import ai.rondo.internal.ops.shape.Blocks;
import ai.rondo.internal.ops.shape.Cast;
import ai.rondo.internal.ops.shape.Compress;
import ai.rondo.internal.ops.shape.Concat;
import ai.rondo.internal.ops.shape.Gather;
import ai.rondo.internal.ops.shape.Generators;
import ai.rondo.internal.ops.shape.Pad;
import ai.rondo.internal.ops.shape.Rearrangements;
import ai.rondo.internal.ops.shape.Scatter;
import ai.rondo.internal.ops.shape.Slice;
import ai.rondo.internal.ops.shape.Split;
import ai.rondo.internal.ops.shape.Views;
import ai.rondo.internal.ops.signal.Dft;
import ai.rondo.internal.ops.signal.SignalTables;
import ai.rondo.internal.ops.signal.Stft;
import ai.rondo.internal.ops.stateful.CausalConv;
import ai.rondo.internal.ops.stateful.CausalConvGrad;
import ai.rondo.internal.ops.stateful.LinearAttention;
import ai.rondo.internal.ops.stateful.LinearAttentionGrad;
import ai.rondo.internal.ops.window.AveragePool;
import ai.rondo.internal.ops.window.Col2Im;
import ai.rondo.internal.ops.window.Conv;
import ai.rondo.internal.ops.window.ConvGrad;
import ai.rondo.internal.ops.window.GlobalPool;
import ai.rondo.internal.ops.window.MaxPool;
import ai.rondo.internal.ops.window.PoolGrad;
import ai.rondo.internal.schema.Domains;
import org.jspecify.annotations.Nullable;

/**
 * The registry of every built-in operator, listed by family. It is made of switches rather than a
 * table, so that a fresh JVM loads only the operators that its model uses.
 *
 * <p>The families that compute on integers do so in {@code long[]}, so {@link WidenedBytes} widens
 * their int8 and uint8 inputs. Some standard operators also have a name in {@code ai.rondo},
 * because gradients and lowerings need them at opsets older than theirs.
 */
public final class BuiltInOperators {
  private BuiltInOperators() {}

  /**
   * Returns the factory for every version of an operator such as {@code ai.rondo::SRU}, or null.
   */
  public static Operator.@Nullable Factory find(String fullName) {
    // A case label must be a constant, which Domains.RONDO is not, so labels leave that domain out.
    String operator =
        fullName.startsWith(Domains.own(""))
            ? fullName.substring(Domains.RONDO.length())
            : fullName;
    Operator.Factory factory = arithmetic(operator);
    if (factory != null) {
      return WidenedBytes.around(factory, Overflow.WRAP);
    }
    factory = reductions(operator);
    return factory != null ? WidenedBytes.around(factory, Overflow.CLAMP) : others(operator);
  }

  /** Element-wise operators, products and losses. A result that bytes cannot hold wraps around. */
  private static Operator.@Nullable Factory arithmetic(String operator) {
    return switch (operator) {
      case "Add" -> BinaryOperators.of(Arithmetic.ADD);
      case "Div" -> BinaryOperators.of(Arithmetic.DIVIDE);
      case "Max" -> BinaryOperators.of(Arithmetic.MAX);
      case "Mean" -> BinaryOperators::mean;
      case "Min" -> BinaryOperators.of(Arithmetic.MIN);
      case "Mod" -> BinaryOperators::mod;
      case "Mul" -> BinaryOperators.of(Arithmetic.MULTIPLY);
      case "Pow" -> node -> new Pow(node.backend());
      case "Sub" -> BinaryOperators.of(Arithmetic.SUBTRACT);
      case "Sum" -> BinaryOperators.of(Arithmetic.ADD);
      // Bools are held as 0 and 1, so And is their minimum and Or their maximum.
      case "And" -> BinaryOperators.of(Arithmetic.MIN);
      case "Equal", "::Equal" -> Conditions.comparison(Conditions.EQUAL);
      case "Greater" -> Conditions.comparison(Conditions.GREATER);
      case "GreaterOrEqual" -> Conditions.comparison(Conditions.GREATER | Conditions.EQUAL);
      case "IsInf" -> Conditions::isInf;
      case "IsNaN" -> Conditions::isNaN;
      case "Less" -> Conditions.comparison(Conditions.LESS);
      case "LessOrEqual" -> Conditions.comparison(Conditions.LESS | Conditions.EQUAL);
      case "Not" -> node -> call -> Mapping.onIntegers(call, x -> 1 - x);
      case "Or" -> BinaryOperators.of(Arithmetic.MAX);
      case "Where", "::Where" -> node -> Where::prepare;
      case "Xor" -> BinaryOperators.of(Arithmetic.XOR);
      case "Abs" -> Elementary.ABS;
      case "Acos" -> Elementary.ACOS;
      case "Acosh" -> Elementary.ACOSH;
      case "Asin" -> Elementary.ASIN;
      case "Asinh" -> Elementary.ASINH;
      case "Atan" -> Elementary.ATAN;
      case "Atanh" -> Elementary.ATANH;
      case "Ceil" -> Elementary.CEIL;
      case "Cos" -> Elementary.COS;
      case "Cosh" -> Elementary.COSH;
      case "Erf" -> ErrorFunction::erf;
      case "Exp" -> Elementary.EXP;
      case "Floor" -> Elementary.FLOOR;
      case "Log" -> Elementary.LOG;
      case "Neg" -> Elementary.NEG;
      case "Reciprocal" -> Elementary.RECIPROCAL;
      case "Round" -> Elementary.ROUND;
      case "Sign" -> Elementary.SIGN;
      case "Sin" -> Elementary.SIN;
      case "Sinh" -> Elementary.SINH;
      case "Sqrt" -> Elementary.SQRT;
      case "Tan" -> Elementary.TAN;

      case "Celu" -> ActivationOperators::celu;
      case "Clip" -> ActivationOperators::clip;
      case "Elu" -> ActivationOperators::elu;
      case "Gelu", "::Gelu", "com.microsoft::Gelu" -> ErrorFunction::gelu;
      case "HardSigmoid" -> ActivationOperators::hardSigmoid;
      case "HardSwish" -> Elementary.HARD_SWISH;
      case "LeakyRelu" -> ActivationOperators::leakyRelu;
      case "Mish" -> ActivationOperators::mish;
      case "PRelu" -> BinaryOperators::pRelu;
      case "Relu" -> Elementary.RELU;
      case "Selu" -> ActivationOperators::selu;
      case "Shrink" -> ActivationOperators::shrink;
      case "Sigmoid" -> Elementary.SIGMOID;
      case "Softplus" -> ActivationOperators::softplus;
      case "Softsign" -> Elementary.SOFTSIGN;
      case "Swish", "com.microsoft::QuickGelu" -> ActivationOperators::swish;
      case "Tanh" -> Elementary.TANH;
      case "ThresholdedRelu" -> ActivationOperators::thresholdedRelu;

      case "Einsum", "::Einsum" -> Einsum::new;
      case "Gemm" -> Gemm::new;
      case "MatMul" -> MatMul::new;

      case "Dropout" -> Dropout::standard;
      case "NegativeLogLikelihoodLoss" -> node -> new ClassLoss(node, /* softmax= */ false);
      case "SoftmaxCrossEntropyLoss" -> node -> new ClassLoss(node, /* softmax= */ true);
      case "ai.onnx.preview.training::Adagrad" -> Optimizers::adagrad;
      case "ai.onnx.preview.training::Adam" -> Optimizers::adam;
      case "ai.onnx.preview.training::Momentum" -> Optimizers::momentum;
      case "::Objective" -> Objective::create;
      case "::SeededDropout" -> Dropout::seeded;
      default -> null;
    };
  }

  /** Reductions, convolutions and pools. The extreme of no bytes is the end of their range. */
  private static Operator.@Nullable Factory reductions(String operator) {
    return switch (operator) {
      case "ArgMax" -> node -> new ArgExtreme(node, /* largest= */ true);
      case "ArgMin" -> node -> new ArgExtreme(node, /* largest= */ false);
      case "CumProd" -> node -> new Cumulative(node, /* multiplies= */ true);
      case "CumSum" -> node -> new Cumulative(node, /* multiplies= */ false);
      case "ReduceL1" -> Reduce.of(Reduction.L1);
      case "ReduceL2" -> Reduce.of(Reduction.L2);
      case "ReduceLogSum" -> Reduce.of(Reduction.LOG_SUM);
      case "ReduceLogSumExp" -> Reduce.of(Reduction.LOG_SUM_EXP);
      case "ReduceMax" -> Reduce.of(Reduction.MAX);
      case "ReduceMean" -> Reduce.of(Reduction.MEAN);
      case "ReduceMin" -> Reduce.of(Reduction.MIN);
      case "ReduceProd" -> Reduce.of(Reduction.PRODUCT);
      case "ReduceSum" -> Reduce.of(Reduction.SUM);
      case "ReduceSumSquare" -> Reduce.of(Reduction.SUM_SQUARE);
      case "TopK" -> TopK::create;

      case "AveragePool" -> AveragePool::create;
      case "Col2Im" -> node -> new Col2Im(node)::forward;
      case "Conv" -> node -> new Conv(node, /* transposed= */ false, /* packs= */ true);
      case "ConvTranspose" -> node -> new Conv(node, /* transposed= */ true, /* packs= */ true);
      case "GlobalAveragePool" -> node -> new GlobalPool(node.backend(), Reduction.MEAN);
      case "GlobalMaxPool" -> node -> new GlobalPool(node.backend(), Reduction.MAX);
      case "MaxPool" -> MaxPool::create;
      case "::AveragePoolGrad" -> node -> new PoolGrad(node, /* max= */ false);
      case "::Col2ImGrad" -> node -> new Col2Im(node)::gradient;
      case "::ConvGrad" -> node -> new ConvGrad(node, /* transposed= */ false);
      case "::ConvTransposeGrad" -> node -> new ConvGrad(node, /* transposed= */ true);
      case "::MaxPoolGrad" -> node -> new PoolGrad(node, /* max= */ true);
      default -> null;
    };
  }

  /** The operators that take bytes as they are, or take none. */
  private static Operator.@Nullable Factory others(String operator) {
    return switch (operator) {
      case "Cast" -> Cast::cast;
      case "CastLike", "::CastLike" -> Cast::castLike;
      case "Compress" -> Compress::new;
      case "Concat" -> Concat::create;
      case "ConstantOfShape" -> Generators::constantOfShape;
      case "DepthToSpace" -> Blocks::depthToSpace;
      case "Expand", "::Expand" -> node -> Rearrangements::expand;
      case "EyeLike" -> Generators::eyeLike;
      case "Flatten" -> Views::flatten;
      case "Gather" -> Gather::slices;
      case "GatherElements", "::GatherElements" -> Gather::elements;
      case "GatherND" -> Gather::tuples;
      case "Identity" -> node -> Views::identity;
      case "NonZero" -> node -> Generators::nonZero;
      case "OneHot" -> Generators::oneHot;
      case "Pad" -> Pad::new;
      case "Range" -> Generators::range;
      case "Reshape", "::Reshape" -> Views::reshape;
      case "ReverseSequence" -> Rearrangements::reverseSequence;
      case "ScatterElements" -> Scatter::elements;
      case "ScatterND" -> Scatter::tuples;
      case "Shape" -> Generators::shape;
      case "Size" -> node -> Generators::size;
      case "Slice", "::Slice" -> Slice::create;
      case "SpaceToDepth" -> Blocks::spaceToDepth;
      case "Split" -> Split::create;
      case "Squeeze" -> Views::squeeze;
      case "Tile" -> node -> Rearrangements::tile;
      case "Transpose" -> Rearrangements::transpose;
      case "Trilu" -> Rearrangements::trilu;
      case "Unsqueeze" -> Views::unsqueeze;

      case "RNN", "::RNNForward" -> node -> ForwardOperator.of(Kind.RNN, node);
      case "GRU", "::GRUForward" -> node -> ForwardOperator.of(Kind.GRU, node);
      case "LSTM", "::LSTMForward" -> node -> ForwardOperator.of(Kind.LSTM, node);
      case "::ProjectedLSTM", "::ProjectedLSTMForward" ->
          node -> ForwardOperator.of(Kind.PROJECTED_LSTM, node);
      case "::SRU", "::SRUForward" -> node -> ForwardOperator.of(Kind.SRU, node);
      case "com.microsoft::DynamicQuantizeLSTM" -> ForwardOperator::quantized;
      case "LinearAttention" -> node -> new LinearAttention(node, /* standard= */ true);
      case "com.microsoft::LinearAttention" ->
          node -> new LinearAttention(node, /* standard= */ false);
      case "CausalConvWithState" -> node -> new CausalConv(node, /* standard= */ true);
      case "com.microsoft::CausalConvWithState" ->
          node -> new CausalConv(node, /* standard= */ false);
      case "::LinearAttentionGrad" -> LinearAttentionGrad::new;
      case "::CausalConvWithStateGrad" -> CausalConvGrad::new;
      case "::RNNGrad" -> node -> GradientStep.operator(Kind.RNN, node);
      case "::GRUGrad" -> node -> GradientStep.operator(Kind.GRU, node);
      case "::LSTMGrad" -> node -> GradientStep.operator(Kind.LSTM, node);
      case "::ProjectedLSTMGrad" -> node -> GradientStep.operator(Kind.PROJECTED_LSTM, node);
      case "::SRUGrad" -> node -> GradientStep.operator(Kind.SRU, node);

      case "BatchNormalization" -> BatchNormalization::new;
      case "GroupNormalization" -> GroupNormalization::ofGroups;
      case "Hardmax" -> Rescalings::hardmax;
      case "InstanceNormalization" -> GroupNormalization::ofInstances;
      case "LayerNormalization" -> node -> new LayerNormalization(node, /* centers= */ true);
      case "LogSoftmax" -> node -> new Softmax(node, /* logarithmic= */ true);
      case "LpNormalization" -> Rescalings::byNorm;
      case "MeanVarianceNormalization" -> Rescalings::byMoments;
      case "RMSNormalization", "SimplifiedLayerNormalization" ->
          node -> new LayerNormalization(node, /* centers= */ false);
      case "Softmax" -> node -> new Softmax(node, /* logarithmic= */ false);
      case "::WeightNorm" -> node -> new WeightNorm(node)::forward;
      case "::WeightNormGrad" -> node -> new WeightNorm(node)::gradient;

      case "Loop" -> Loop::create;
      case "Scan" -> Scan::new;
      case "ConcatFromSequence" -> Sequences::concat;
      case "Optional" -> node -> Optionals::make;
      case "OptionalGetElement" -> node -> Optionals::element;
      case "OptionalHasElement" -> node -> Optionals::hasElement;
      case "SequenceAt" -> node -> Sequences::at;
      case "SequenceConstruct" -> node -> Sequences::construct;
      case "SequenceEmpty", "::SequenceEmpty" -> Sequences::empty;
      case "SequenceErase" -> node -> Sequences::erase;
      case "SequenceInsert" -> node -> Sequences::insert;
      case "SequenceLength", "::SequenceLength" -> node -> Sequences::length;
      case "SplitToSequence" -> Sequences::split;

      case "::ConcatGrad" -> ConcatGrad::create;
      case "::FillLike" -> Tracing::fillLike;
      case "::MatMulGrad" -> node -> new MatMulGrad(node.backend());
      case "::Positions" -> Tracing::positions;
      case "::ScatterAdd" -> Tracing::scatterAdd;
      case "::Seed" -> node -> Tracing::seed;
      case "::SumTo" -> node -> new SumTo(node.backend());
      case "::TapeAppend" -> node -> Tapes::append;
      case "::TapeJoin" -> node -> Tapes::join;
      case "::TapeRead" -> Tapes::read;

      case "QuantizeLinear", "com.microsoft::QuantizeLinear" -> LinearQuantization::quantize;
      case "DequantizeLinear", "com.microsoft::DequantizeLinear" -> LinearQuantization::dequantize;
      case "DynamicQuantizeLinear" -> LinearQuantization::dynamic;
      case "MatMulInteger" -> node -> new IntegerMatMul(node, Ports.INTEGER);
      case "QLinearMatMul" -> node -> new IntegerMatMul(node, Ports.Q_LINEAR);
      case "com.microsoft::MatMulIntegerToFloat" -> node -> new IntegerMatMul(node, Ports.TO_FLOAT);
      case "com.microsoft::DynamicQuantizeMatMul" -> node -> new IntegerMatMul(node, Ports.DYNAMIC);
      case "com.microsoft::QGemm" -> node -> new IntegerMatMul(node, Ports.Q_GEMM);
      case "ConvInteger" -> node -> new IntegerConv(node, Ports.INTEGER);
      case "QLinearConv" -> node -> new IntegerConv(node, Ports.Q_LINEAR);

      case "BlackmanWindow" -> SignalTables.cosineWindow(0.42, 0.5, 0.08);
      case "DFT" -> node -> new Dft(node)::forward;
      case "HammingWindow" -> SignalTables.cosineWindow(25.0 / 46, 21.0 / 46, 0);
      case "HannWindow" -> SignalTables.cosineWindow(0.5, 0.5, 0);
      case "MelWeightMatrix" -> SignalTables::mel;
      case "STFT" -> Stft::forward;
      case "::DFTGrad" -> node -> new Dft(node)::gradient;
      case "::STFTGrad" -> Stft::gradient;

      case "GridSample" -> node -> new GridSample(node)::forward;
      case "Resize" -> node -> new Resize(node)::forward;
      case "::GridSampleGrad" -> node -> new GridSample(node)::gradient;
      case "::ResizeGrad" -> node -> new Resize(node)::gradient;

      case "Bernoulli" -> Draws::bernoulli;
      case "Multinomial" -> Draws::multinomial;
      case "RandomNormal", "RandomNormalLike" -> Draws::normal;
      case "RandomUniform", "RandomUniformLike" -> Draws::uniform;

      case "ai.onnx.ml::CategoryMapper" -> Encoders::categoryMapper;
      case "ai.onnx.ml::LabelEncoder" -> Encoders::labelEncoder;
      case "ai.onnx.ml::Scaler" -> Scaler::new;
      default -> null;
    };
  }
}
