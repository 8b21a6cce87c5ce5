package ai.rondo.internal.kernel;

/**
 * Element-wise arithmetic on runs of {@code n} elements. A result may overwrite an operand at the
 * same offset. An element's result doesn't depend on where in a run it lies. NaN propagates.
 *
 * @param <A> {@code float[]} or {@code double[]}
 */
public interface ArrayKernels<A> {
  /** y = value. */
  void fill(double value, A y, int yAt, int n);

  /** y = a + b. */
  void add(A a, int aAt, A b, int bAt, A y, int yAt, int n);

  /** y = a − b. */
  void subtract(A a, int aAt, A b, int bAt, A y, int yAt, int n);

  /** y = a ⊙ b. */
  void multiply(A a, int aAt, A b, int bAt, A y, int yAt, int n);

  /** y = a / b. */
  void divide(A a, int aAt, A b, int bAt, A y, int yAt, int n);

  /** y = x / divisor. */
  void divideBy(double divisor, A x, int xAt, A y, int yAt, int n);

  /** y = x where x is not negative, and slope ⊙ x where it is. */
  void rectify(A x, int xAt, A slope, int slopeAt, A y, int yAt, int n);

  /** y = x where x is not negative, and slope · x where it is. */
  void leak(double slope, A x, int xAt, A y, int yAt, int n);

  /** y = the larger of a and b. */
  void maximum(A a, int aAt, A b, int bAt, A y, int yAt, int n);

  /** y = the smaller of a and b. */
  void minimum(A a, int aAt, A b, int bAt, A y, int yAt, int n);

  /** y = |x|. */
  void abs(A x, int xAt, A y, int yAt, int n);

  /** y = a ⊙ b + c. */
  void multiplyAdd(A a, int aAt, A b, int bAt, A c, int cAt, A y, int yAt, int n);

  /** y = scale · x + shift. */
  void affine(double scale, double shift, A x, int xAt, A y, int yAt, int n);

  /** y = y + scale · x. */
  void addScaled(double scale, A x, int xAt, A y, int yAt, int n);

  /** y = x, limited to [low, high]. */
  void clamp(double low, double high, A x, int xAt, A y, int yAt, int n);

  /**
   * y = x, but 0 where x is within a factor of about 2²⁶ of the subnormal numbers, on which
   * arithmetic is many times slower.
   */
  void flush(A x, int xAt, A y, int yAt, int n);

  /** y = x ⊙ (x / 6 + ½, limited to [0, 1]). */
  void hardSwish(A x, int xAt, A y, int yAt, int n);

  /** y = 1 / (1 + exp(−x)), within 3e-7. */
  void sigmoid(A x, int xAt, A y, int yAt, int n);

  /** y = tanh(x), within 3e-7. */
  void tanh(A x, int xAt, A y, int yAt, int n);

  /** y = √x. */
  void sqrt(A x, int xAt, A y, int yAt, int n);

  /** y = c₀x + c₁x³ + c₂x⁵ + …, with at least one coefficient. */
  void oddPolynomial(double[] c, A x, int xAt, A y, int yAt, int n);

  /** y = exp(x). A float result below 2e-38 is 0, since subnormal numbers are slow. */
  void exp(A x, int xAt, A y, int yAt, int n);

  /** y = ln x. */
  void log(A x, int xAt, A y, int yAt, int n);

  /** Returns the largest element, or −∞ if there is none. */
  double largest(A x, int xAt, int n);

  /** Returns Σ x. */
  double sum(A x, int xAt, int n);

  /** Returns Σ a ⊙ b. */
  double dot(A a, int aAt, A b, int bAt, int n);

  /** y[j · yStride + i] = x[i · xStride + j] for rows i and columns j, between different arrays. */
  void transpose(int rows, int columns, A x, int xAt, int xStride, A y, int yAt, int yStride);

  /** Returns whether these kernels work on several elements at once. */
  default boolean isVectorized() {
    return false;
  }

  /**
   * Returns the kernels for many runs of this length, which may be ones that cost less per call.
   * Their sums, and their exponential and its relatives, may differ in the last bits.
   */
  default ArrayKernels<A> forRunsOf(int n) {
    return this;
  }
}
