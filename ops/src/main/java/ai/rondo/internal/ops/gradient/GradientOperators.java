package ai.rondo.internal.ops.gradient;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Registry;
import ai.rondo.internal.operator.Step;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The registry lines of this package. */
public final class GradientOperators {
  /** Standard operators that gradients need at opsets older than theirs. */
  private static final List<String> BORROWED =
      List.of("CastLike", "Equal", "Expand", "GatherElements", "Reshape", "Where");

  private GradientOperators() {}

  public static void register(Registry registry) {
    for (String operator : BORROWED) {
      registry.add(
          "ai.rondo::" + operator,
          node -> Objects.requireNonNull(registry.find(operator)).create(node));
    }
    registry.add("ai.rondo::ConcatGrad", ConcatGrad::create);
    registry.add("ai.rondo::FillLike", Tracing::fillLike);
    registry.add("ai.rondo::MatMulGrad", MatMulGrad::new);
    registry.add("ai.rondo::Positions", Tracing::positions);
    registry.add("ai.rondo::ScatterAdd", Tracing::scatterAdd);
    registry.add("ai.rondo::Seed", node -> GradientOperators::seed);
    registry.add("ai.rondo::SumTo", SumTo::new);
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
