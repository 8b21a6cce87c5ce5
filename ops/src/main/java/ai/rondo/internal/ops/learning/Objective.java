package ai.rondo.internal.ops.learning;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;

/**
 * {@code ai.rondo::Objective}(prediction, target): the trainer's loss and its gradient in one pass.
 * It gives the sum of the loss's terms and their count, as a double [2], and the gradient of that
 * sum, so that batches of different sizes can be averaged exactly.
 */
final class Objective implements Operator {
  /** Keeps the logarithm of a probability finite, as PyTorch does. */
  private static final double LEAST_LOG = -100;

  private static final double LEAST_DIVISOR = 1e-12;

  private final Backend backend;
  private final String kind;
  private final long padding;

  Objective(NodeDefinition node) {
    backend = node.backend();
    kind =
        node.attributes()
            .getChoice(
                "kind", "squared_error", "binary", "binary_logits", "classes", "class_logits");
    padding = node.attributes().getLong("padding");
  }

  @Override
  public Step prepare(Call call) {
    Buffer prediction = call.input(0);
    Buffer target = call.input(1);
    Buffer totals = call.output(0, ElementType.DOUBLE, 2);
    Buffer gradient = call.output(1, prediction.type(), prediction.shape());
    if (!kind.startsWith("class")) {
      checkShape(target, prediction.shape(), prediction);
      return () -> perElement(prediction, target, totals.doubles(), gradient.array());
    }
    if (prediction.rank() == 0 || target.type().isFloatingPoint()) {
      throw new InvalidDataException(
          "the output is "
              + prediction
              + " and the target "
              + target
              + ", expected scores [...,C] and integer labels [...]");
    }
    checkShape(target, Arrays.copyOf(prediction.shape(), prediction.rank() - 1), prediction);
    return () -> perLabel(prediction, target, totals.doubles(), gradient.array());
  }

  /** Axes of size 1 may differ. Nothing is broadcast, which would hide a mistake. */
  private static void checkShape(Buffer target, int[] expected, Buffer prediction) {
    if (!Arrays.equals(withoutOnes(target.shape()), withoutOnes(expected))) {
      throw new InvalidDataException(
          "the target is "
              + target
              + ", expected "
              + Shapes.format(expected)
              + " for the output "
              + prediction);
    }
  }

  private static int[] withoutOnes(int[] shape) {
    return Arrays.stream(shape).filter(size -> size != 1).toArray();
  }

  private void perElement(Buffer prediction, Buffer target, double[] totals, Object gradient) {
    boolean squared = kind.equals("squared_error");
    boolean logits = kind.equals("binary_logits");
    double sum = 0;
    for (int i = 0; i < prediction.size(); i++) {
      double y = Storage.get(prediction.array(), i);
      double t = Storage.get(target.array(), i);
      if (squared) {
        sum += (y - t) * (y - t);
        Storage.set(gradient, i, 2 * (y - t));
      } else if (logits) {
        sum += Math.max(y, 0) - y * probability("target", t) + Math.log1p(Math.exp(-Math.abs(y)));
        Storage.set(gradient, i, 1 / (1 + Math.exp(-y)) - t);
      } else {
        sum -= probability("target", t) * log(probability("output", y)) + (1 - t) * log(1 - y);
        Storage.set(gradient, i, (y - t) / Math.max(y * (1 - y), LEAST_DIVISOR));
      }
    }
    totals[0] = sum;
    totals[1] = prediction.size();
  }

  private void perLabel(Buffer prediction, Buffer labels, double[] totals, Object gradient) {
    ArrayKernels<Object> kernels = backend.arrays(prediction.type());
    boolean logits = kind.equals("class_logits");
    int classes = prediction.dim(prediction.rank() - 1);
    Object y = prediction.array();
    Arrays.fill(totals, 0, 2, 0);
    kernels.fill(0, gradient, 0, prediction.size());
    for (int i = 0; i < labels.size(); i++) {
      if (labels.longs()[i] < 0 || labels.longs()[i] == padding) {
        continue;
      }
      int at = i * classes + ClassLoss.label(labels, i, classes);
      double score = Storage.get(y, at);
      if (logits) {
        totals[0] += softmax(kernels, y, gradient, i * classes, classes) - score;
        Storage.set(gradient, at, Storage.get(gradient, at) - 1);
      } else {
        totals[0] -= log(score);
        Storage.set(gradient, at, -1 / Math.max(score, LEAST_DIVISOR));
      }
      totals[1]++;
    }
  }

  /** Writes the softmax of a run of scores, and returns their log Σ exp. */
  private static double softmax(
      ArrayKernels<Object> kernels, Object scores, Object result, int at, int n) {
    double largest = Double.NEGATIVE_INFINITY;
    for (int i = at; i < at + n; i++) {
      double score = Storage.get(scores, i);
      if (score > largest) {
        largest = score;
      }
    }
    kernels.affine(1, -largest, scores, at, result, at, n);
    kernels.exp(result, at, result, at, n);
    double sum = kernels.sum(result, at, n);
    kernels.affine(1 / sum, 0, result, at, result, at, n);
    return largest + Math.log(sum);
  }

  private static double log(double probability) {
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
