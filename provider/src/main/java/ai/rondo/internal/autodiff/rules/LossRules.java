package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import java.util.Map;

/** The rules of the two losses over classes. */
final class LossRules {
  private LossRules() {}

  static void register(Map<String, Rule> rules) {
    rules.put(
        "NegativeLogLikelihoodLoss",
        b -> {
          Wire dLogProb = likelihood(b, b.x(0));
          b.give(0, () -> dLogProb);
        });
    rules.put("SoftmaxCrossEntropyLoss", LossRules::crossEntropy);
  }

  private static void crossEntropy(Backward b) {
    Wire logProb = b.save(b.node().operator(), 1);
    Wire fromLoss = b.hasDy(0) ? likelihood(b, logProb) : b.fill(0, logProb);
    Wire dLogProb = b.hasDy(1) ? fromLoss.add(b.dy(1)) : fromLoss;
    b.give(0, () -> ActivationRules.logSoftmax(b, logProb, dLogProb, 1));
    b.flat(2);
  }

  /** Gives the gradient of the class weights, and returns that of the log-probabilities. */
  private static Wire likelihood(Backward b, Wire logProb) {
    Wire labels = b.cast(b.x(1), ElementType.INT64);
    // No label is the smallest long, so that stands for ignoring nothing.
    Wire ignored =
        b.equal(labels, b.graph().ints(b.attributes().getLong("ignore_index", Long.MIN_VALUE)));
    Wire classes = b.exceptWhere(ignored, labels);
    Wire weights =
        b.exceptWhere(ignored, b.has(2) ? b.x(2).apply("Gather", classes) : b.scalar(1, logProb));
    boolean mean = b.attributes().getString("reduction").equals("mean");
    Wire dLoss = mean ? b.dy(0).div(b.sumLike(weights, b.dy(0))) : b.dy(0);
    Map<String, Attribute> classAxis = Map.of("axis", Attribute.of(1));
    Wire picks = classes.unsqueeze(1);
    b.give(
        2,
        () -> {
          Wire picked = logProb.apply("GatherElements", classAxis, picks).squeeze(1);
          Wire slope = b.neg(mean ? picked.add(b.y(0)) : picked);
          return b.scatterAdd(
              b.exceptWhere(ignored, dLoss.mul(slope)),
              b.positions(b.x(2)).apply("Gather", classes),
              b.x(2));
        });
    Wire dPicked = b.exceptWhere(ignored, b.neg(dLoss.mul(weights)));
    return b.fill(0, logProb).apply("ScatterElements", classAxis, picks, dPicked.unsqueeze(1));
  }
}
