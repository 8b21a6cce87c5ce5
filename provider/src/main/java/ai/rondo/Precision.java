package ai.rondo;

/**
 * The narrowest numbers in which a session may multiply by constant weights. It is a permission:
 * Rondo uses it for a product only where its kernels gain by it on this processor. States, gates
 * and everything between products stay in float.
 *
 * @see SessionOptions#withPrecision
 * @since 0.3.0
 */
public enum Precision {
  /** Every product is in float. */
  FLOAT,

  /** 16-bit integers: up to twice as fast, and typically off by 1e-4 of the largest result. */
  INT16,

  /**
   * 8-bit integers: up to four times as fast, and typically off by 1e-2 of the largest result, but
   * by far more in some models. Where the processor gains nothing by 8 bits, Rondo may use 16.
   */
  INT8
}
