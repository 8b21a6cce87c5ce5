package ai.rondo.internal.ops.learning;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.Shapes;

/** The losses with a term for each element y of the output and t of the target. */
final class ElementLoss implements Objective.Terms {
  /** Keeps the logarithm of a probability finite, as PyTorch does. */
  private static final double LEAST_LOG = -100;

  /** Keeps the derivative of that logarithm finite. */
  private static final double LEAST_DIVISOR = 1e-12;

  private final Buffer output;
  private final Buffer target;
  private final LossSettings settings;
  private final TermWeights weights;
  private final Pace pace;
  private final int classes;
  private final int classStride;

  ElementLoss(Call call, LossOperands operands, LossSettings settings) {
    this.settings = settings;
    pace = new Pace(call);
    output = operands.prediction();
    target = settings.kind() == LossSettings.Kind.GIVEN ? output : operands.target();
    if (target != output) {
      operands.checkTarget(output.shape(), "");
    }
    weights = TermWeights.of(call, operands, settings, target.shape(), -1);
    int axis = settings.classWeights() == null ? -1 : settings.classAxisOf(output);
    classes = axis < 0 ? 1 : output.dim(axis);
    classStride = Shapes.size(output.shape(), axis + 1, output.rank());
  }

  @Override
  public void addTo(double[] totals, Buffer gradient) {
    double[] each = weights.compute();
    for (int i = 0; i < output.size(); i++) {
      pace.advance(1);
      double weight = each[i] * settings.classWeight(classes == 1 ? 0 : i / classStride % classes);
      // Padding is never read, so that it may hold anything.
      if (weight != 0) {
        double y = output.get(i);
        double t = target.get(i);
        totals[0] += weight * term(y, t);
        totals[1] += weight;
        gradient.set(i, weight * slope(y, t));
      }
    }
  }

  private double term(double y, double t) {
    double distance = Math.abs(y - t);
    double delta = settings.delta();
    return switch (settings.kind()) {
      case SQUARED -> distance * distance;
      case ABSOLUTE -> distance;
      case HUBER -> distance < delta ? distance * distance / 2 : delta * (distance - delta / 2);
      case BINARY ->
          -probability("target", t) * log(probability("output", y)) - (1 - t) * log(1 - y);
      case BINARY_LOGITS ->
          Math.max(y, 0) - y * probability("target", t) + Math.log1p(Math.exp(-Math.abs(y)));
      default -> y;
    };
  }

  private double slope(double y, double t) {
    return switch (settings.kind()) {
      case SQUARED -> 2 * (y - t);
      case ABSOLUTE -> Math.signum(y - t);
      case HUBER -> Math.max(-settings.delta(), Math.min(y - t, settings.delta()));
      case BINARY -> (y - t) / Math.max(y * (1 - y), LEAST_DIVISOR);
      case BINARY_LOGITS -> 1 / (1 + Math.exp(-y)) - t;
      default -> 1;
    };
  }

  /** Returns the logarithm of a probability, or a large negative number for 0. */
  static double log(double probability) {
    return Math.max(Math.log(probability), LEAST_LOG);
  }

  /** Lets NaN through, so that it shows as a loss that isn't finite. */
  private static double probability(String role, double value) {
    if (value < 0 || value > 1) {
      throw new InvalidDataException(
          "the " + role + " holds " + value + ", expected a probability from 0 to 1");
    }
    return value;
  }
}
