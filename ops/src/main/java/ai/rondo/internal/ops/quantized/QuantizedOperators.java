package ai.rondo.internal.ops.quantized;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class QuantizedOperators {
  private QuantizedOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "QuantizeLinear" -> LinearQuantization::quantize;
      case "DequantizeLinear" -> LinearQuantization::dequantize;
      case "DynamicQuantizeLinear" -> LinearQuantization::dynamic;
      case "MatMulInteger" -> node -> new IntegerMatMul(node, Ports.INTEGER);
      case "QLinearMatMul" -> node -> new IntegerMatMul(node, Ports.Q_LINEAR);
      case "com.microsoft::MatMulIntegerToFloat" -> node -> new IntegerMatMul(node, Ports.TO_FLOAT);
      case "com.microsoft::DynamicQuantizeMatMul" -> node -> new IntegerMatMul(node, Ports.DYNAMIC);
      case "com.microsoft::QGemm" -> node -> new IntegerMatMul(node, Ports.Q_GEMM);
      case "ConvInteger" -> node -> new IntegerConv(node, Ports.INTEGER);
      case "QLinearConv" -> node -> new IntegerConv(node, Ports.Q_LINEAR);
      default -> null;
    };
  }
}
