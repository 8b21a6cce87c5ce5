package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import java.util.Map;

/** The rules of batch, instance and layer normalisation. */
final class NormalizationRules {
  private NormalizationRules() {}

  static void register(Map<String, Rule> rules) {
    rules.put("BatchNormalization", NormalizationRules::batch);
    rules.put("InstanceNormalization", NormalizationRules::instance);
    rules.put("LayerNormalization", NormalizationRules::layer);
  }

  /** Returns the shape [C, 1, …, 1], which broadcasts one value per channel over x [N, C, …]. */
  static Wire channelShape(GradientEmitter b, Wire x) {
    Wire shape = b.shape(x);
    Wire spatialRank = b.shape(shape).sub(b.graph().ints(2));
    return b.concat(
        0, shape.apply("Gather", b.graph().ints(1)), b.expand(b.graph().ints(1), spatialRank));
  }

  private static void instance(Backward b) {
    Wire channels = channelShape(b, b.x(0));
    Moments moments =
        Moments.of(b, b.concat(0, b.shape(b.x(0)).apply("Gather", b.graph().ints(0)), channels));
    b.give(0, () -> moments.throughStandardized(b.dy(0).mul(spread(b, 1, channels))));
    giveScaleAndBias(b, b.dy(0), moments.standardized(), channels);
  }

  private static void layer(Backward b) {
    Wire x = b.x(0);
    Attribute axis = Attribute.of(b.attributes().getLong("axis"));
    Wire ones = b.fill(1, x.apply("Shape", Map.of("start", axis)));
    Moments moments = Moments.of(b, b.concat(0, x.apply("Shape", Map.of("end", axis)), ones));
    Wire dy = b.hasDy(0) ? b.dy(0) : b.fill(0, x);
    b.give(
        0,
        () -> {
          Wire dx = moments.throughStandardized(dy.mul(b.x(1)));
          if (b.hasDy(1)) {
            dx = dx.add(moments.throughMean(b.castLike(b.dy(1), x)));
          }
          return b.hasDy(2)
              ? dx.add(
                  moments.throughVariance(
                      throughInverseDeviation(b, b.castLike(b.dy(2), x), moments.inverse())))
              : dx;
        });
    b.giveSummed(1, () -> dy.mul(moments.standardized()));
    b.giveSummed(2, () -> dy);
  }

  private static void batch(Backward b) {
    boolean perChannel = b.attributes().getLong("spatial", 1) != 0;
    Wire channels = perChannel ? channelShape(b, b.x(0)) : b.shape(b.x(1));
    if (b.attributes().getFlag("training_mode")) {
      batchInTraining(b, channels);
      return;
    }
    Wire dy = b.dy(0);
    Wire inverse = inverseDeviation(b, spread(b, 4, channels));
    Wire centred = b.x(0).sub(spread(b, 3, channels));
    Wire scale = spread(b, 1, channels);
    Wire dx = dy.mul(scale.mul(inverse));
    b.give(0, () -> dx);
    giveScaleAndBias(b, dy, centred.mul(inverse), channels);
    b.give(3, () -> collect(b, b.neg(dx), channels, 3));
    b.give(
        4,
        () ->
            collect(
                b, throughInverseDeviation(b, dy.mul(centred).mul(scale), inverse), channels, 4));
  }

  /** The outputs are Y and the running mean and variance, which move towards the batch's. */
  private static void batchInTraining(Backward b, Wire channels) {
    double momentum = b.attributes().getFloat("momentum");
    Wire x = b.x(0);
    Wire dy = b.hasDy(0) ? b.dy(0) : b.fill(0, x);
    Moments moments = Moments.of(b, channels);
    Wire dx = moments.throughStandardized(dy.mul(spread(b, 1, channels)));
    for (int output = 1; output <= 2; output++) {
      if (b.hasDy(output)) {
        Wire dRunning = b.dy(output);
        Wire dMoment = b.scale(b.reshape(b.castLike(dRunning, x), channels), 1 - momentum);
        dx = dx.add(output == 1 ? moments.throughMean(dMoment) : moments.throughVariance(dMoment));
        b.give(2 + output, () -> b.scale(dRunning, momentum));
      }
      b.flat(2 + output);
    }
    Wire total = dx;
    b.give(0, () -> total);
    giveScaleAndBias(b, dy, moments.standardized(), channels);
  }

  private static void giveScaleAndBias(Backward b, Wire dy, Wire standardized, Wire channels) {
    b.give(1, () -> collect(b, dy.mul(standardized), channels, 1));
    b.give(2, () -> collect(b, dy, channels, 2));
  }

  /** Returns a per-channel input in the type of X and in a shape that broadcasts over it. */
  private static Wire spread(Backward b, int input, Wire channels) {
    return b.reshape(b.castLike(b.x(input), b.x(0)), channels);
  }

  /** Undoes {@link #spread} for a gradient. */
  private static Wire collect(Backward b, Wire gradient, Wire channels, int input) {
    return b.castLike(b.reshape(b.sumTo(gradient, channels), b.shape(b.x(input))), b.x(input));
  }

  private static Wire inverseDeviation(Backward b, Wire variance) {
    return b.shift(variance, b.attributes().getFloat("epsilon")).apply("Sqrt").apply("Reciprocal");
  }

  /** Turns the gradient of 1 / √(variance + ε) into that of the variance. */
  private static Wire throughInverseDeviation(Backward b, Wire dInverse, Wire inverse) {
    return dInverse.mul(b.scale(inverse.mul(inverse).mul(inverse), -0.5));
  }

  /** The statistics of X, which have {@code shape}. Each averages {@code 1 / share} elements. */
  private record Moments(
      Backward b, Wire shape, Wire share, Wire centred, Wire inverse, Wire standardized) {
    static Moments of(Backward b, Wire shape) {
      Wire sum = b.sumTo(b.x(0), shape);
      Wire share = b.fraction(sum, b.x(0));
      Wire centred = b.x(0).sub(sum.mul(share));
      Wire inverse = inverseDeviation(b, b.sumTo(centred.mul(centred), shape).mul(share));
      return new Moments(b, shape, share, centred, inverse, centred.mul(inverse));
    }

    Wire throughStandardized(Wire g) {
      return inverse.mul(g.sub(mean(g)).sub(standardized.mul(mean(g.mul(standardized)))));
    }

    Wire throughMean(Wire dMean) {
      return dMean.mul(share);
    }

    Wire throughVariance(Wire dVariance) {
      return centred.mul(b.scale(dVariance.mul(share), 2));
    }

    private Wire mean(Wire values) {
      return b.sumTo(values, shape).mul(share);
    }
  }
}
