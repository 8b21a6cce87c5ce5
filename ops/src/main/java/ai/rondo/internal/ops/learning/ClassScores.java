package ai.rondo.internal.ops.learning;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.layout.Lines;
import ai.rondo.internal.tensor.Storage;

/** An output seen as runs of class scores along one axis. A run is named by its first element. */
final class ClassScores {
  /** The least probability whose reciprocal leaves a float room for the sums that follow. */
  static final double LEAST_PROBABILITY = 1e-30;

  private final Buffer scores;
  private final ArrayKernels<Object> kernels;
  private final Buffer run;
  final Lines lines;

  ClassScores(Call call, Buffer scores, int axis, ArrayKernels<Object> kernels) {
    this.scores = scores;
    this.kernels = kernels;
    lines = Lines.along(axis, scores);
    run = call.scratch(scores.type(), lines.length());
  }

  double score(int start, int label) {
    return scores.get(start + label * lines.stride());
  }

  /** Adds to the gradient of one score. */
  void add(Buffer gradient, int start, int label, double amount) {
    gradient.add(start + label * lines.stride(), amount);
  }

  /** Sets a run of the gradient to a multiple of the scores' softmax, and returns log Σ exp. */
  double softmax(Buffer gradient, int start, double factor) {
    Object values = run.array();
    int classes = lines.length();
    double largest = Double.NEGATIVE_INFINITY;
    for (int c = 0; c < classes; c++) {
      double score = score(start, c);
      Storage.set(values, c, score);
      if (score > largest) {
        largest = score;
      }
    }
    kernels.affine(1, -largest, values, 0, values, 0, classes);
    kernels.exp(values, 0, values, 0, classes);
    double sum = kernels.sum(values, 0, classes);
    double scale = factor / sum;
    for (int c = 0; c < classes; c++) {
      gradient.set(start + c * lines.stride(), scale * Storage.get(values, c));
    }
    return largest + Math.log(sum);
  }
}
