package ai.rondo.internal.kernel;

import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;

/** How a product keeps its constant weights, from the widest format to the narrowest. */
public enum WeightFormat {
  /** As wide as the arithmetic, which for a double or an integer tensor is that type's own. */
  FLOAT32,

  /** Float16 values, which a back end may keep in two bytes. The arithmetic stays in float. */
  FLOAT16,

  /** 16-bit integers with a scale for each column. The product rounds its inputs likewise. */
  INT16,

  /** The same in 8 bits. */
  INT8;

  /** Returns the narrowest format that changes no value of a type. */
  public static WeightFormat exactFor(ElementType type) {
    return type == ElementType.FLOAT16 ? FLOAT16 : FLOAT32;
  }

  public boolean isInteger() {
    return this == INT16 || this == INT8;
  }

  /** Returns the narrower of two formats. */
  public WeightFormat orNarrower(WeightFormat other) {
    return compareTo(other) >= 0 ? this : other;
  }

  /** Returns the values to pack. Float16 is rounded to here, so that all back ends get the same. */
  public Tensor values(Tensor weights) {
    return this == FLOAT16 ? weights.cast(ElementType.FLOAT16) : weights;
  }
}
