package ai.rondo.internal.kernel;

import ai.rondo.internal.kernel.scalar.DoubleWindowKernels;
import ai.rondo.internal.kernel.scalar.ScalarGateKernel;
import ai.rondo.internal.kernel.scalar.WideMatrixKernels;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The kernels and the threads that a session computes with.
 *
 * @param choice gives the float kernels. It is first asked once a model has been checked, because
 *     in a fresh JVM another thread is still loading them until then
 * @param formats the formats to which the constant weights of products may be rounded
 */
@SuppressWarnings("unchecked") // Callers pass the arrays of the type that they asked for.
public record Backend(Supplier<KernelProvider> choice, Workers workers, Set<WeightFormat> formats) {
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
   * Returns the narrowest format that is allowed for constant weights, suits their values and, if
   * it is an integer one, is quicker. The number of rows has no say, so that a row's result does
   * not depend on its batch.
   *
   * @param line the length of a row, if the tensor is seen as one matrix
   * @param depth the depth of each product by these weights, or 0 to rule integers out
   * @param columns its columns
   */
  public WeightFormat formatFor(Tensor weights, int line, int depth, int columns) {
    WeightFormat exact = WeightFormat.exactFor(weights.type());
    if (formats.isEmpty()
        || weights.size() == 0
        || !(DenseTensor.from(weights).array() instanceof float[] values)) {
      return exact;
    }
    WeightSurvey survey = new WeightSurvey(values, line);
    for (WeightFormat format : List.of(WeightFormat.INT8, WeightFormat.INT16)) {
      if (formats.contains(format)
          && provider().matrix().gainsBy(format, depth, columns)
          && survey.fitsIntegers()) {
        return format;
      }
    }
    return formats.contains(WeightFormat.FLOAT16)
            && weights.type() == ElementType.FLOAT
            && survey.fitsFloat16()
        ? WeightFormat.FLOAT16
        : exact;
  }

  /** Returns this backend with other formats allowed. */
  public Backend allowing(Set<WeightFormat> others) {
    return new Backend(choice, workers, Set.copyOf(others));
  }

  /** Says which kernels these are, such as {@code vector, 256 bits, FMA}. */
  public String description() {
    return provider().description();
  }
}
