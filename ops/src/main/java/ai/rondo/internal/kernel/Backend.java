package ai.rondo.internal.kernel;

import ai.rondo.tensor.ElementType;

/** The kernels and the threads that a session computes with. */
public interface Backend {
  /** Returns the matrix product for a type. Its arrays are those of the type's storage. */
  MatrixKernels<Object> matrix(ElementType type);

  /** Returns the element-wise kernels for a floating-point type. */
  ArrayKernels<Object> arrays(ElementType type);

  /** Returns the sliding sum for a floating-point type. */
  FilterKernel<Object> filter(ElementType type);

  /** Returns the gate arithmetic of recurrent cells for a floating-point type. */
  GateKernel<Object> gates(ElementType type);

  Workers workers();

  /** Says which kernels these are, such as {@code vector, 256 bits, FMA}. */
  String description();
}
