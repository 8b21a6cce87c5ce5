package ai.rondo.internal.ops.random;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The random operators. Each time that a node runs, in a loop or on any thread, it takes the next
 * draw in the series that its seed determines. A node with no seed gets a new one at every load.
 */
public final class Draws {
  /** The probability distribution of a tensor's elements. */
  @FunctionalInterface
  private interface Distribution {
    double sample(long draw, int index, ElementType type);
  }

  private final long seed;
  private final AtomicLong taken = new AtomicLong();

  private Draws(NodeDefinition node) {
    seed =
        node.attributes().has("seed")
            ? Float.floatToIntBits(node.attributes().getFloat("seed"))
            : ThreadLocalRandom.current().nextLong();
  }

  /** Returns the seed of the next draw. */
  private long next() {
    return SplitMix.bits(seed, taken.getAndIncrement());
  }

  /** RandomNormal and RandomNormalLike, by the method of Box and Muller. */
  public static Operator normal(NodeDefinition node) {
    double mean = node.attributes().getFloat("mean");
    double scale = node.attributes().getFloat("scale");
    return filling(
        node,
        (draw, i, type) -> {
          double radius = Math.sqrt(-2 * Math.log(1 - SplitMix.uniform(draw, 2L * i)));
          return mean + scale * radius * Math.cos(2 * Math.PI * SplitMix.uniform(draw, 2L * i + 1));
        });
  }

  /** RandomUniform and RandomUniformLike. */
  public static Operator uniform(NodeDefinition node) {
    double low = node.attributes().getFloat("low");
    double high = node.attributes().getFloat("high");
    return filling(
        node,
        (draw, i, type) -> {
          double value = low + (high - low) * SplitMix.uniform(draw, i);
          // The range is open at the top, also after rounding, since models take log(1 − x).
          return (type == ElementType.DOUBLE ? value : Storage.round(type, value)) == high
              ? low
              : value;
        });
  }

  /** Returns the operator that fills a tensor, shaped by an attribute or else like the input. */
  private static Operator filling(NodeDefinition node, Distribution distribution) {
    Draws draws = new Draws(node);
    ElementType named = namedType(node);
    int[] shape = InputChecks.dimensions(node.attributes().getLongs("shape"));
    return Operator.random(
        call -> {
          ElementType type = named == null ? call.input(0).type() : named;
          if (!type.isFloatingPoint()) {
            throw new InvalidDataException(
                "input is " + call.input(0) + ", expected a floating-point type or a dtype");
          }
          Buffer y = call.output(0, type, call.has(0) ? call.input(0).shape() : shape);
          Pace pace = new Pace(call);
          return () -> {
            long draw = draws.next();
            for (int i = 0; i < y.size(); i++) {
              y.set(i, distribution.sample(draw, i, type));
              pace.advance(1);
            }
          };
        });
  }

  public static Operator bernoulli(NodeDefinition node) {
    Draws draws = new Draws(node);
    ElementType named = namedType(node);
    return Operator.random(
        call -> {
          Buffer x = call.input(0);
          Buffer y = call.output(0, named == null ? x.type() : named, x.shape());
          Pace pace = new Pace(call);
          return () -> {
            long draw = draws.next();
            for (int i = 0; i < y.size(); i++) {
              double chance = x.get(i);
              if (!(chance >= 0 && chance <= 1)) {
                throw new InvalidDataException(
                    "element " + i + " is " + chance + ", expected a probability from 0 to 1");
              }
              y.set(i, SplitMix.isBelow(draw, i, chance));
              pace.advance(1);
            }
          };
        });
  }

  /** Multinomial: draws classes for each row of log-probabilities [N, classes]. */
  public static Operator multinomial(NodeDefinition node) {
    Draws draws = new Draws(node);
    ElementType type = node.outputType("dtype");
    int samples = Shapes.dimension(node.attributes().getLong("sample_size"));
    return Operator.random(
        call -> {
          Buffer x = call.input(0);
          x.check("input", x.rank() == 2 && x.dim(1) > 0, "[N,classes] with at least one class");
          Buffer y = call.output(0, type, x.dim(0), samples);
          Buffer sums = call.scratch(ElementType.DOUBLE, x.dim(1));
          Pace pace = new Pace(call);
          return () -> {
            long draw = draws.next();
            for (int row = 0; row < x.dim(0); row++) {
              double total = accumulate(x, row, sums.doubles(), pace);
              for (int i = row * samples; i < (row + 1) * samples; i++) {
                y.longs()[i] = firstAbove(total * SplitMix.uniform(draw, i), sums);
                pace.advance(1);
              }
            }
          };
        });
  }

  /** Writes the running sums of a row's relative probabilities, and returns the last. */
  private static double accumulate(Buffer logits, int row, double[] sums, Pace pace) {
    int classes = logits.dim(1);
    double largest = Double.NEGATIVE_INFINITY;
    for (int c = 0; c < classes; c++) {
      double logit = logits.get(row * classes + c);
      if (logit > largest || Double.isNaN(logit)) {
        largest = logit;
      }
    }
    if (!Double.isFinite(largest)) {
      throw new InvalidDataException(
          "the largest value of row %s is %s, expected a finite log-probability"
              .formatted(row, largest));
    }
    double total = 0;
    for (int c = 0; c < classes; ) {
      int count = Math.min(Pace.BLOCK, classes - c);
      for (int end = c + count; c < end; c++) {
        total += Math.exp(logits.get(row * classes + c) - largest);
        sums[c] = total;
      }
      pace.advance(count);
    }
    return total;
  }

  /**
   * Returns the first class whose running sum is above the value. {@code Arrays.binarySearch} could
   * return a later class with the same sum, whose probability is zero.
   */
  private static int firstAbove(double value, Buffer sums) {
    int low = 0;
    for (int high = sums.size() - 1; low < high; ) {
      int middle = (low + high) >>> 1;
      if (sums.doubles()[middle] > value) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private static @Nullable ElementType namedType(NodeDefinition node) {
    return node.attributes().has("dtype") ? node.outputType("dtype") : null;
  }
}
