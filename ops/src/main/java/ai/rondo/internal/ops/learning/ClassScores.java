package ai.rondo.internal.ops.learning;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.layout.Lines;
import ai.rondo.internal.ops.reduce.ArgExtreme;
import ai.rondo.internal.tensor.Storage;

/** An output seen as runs of class scores along one axis. A run is named by its first element. */
final class ClassScores {
  /** The least probability whose reciprocal leaves a float room for the sums that follow. */
  static final double LEAST_PROBABILITY = 1e-30;

  private final Buffer scores;
  private final ArrayKernels kernels;
  private final Buffer run;
  final Lines lines;

  ClassScores(Call call, Buffer scores, int axis, ArrayKernels kernels) {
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

  /** Returns log Σ exp of a run. */
  double logSumExp(int start) {
    int best = exponentials(start);
    // The largest term is 1, and summing the others without it keeps a tiny loss accurate. It is
    // NaN if that score is infinite.
    run.add(best, -1);
    return score(start, best) + Math.log1p(kernels.fold(Fold.SUM, run.array(), 0, lines.length()));
  }

  /** Sets a run of the gradient to a multiple of the scores' softmax, and returns log Σ exp. */
  double softmax(Buffer gradient, int start, double factor) {
    double largest = score(start, exponentials(start));
    Object values = run.array();
    double sum = kernels.fold(Fold.SUM, values, 0, lines.length());
    double scale = factor / sum;
    for (int c = 0; c < lines.length(); c++) {
      gradient.set(start + c * lines.stride(), scale * Storage.get(values, c));
    }
    return largest + Math.log(sum);
  }

  /** Fills {@link #run} with exp(score − the largest score), and returns the largest's class. */
  private int exponentials(int start) {
    Object values = run.array();
    int classes = lines.length();
    Runs.copy(scores.array(), start, lines.stride(), values, 0, 1, classes);
    int best = ArgExtreme.search(/* largest= */ true, values, 0, 1, classes);
    kernels.map(Op.AFFINE, 1, -run.get(best), values, 0, values, 0, classes);
    kernels.map(Op.EXP, 0, 0, values, 0, values, 0, classes);
    return best;
  }
}
