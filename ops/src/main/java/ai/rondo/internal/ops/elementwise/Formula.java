package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Op;
import java.util.Arrays;

/**
 * A short element-wise program. Values are numbered: first the inputs, then the result of each
 * line. The last line gives the program's result. A formula is immutable, and a {@link Sweep} runs
 * it.
 */
public final class Formula {
  /** The number of the first input. */
  public static final int X = 0;

  /** Has no lines, and so leaves its one input as it is. */
  public static final Formula NONE = withInputs(1);

  /** An operation on the values a and b. One of a single operand has it as both. */
  record Line(Op op, double p, double q, int a, int b) {}

  final int inputs;
  final Line[] lines;

  private Formula(int inputs, Line[] lines) {
    this.inputs = inputs;
    this.lines = lines;
  }

  /** Starts a formula. Until it has a line, its result is the first input. */
  public static Formula withInputs(int count) {
    return new Formula(count, new Line[0]);
  }

  public static Formula of(Op op, double p, double q) {
    return NONE.then(op, p, q);
  }

  public static Formula of(Op op) {
    return NONE.then(op);
  }

  /** Returns the number of the result so far. */
  public int result() {
    return isNone() ? X : inputs + lines.length - 1;
  }

  public Formula then(Op op) {
    return then(op, 0, 0);
  }

  /** Applies an operation of one operand to the result so far. */
  public Formula then(Op op, double p, double q) {
    return line(op, p, q, result(), result());
  }

  /** Combines the result so far, as the first operand, with another value. */
  public Formula with(Op op, int second) {
    return line(op, 0, 0, result(), second);
  }

  public Formula line(Op op, double p, double q, int a, int b) {
    Line[] longer = Arrays.copyOf(lines, lines.length + 1);
    longer[lines.length] = new Line(op, p, q, a, b);
    return new Formula(inputs, longer);
  }

  /** Takes the result so far, x, to c₀x + c₁x³ + c₂x⁵ + …, with at least two coefficients. */
  Formula thenOddPolynomial(double... c) {
    int x = result();
    Formula f = with(Op.MULTIPLY, x);
    int square = f.result();
    int k = c.length - 1;
    f = k % 2 == 0 ? f.then(Op.FILL, c[k--], 0) : f.then(Op.AFFINE, c[k--], c[k--]);
    for (; k > 0; k -= 2) {
      f = f.line(Op.HORNER, c[k], c[k - 1], f.result(), square);
    }
    return f.with(Op.MULTIPLY, x);
  }

  public boolean isNone() {
    return lines.length == 0;
  }

  /** Returns whether a larger input never has a smaller result, even in the last bit. */
  public boolean keepsOrder() {
    return lines.length == 1
        && (lines[0].op == Op.CLAMP || (lines[0].op == Op.LEAK && lines[0].p > 0));
  }

  /** Replaces a run by its results. Each line must read only the one before it. */
  public void applyInPlace(ArrayKernels kernels, Object y, int at, int n) {
    applyInPlace(kernels, y, at, 1, 0, n);
  }

  /** Does likewise for rows that are a stride apart. */
  public void applyInPlace(ArrayKernels kernels, Object y, int at, int rows, int stride, int n) {
    for (Line line : lines) {
      kernels.mapRows(
          line.op,
          line.p,
          line.q,
          ArrayKernels.Repeats.NEITHER,
          stride == n ? 1 : rows,
          stride == n ? rows * n : n,
          y,
          at,
          stride,
          y,
          at,
          stride,
          y,
          at,
          stride);
    }
  }

  /**
   * Returns where each line's result is kept: 0 for the output, and from 1 on for temporaries. A
   * line may overwrite a value that it is the last to read.
   */
  int[] places() {
    int[] lastReader = new int[inputs + lines.length];
    for (int i = 0; i < lines.length; i++) {
      lastReader[lines[i].a] = i;
      lastReader[lines[i].b] = i;
    }
    int[] places = new int[lines.length];
    int[] takenUntil = new int[lines.length];
    for (int i = 0; i < lines.length - 1; i++) {
      while (takenUntil[places[i]] > i) {
        places[i]++;
      }
      takenUntil[places[i]] = lastReader[inputs + i];
    }
    return places;
  }
}
