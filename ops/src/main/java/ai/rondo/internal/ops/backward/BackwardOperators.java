package ai.rondo.internal.ops.backward;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.operator.WidenedBytes;
import ai.rondo.internal.ops.control.ControlOperators;
import ai.rondo.internal.ops.elementwise.ElementwiseOperators;
import ai.rondo.internal.ops.product.ProductOperators;
import ai.rondo.internal.ops.shape.ShapeOperators;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class BackwardOperators {

  private BackwardOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "ai.rondo::ConcatGrad" -> ConcatGrad::create;
      case "ai.rondo::FillLike" -> Tracing::fillLike;
      case "ai.rondo::MatMulGrad" -> MatMulGrad::new;
      case "ai.rondo::Positions" -> Tracing::positions;
      case "ai.rondo::ScatterAdd" -> Tracing::scatterAdd;
      case "ai.rondo::Seed" -> node -> BackwardOperators::seed;
      case "ai.rondo::SumTo" -> SumTo::new;
      case "ai.rondo::TapeAppend" -> node -> Tapes::append;
      case "ai.rondo::TapeJoin" -> node -> Tapes::join;
      case "ai.rondo::TapeRead" -> Tapes::read;
      // Standard operators that gradients and lowerings need at opsets older than theirs.
      case "ai.rondo::CastLike" -> ShapeOperators.find("CastLike");
      case "ai.rondo::Einsum" -> ProductOperators.find("Einsum");
      case "ai.rondo::Equal" ->
          WidenedBytes.around(ElementwiseOperators.find("Equal"), WidenedBytes.Overflow.WRAP);
      case "ai.rondo::Expand" -> ShapeOperators.find("Expand");
      case "ai.rondo::GatherElements" -> ShapeOperators.find("GatherElements");
      case "ai.rondo::Reshape" -> ShapeOperators.find("Reshape");
      case "ai.rondo::SequenceEmpty" -> ControlOperators.find("SequenceEmpty");
      case "ai.rondo::SequenceLength" -> ControlOperators.find("SequenceLength");
      case "ai.rondo::Where" -> ElementwiseOperators.find("Where");
      default -> null;
    };
  }

  /** Seed(dY, Y) is dY, once it is seen to have the type and shape of Y. */
  private static Step seed(Call call) {
    Buffer seed = call.input(0);
    Buffer value = call.input(1);
    if (seed.type() != value.type() || !Arrays.equals(seed.shape(), value.shape())) {
      throw new InvalidDataException("the seed is " + seed + ", expected " + value);
    }
    call.view(0, seed, seed.shape());
    return Step.NONE;
  }
}
