package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The rules of the normalisations. */
final class NormalizationRules {
  private NormalizationRules() {}

  static void register(Map<String, Rule> rules) {
    rules.put("BatchNormalization", NormalizationRules::batch);
    rules.put("InstanceNormalization", NormalizationRules::instance);
    rules.put("LayerNormalization", NormalizationRules::layer);
    rules.put("GroupNormalization", NormalizationRules::group);
    rules.put("RMSNormalization", NormalizationRules::rootMeanSquare);
    rules.put("SimplifiedLayerNormalization", NormalizationRules::rootMeanSquare);
    Unary.add(rules, "LpNormalization", NormalizationRules::byNorm);
    Unary.add(rules, "MeanVarianceNormalization", NormalizationRules::byMoments);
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
    Wire rows = b.shape(b.x(0)).apply("Gather", b.graph().ints(0));
    Moments moments = Moments.of(b, b.x(0), b.concat(0, rows, channels));
    b.give(0, () -> moments.throughStandardized(b.dy(0).mul(spread(b, 1, channels))));
    giveScaleAndBias(b, b.dy(0), moments.standardized(), channels);
  }

  /**
   * Works on X as [N, groups, rest], and applies the parameters to it as [N, their count, rest].
   */
  private static void group(Backward b) {
    long groups = b.attributes().getLong("num_groups");
    long parameters = b.opset() < 21 ? groups : 0;
    Wire x = b.x(0).reshape(0, groups, -1);
    Moments moments = Moments.of(b, x, b.concat(0, b.dimension(x, 0), b.graph().ints(groups, 1)));
    Wire dy = b.dy(0).reshape(0, parameters, -1);
    Wire scale = b.x(1).reshape(-1, 1);
    if (b.needs(0)) {
      Wire grouped = moments.throughStandardized(dy.mul(scale).reshape(0, groups, -1));
      b.give(0, () -> b.reshape(grouped, b.shape(b.x(0))));
    }
    b.give(
        1,
        () -> b.sumLike(dy.mul(b.reshape(moments.standardized(), b.shape(dy))), scale).reshape(-1));
    b.give(2, () -> b.sumLike(dy, scale).reshape(-1));
  }

  private static void rootMeanSquare(Backward b) {
    Wire x = b.x(0);
    Wire shape = rowShape(b);
    Wire squares = b.sumTo(x.mul(x), shape);
    Wire share = b.fraction(squares, x);
    Wire inverse = inverseDeviation(b, squares.mul(share));
    Wire unit = x.mul(inverse);
    Wire dy = b.hasDy(0) ? b.castLike(b.dy(0), x) : b.fill(0, x);
    b.give(
        0,
        () -> {
          Wire g = dy.mul(b.castLike(b.x(1), x));
          Wire along = b.sumTo(g.mul(unit), shape);
          along = b.hasDy(1) ? along.add(b.castLike(b.dy(1), x).mul(inverse)) : along;
          return inverse.mul(g.sub(unit.mul(along.mul(share))));
        });
    b.giveSummed(1, () -> b.castLike(dy.mul(unit), b.x(1)));
  }

  private static Wire byNorm(Backward b, Wire x, Wire y, Wire dy) {
    long axis = b.attributes().getLong("axis");
    boolean euclidean = b.attributes().getLong("p") == 2;
    Wire norm = b.reduce(euclidean ? "ReduceL2" : "ReduceL1", x, axis);
    Wire along = b.sumAlong(dy.mul(y), axis);
    return b.exceptWhere(
        b.isZero(norm), dy.sub(euclidean ? y.mul(along) : b.timesSign(along, x)).div(norm));
  }

  private static Wire byMoments(Backward b, Wire x, Wire y, Wire dy) {
    long[] axes = b.attributes().getLongs("axes");
    UnaryOperator<Wire> mean = values -> b.reduce("ReduceMean", values, axes);
    Wire centred = x.sub(mean.apply(x));
    Wire deviation = mean.apply(centred.mul(centred)).apply("Sqrt");
    Wire along = b.exceptWhere(b.isZero(deviation), mean.apply(dy.mul(y)).div(deviation));
    return dy.sub(mean.apply(dy)).div(b.shift(deviation, 1e-9)).sub(y.mul(along));
  }

  /** Returns the shape of X with 1 for each axis from the attribute {@code axis} on. */
  private static Wire rowShape(Backward b) {
    Wire x = b.x(0);
    long axis = b.attributes().getLong("axis");
    if (b.opset() < 15) {
      Wire shape = b.shape(x);
      return b.concat(
          0, b.slice(shape, 0, 0, axis), b.fill(1, b.slice(shape, 0, axis, Long.MAX_VALUE)));
    }
    Wire ones = b.fill(1, x.apply("Shape", Map.of("start", Attribute.of(axis))));
    return b.concat(0, x.apply("Shape", Map.of("end", Attribute.of(axis))), ones);
  }

  private static void layer(Backward b) {
    Wire x = b.x(0);
    Moments moments = Moments.of(b, x, rowShape(b));
    Wire dy = b.hasDy(0) ? b.dy(0) : b.fill(0, x);
    b.give(
        0,
        () -> {
          Wire dx = moments.throughStandardized(dy.mul(b.x(1)));
          if (b.hasDy(1)) {
            dx = dx.add(moments.throughMean(b.castLike(b.dy(1), x)));
          }
          if (b.hasDy(2)) {
            Wire dVariance = throughInverseDeviation(b, b.castLike(b.dy(2), x), moments.inverse());
            dx = dx.add(moments.throughVariance(dVariance));
          }
          return dx;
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
    if (b.needs(4)) {
      Wire dVariance = throughInverseDeviation(b, dy.mul(centred).mul(scale), inverse);
      b.give(4, () -> collect(b, dVariance, channels, 4));
    }
  }

  /** The outputs are Y and the running mean and variance, which move towards the batch's. */
  private static void batchInTraining(Backward b, Wire channels) {
    double momentum = b.attributes().getFloat("momentum");
    Wire x = b.x(0);
    Wire dy = b.hasDy(0) ? b.dy(0) : b.fill(0, x);
    Moments moments = Moments.of(b, x, channels);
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
    static Moments of(Backward b, Wire x, Wire shape) {
      Wire sum = b.sumTo(x, shape);
      Wire share = b.fraction(sum, x);
      Wire centred = x.sub(sum.mul(share));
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
