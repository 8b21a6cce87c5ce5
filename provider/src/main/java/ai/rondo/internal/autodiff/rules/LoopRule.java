package ai.rondo.internal.autodiff.rules;

import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Iteration;

/** The rule of Loop and of Scan, which {@link BackwardTrips} carries out. */
final class LoopRule implements Rule {
  @Override
  public void spread(Node node, Activity activity) {
    Iteration loop = Iteration.of(node, activity.opset()).orElse(null);
    if (loop == null) {
      activity.markOutputs(node);
      return;
    }
    loop.scanned().forEach(input -> activity.follow(input.whole(), input.slice()));
    loop.carried().forEach(value -> activity.follow(value.initial(), value.before()));
    // What one trip makes active, the next one starts from.
    boolean grew = true;
    while (grew) {
      activity.spread(loop.body());
      grew = false;
      for (Iteration.Carried value : loop.carried()) {
        grew |= activity.follow(value.after(), value.before());
      }
    }
    loop.carried().forEach(value -> activity.follow(value.before(), node.output(value.output())));
    loop.stacked().forEach(output -> activity.follow(output.slice(), output.whole()));
  }

  @Override
  public void apply(Backward b) {
    if (b.node().operator().equals("Scan") && b.opset() < 9) {
      throw new UnsupportedModelException(
          b.node().label() + ": has no gradient rule at opset 8; export at opset 9 or later");
    }
    Iteration loop =
        Iteration.of(b.node(), b.opset())
            .orElseThrow(
                () -> new InvalidModelException("its body does not fit its inputs and outputs"));
    new BackwardTrips(b, loop).emit();
  }
}
