package ai.rondo.internal.ops.learning;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.ops.random.SplitMix;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;

/**
 * Dropout: a view at inference, a random mask in training.
 *
 * <p>Whether an element is dropped depends only on the seed and on its index, so the operator keeps
 * no state: a node with a seed draws the same mask on every run.
 */
public final class Dropout {
  private static final int FIRST_VERSION_WITH_BOOL_MASK = 10;
  private static final double DEFAULT_RATIO = 0.5;

  private Dropout() {}

  /** The standard operator. Before opset 12 it has no training mode. */
  public static Operator standard(NodeDefinition node) {
    Attributes attributes = node.attributes();
    attributes.acceptWithoutEffect("ratio");
    boolean seeded = attributes.has("seed");
    long seed = attributes.getLong("seed", 0);
    boolean boolMask = node.version() >= FIRST_VERSION_WITH_BOOL_MASK;
    Tensor mode = node.has(2) ? node.constant(2) : null;
    boolean mayDrop = node.has(2) && (mode == null || number("training_mode", mode) != 0);
    Operator operator =
        call -> {
          if (call.has(2) && number("training_mode", call.valueOf(2)) != 0) {
            return drop(call, seeded ? () -> seed : () -> ThreadLocalRandom.current().nextLong());
          }
          Buffer x = call.input(0);
          call.view(0, x, x.shape());
          if (!call.wants(1)) {
            return Step.NONE;
          }
          Buffer mask = call.output(1, boolMask ? ElementType.BOOL : x.type(), x.shape());
          return () -> {
            for (int i = 0; i < mask.size(); i++) {
              mask.set(i, 1);
            }
          };
        };
    return mayDrop ? Operator.random(operator) : operator;
  }

  /** {@code ai.rondo::SeededDropout}: always in training, with a seed that is an input. */
  public static Operator seeded(NodeDefinition node) {
    long stream = node.attributes().getLong("stream");
    return call -> {
      Buffer seed = InputChecks.scalar("seed", call.input(2));
      return drop(call, () -> SplitMix.bits(seed.longs()[0], stream));
    };
  }

  private static Step drop(Call call, LongSupplier seeds) {
    double ratio = call.has(1) ? number("ratio", call.valueOf(1)) : DEFAULT_RATIO;
    if (!(ratio >= 0 && ratio < 1)) {
      throw new InvalidDataException("ratio is " + ratio + ", expected at least 0 and less than 1");
    }
    Buffer x = call.input(0);
    Buffer y = call.output(0, x.type(), x.shape());
    Buffer mask = call.wants(1) ? call.output(1, ElementType.BOOL, x.shape()) : null;
    double scale = 1 / (1 - ratio);
    call.flops(x.size());
    Pace pace = new Pace(call);
    return () -> {
      long seed = SplitMix.bits(seeds.getAsLong(), 0);
      for (int i = 0; i < x.size(); i++) {
        long kept = 1L - SplitMix.isBelow(seed, i, ratio);
        // Clearing the bits gives 0 even for a NaN, which a product with 0 would not.
        y.set(i, Double.longBitsToDouble(Double.doubleToRawLongBits(scale * x.get(i)) & -kept));
        if (mask != null) {
          mask.longs()[i] = kept;
        }
        pace.advance(1);
      }
    };
  }

  private static double number(String name, Tensor scalar) {
    return InputChecks.scalar(name, Buffer.over(scalar)).get(0);
  }
}
