package ai.rondo;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.compile.OperatorTable;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Backends;
import ai.rondo.internal.kernel.WeightFormat;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;

/** How a {@link Session} is set up. Immutable: each {@code with} method returns a copy. */
public final class SessionOptions {
  private static final SessionOptions DEFAULTS =
      new SessionOptions(
          Runtime.getRuntime().availableProcessors(),
          true,
          false,
          Precision.FLOAT,
          Limits.defaults(),
          OperatorTable.BUILT_IN);

  private final int threads;
  private final boolean vectorKernels;
  private final boolean float16Weights;
  private final Precision precision;
  private final Limits limits;
  private final OperatorTable operators;

  private SessionOptions(
      int threads,
      boolean vectorKernels,
      boolean float16Weights,
      Precision precision,
      Limits limits,
      OperatorTable operators) {
    this.threads = threads;
    this.vectorKernels = vectorKernels;
    this.float16Weights = float16Weights;
    this.precision = precision;
    this.limits = limits;
    this.operators = operators;
  }

  /** Returns the defaults: every processor, vector kernels where they can run, default limits. */
  public static SessionOptions defaults() {
    return DEFAULTS;
  }

  /** Sets the most threads that one run uses, the caller's included. Results don't depend on it. */
  public SessionOptions withThreads(int threads) {
    if (threads < 1) {
      throw new InvalidDataException("threads is " + threads + ", expected at least 1");
    }
    return new SessionOptions(threads, vectorKernels, float16Weights, precision, limits, operators);
  }

  /** Sets whether the native or vector kernels are used where the JVM has them. */
  public SessionOptions withVectorKernels(boolean allowed) {
    return new SessionOptions(threads, allowed, float16Weights, precision, limits, operators);
  }

  /**
   * Sets whether large constant weights are rounded to float16: W and R of recurrent nodes, and a B
   * of 64 columns or more in MatMul and Gemm. Sums stay in float. It is off by default.
   *
   * <p>With {@code rondo-native} those weights then take half the memory, which speeds up large
   * layers on few rows. The Java kernels use the same rounded values, and gain nothing. A tensor is
   * not rounded if it has a value beyond float16's range, or a row or a column of only tiny ones.
   *
   * @since 0.2.0
   */
  public SessionOptions withFloat16Weights(boolean rounded) {
    return new SessionOptions(threads, vectorKernels, rounded, precision, limits, operators);
  }

  /**
   * Sets the narrowest numbers for products by constant weights: W and R of recurrent nodes,
   * MatMul, Gemm and convolutions. The default is {@link Precision#FLOAT}. The model needs no
   * conversion, and {@link Session#kernels} tells what was used.
   *
   * @since 0.3.0
   */
  public SessionOptions withPrecision(Precision narrowest) {
    Objects.requireNonNull(narrowest, "precision is null");
    return new SessionOptions(threads, vectorKernels, float16Weights, narrowest, limits, operators);
  }

  /** Sets the limits. */
  public SessionOptions withLimits(Limits limits) {
    Objects.requireNonNull(limits, "limits is null");
    return new SessionOptions(threads, vectorKernels, float16Weights, precision, limits, operators);
  }

  /**
   * Registers an operator for models that import this version of its domain or a later one. It
   * takes the place of a built-in operator or a model-local function of the same name.
   */
  public SessionOptions withOperator(
      String domain, String name, int version, CustomOperator operator) {
    Objects.requireNonNull(domain, "domain is null");
    Objects.requireNonNull(name, "name is null");
    Objects.requireNonNull(operator, "operator is null");
    OperatorTable extended = operators.with(domain, name, version, operator);
    return new SessionOptions(threads, vectorKernels, float16Weights, precision, limits, extended);
  }

  /** Returns the most threads that one run uses. */
  public int threads() {
    return threads;
  }

  /**
   * Returns the precision that is allowed.
   *
   * @since 0.3.0
   */
  public Precision precision() {
    return precision;
  }

  /** Returns the limits. */
  public Limits limits() {
    return limits;
  }

  boolean vectorKernels() {
    return vectorKernels;
  }

  Environment environment() {
    Set<WeightFormat> formats = new HashSet<>();
    if (float16Weights) {
      formats.add(WeightFormat.FLOAT16);
    }
    if (precision != Precision.FLOAT) {
      formats.add(WeightFormat.INT16);
    }
    if (precision == Precision.INT8) {
      formats.add(WeightFormat.INT8);
    }
    Backend backend = Backends.create(vectorKernels, threads).allowing(formats);
    return new Environment(operators, backend, limits);
  }
}
