package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.GateKernel;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.Runs;
import java.util.Objects;

/**
 * Arithmetic on vectors of H elements in a {@link Frame}, in which cells write their equations. An
 * operation takes offsets and returns the offset of a temporary, which lasts until {@link
 * #release}.
 *
 * <p>Work runs over whole machine vectors. The lanes past H hold whatever lay next to the operands,
 * and reach no output. The {@code store} methods flush tiny values to 0, since subnormal arithmetic
 * is many times slower.
 */
final class Vectors {
  /** H, or the length of several adjacent blocks. */
  final int size;

  /** The size, rounded up to whole machine vectors. */
  final int width;

  private final Frame frame;
  private final ArrayKernels kernels;
  private final GateKernel<Object> gates;
  private final Rows temporaries;
  private final int capacity;
  private int used;

  Vectors(Frame frame, Operands operands, int size, int capacity) {
    this.frame = frame;
    this.kernels = operands.arrays;
    this.gates = operands.layer.backend.gates(operands.type);
    this.size = size;
    this.width = Frame.roundUp(size, gates.lanes());
    this.capacity = capacity;
    this.temporaries = frame.reserve(capacity, width);
  }

  /** Forgets all temporaries. */
  void release() {
    used = 0;
  }

  /** Returns a temporary with undefined contents. */
  int temporary() {
    return temporaries.at(Objects.checkIndex(used++, capacity));
  }

  int constant(double value) {
    int y = temporary();
    kernels.fill(value, frame.array(), y, width);
    return y;
  }

  int plus(int a, int b) {
    Object m = frame.array();
    int y = temporary();
    kernels.map(Op.ADD, m, a, m, b, m, y, width);
    return y;
  }

  int minus(int a, int b) {
    Object m = frame.array();
    int y = temporary();
    kernels.map(Op.SUBTRACT, m, a, m, b, m, y, width);
    return y;
  }

  int times(int a, int b) {
    Object m = frame.array();
    int y = temporary();
    kernels.map(Op.MULTIPLY, m, a, m, b, m, y, width);
    return y;
  }

  /** Returns a ⊙ b + c. */
  int timesPlus(int a, int b, int c) {
    Object m = frame.array();
    int y = times(a, b);
    kernels.map(Op.ADD, m, y, m, c, m, y, width);
    return y;
  }

  /** Returns scale · x + shift. */
  int affine(double scale, int x, double shift) {
    Object m = frame.array();
    int y = temporary();
    kernels.map(Op.AFFINE, scale, shift, m, x, m, y, width);
    return y;
  }

  int oneMinus(int x) {
    return affine(-1, x, 1);
  }

  /** Returns a ⊙ b times the slope of the sigmoid or of tanh; see {@link GateKernel#timesSlope}. */
  int timesSlope(int a, int b, int value, int floor) {
    int y = temporary();
    gates.timesSlope(frame.array(), y, a, b, value, floor, width);
    return y;
  }

  int clamp(double low, int x, double high) {
    Object m = frame.array();
    int y = temporary();
    kernels.map(Op.CLAMP, low, high, m, x, m, y, width);
    return y;
  }

  int sigmoid(int x) {
    Object m = frame.array();
    int y = temporary();
    kernels.map(Op.GATE, 0, 0, m, x, m, y, width);
    return y;
  }

  int tanh(int x) {
    Object m = frame.array();
    int y = temporary();
    kernels.map(Op.TANH, 0, 0, m, x, m, y, width);
    return y;
  }

  double get(int x, int element) {
    return Runs.get(frame.array(), x + element);
  }

  void set(int y, int element, double value) {
    Runs.set(frame.array(), y + element, value);
  }

  /** y = a ⊙ b, where y has room for the {@link #width}. */
  void storeProduct(int y, int a, int b) {
    gates.product(frame.array(), y, a, b, width);
  }

  /** y = a ⊙ b + c ⊙ d, where y has room for the {@link #width}. */
  void storeSumOfProducts(int y, int a, int b, int c, int d) {
    gates.sumOfProducts(frame.array(), y, a, b, c, d, width);
  }

  /** y = share ⊙ a + (1 − share) ⊙ b, where y has room for the {@link #width}. */
  void storeBlend(int y, int share, int a, int b) {
    gates.blend(frame.array(), y, share, a, b, width);
  }

  /** y = x, and nothing after y's H elements changes. */
  void store(int y, int x) {
    kernels.map(Op.FLUSH, 0, 0, frame.array(), x, frame.array(), y, size);
  }
}
