package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class RecurrentOperators {
  private RecurrentOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "RNN", "ai.rondo::RNNForward" -> node -> ForwardOperator.of(Kind.RNN, node);
      case "GRU", "ai.rondo::GRUForward" -> node -> ForwardOperator.of(Kind.GRU, node);
      case "LSTM", "ai.rondo::LSTMForward" -> node -> ForwardOperator.of(Kind.LSTM, node);
      case "ai.rondo::ProjectedLSTM", "ai.rondo::ProjectedLSTMForward" ->
          node -> ForwardOperator.of(Kind.PROJECTED_LSTM, node);
      case "ai.rondo::SRU", "ai.rondo::SRUForward" -> node -> ForwardOperator.of(Kind.SRU, node);
      case "com.microsoft::DynamicQuantizeLSTM" -> ForwardOperator::quantized;
      case "ai.rondo::RNNGrad" -> node -> GradientStep.operator(Kind.RNN, node);
      case "ai.rondo::GRUGrad" -> node -> GradientStep.operator(Kind.GRU, node);
      case "ai.rondo::LSTMGrad" -> node -> GradientStep.operator(Kind.LSTM, node);
      case "ai.rondo::ProjectedLSTMGrad" ->
          node -> GradientStep.operator(Kind.PROJECTED_LSTM, node);
      case "ai.rondo::SRUGrad" -> node -> GradientStep.operator(Kind.SRU, node);
      default -> null;
    };
  }
}
