package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.tensor.Storage;
import java.util.Objects;

/**
 * Arithmetic on vectors of H elements in a {@link Frame}, in which cells write their equations. An
 * operation takes offsets and returns the offset of a temporary, which lasts until {@link
 * #release}.
 *
 * <p>Temporaries are computed over whole machine vectors. The lanes past H hold whatever lay next
 * to the operands, and are never stored.
 */
final class Vectors {
  private static final int TEMPORARIES = 48;

  /** H. */
  final int size;

  /** H, rounded up to whole machine vectors. */
  final int width;

  private final Frame frame;
  private final ArrayKernels<Object> kernels;
  private final Rows temporaries;
  private int used;

  Vectors(Frame frame, ArrayKernels<Object> kernels, int size, int padding) {
    this.frame = frame;
    this.kernels = kernels;
    this.size = size;
    this.width = Frame.roundUp(size, padding);
    this.temporaries = frame.reserve(TEMPORARIES, width);
  }

  /** Forgets all temporaries. */
  void release() {
    used = 0;
  }

  /** Returns a temporary with leftover contents. */
  int temporary() {
    return temporaries.at(Objects.checkIndex(used++, TEMPORARIES));
  }

  int zero() {
    int y = temporary();
    kernels.fill(0, frame.array(), y, width);
    return y;
  }

  int plus(int a, int b) {
    Object m = frame.array();
    int y = temporary();
    kernels.add(m, a, m, b, m, y, width);
    return y;
  }

  int minus(int a, int b) {
    Object m = frame.array();
    int y = temporary();
    kernels.subtract(m, a, m, b, m, y, width);
    return y;
  }

  int times(int a, int b) {
    Object m = frame.array();
    int y = temporary();
    kernels.multiply(m, a, m, b, m, y, width);
    return y;
  }

  /** Returns a ⊙ b + c. */
  int timesPlus(int a, int b, int c) {
    Object m = frame.array();
    int y = temporary();
    kernels.multiplyAdd(m, a, m, b, m, c, m, y, width);
    return y;
  }

  /** Returns scale · x + shift. */
  int affine(double scale, int x, double shift) {
    Object m = frame.array();
    int y = temporary();
    kernels.affine(scale, shift, m, x, m, y, width);
    return y;
  }

  int oneMinus(int x) {
    return affine(-1, x, 1);
  }

  /** Returns share ⊙ a + (1 − share) ⊙ b. */
  int blend(int share, int a, int b) {
    return timesPlus(share, a, times(oneMinus(share), b));
  }

  int clamp(double low, int x, double high) {
    Object m = frame.array();
    int y = temporary();
    kernels.clamp(low, high, m, x, m, y, width);
    return y;
  }

  int sigmoid(int x) {
    Object m = frame.array();
    int y = temporary();
    kernels.sigmoid(m, x, m, y, width);
    return y;
  }

  int tanh(int x) {
    Object m = frame.array();
    int y = temporary();
    kernels.tanh(m, x, m, y, width);
    return y;
  }

  double get(int x, int element) {
    return Storage.get(frame.array(), x + element);
  }

  void set(int y, int element, double value) {
    Storage.set(frame.array(), y + element, value);
  }

  /** Copies x to y, with tiny values flushed to 0. */
  void store(int y, int x) {
    kernels.flush(frame.array(), x, frame.array(), y, size);
  }
}
