package ai.rondo.internal.kernel;

import ai.rondo.internal.kernel.scalar.DoubleWindowKernels;
import ai.rondo.internal.kernel.scalar.ScalarGateKernel;
import ai.rondo.internal.kernel.scalar.WideMatrixKernels;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.ElementType;
import java.util.function.Supplier;

/**
 * The kernels and the threads that a session computes with.
 *
 * @param choice gives the float kernels. It is first asked once a model has been checked, because
 *     in a fresh JVM another thread is still loading them until then
 * @param float16Weights whether the constant weights of products are rounded to float16
 */
@SuppressWarnings("unchecked") // Callers pass the arrays of the type that they asked for.
public record Backend(Supplier<KernelProvider> choice, Workers workers, boolean float16Weights) {
  private static final MatrixKernels DOUBLE_MATRIX = new WideMatrixKernels(ElementType.DOUBLE);
  private static final MatrixKernels LONG_MATRIX = new WideMatrixKernels(ElementType.INT64);

  private static final WindowKernels<?> DOUBLE_WINDOWS = new DoubleWindowKernels();
  private static final GateKernel<?> DOUBLE_GATES = new ScalarGateKernel();

  /** Returns the float kernels. Other types always get scalar ones. */
  public KernelProvider provider() {
    return choice.get();
  }

  /** Returns the matrix product for a type. Its arrays are those of the type's storage. */
  public MatrixKernels matrix(ElementType type) {
    if (!type.isFloatingPoint()) {
      return LONG_MATRIX;
    }
    return type == ElementType.DOUBLE ? DOUBLE_MATRIX : provider().matrix();
  }

  /** Returns the element-wise kernels. */
  public ArrayKernels arrays() {
    return provider().arrays();
  }

  /** Returns the loops of convolutions and pools for a floating-point type. */
  public WindowKernels<Object> windows(ElementType type) {
    return (WindowKernels<Object>)
        (type == ElementType.DOUBLE ? DOUBLE_WINDOWS : provider().windows());
  }

  /** Returns Winograd's transforms, which are for floats. */
  public WinogradKernels<Object> winograd() {
    return (WinogradKernels<Object>) provider().winograd();
  }

  /** Returns the gate arithmetic of recurrent cells for a floating-point type. */
  public GateKernel<Object> gates(ElementType type) {
    return (GateKernel<Object>) (type == ElementType.DOUBLE ? DOUBLE_GATES : provider().gates());
  }

  /**
   * Returns the constant weights of a product as the session keeps them. Rounding is done here, so
   * that every back end gets the same values. A tensor that float16 would overflow is left as it
   * is.
   */
  public DenseTensor stored(DenseTensor weights) {
    if (!float16Weights || weights.type() != ElementType.FLOAT) {
      return weights;
    }
    DenseTensor rounded = DenseTensor.from(weights.cast(ElementType.FLOAT16));
    for (float value : (float[]) rounded.array()) {
      if (Float.isInfinite(value)) {
        return weights;
      }
    }
    return rounded;
  }

  /** Returns this backend, set to round weights or not. */
  public Backend withFloat16Weights(boolean rounds) {
    return new Backend(choice, workers, rounds);
  }

  /** Says which kernels these are, such as {@code vector, 256 bits, FMA}. */
  public String description() {
    return provider().description();
  }
}
