package ai.rondo.internal.kernel;

/**
 * The ways in which recurrent cells combine their gates, each in one pass. All arguments but {@code
 * n} are offsets into one array, and {@code n} is a multiple of {@link #lanes}. The result y may be
 * an operand, and is flushed as by {@link Op#FLUSH}.
 *
 * @param <A> {@code float[]}, {@code double[]}, or {@link Region}s
 */
public interface GateKernel<A> {
  /** Returns the elements in a machine vector. */
  int lanes();

  /** y = a ⊙ b. */
  void product(A memory, int y, int a, int b, int n);

  /** y = a ⊙ b + c ⊙ d. */
  void sumOfProducts(A memory, int y, int a, int b, int c, int d, int n);

  /** y = share ⊙ a + (1 − share) ⊙ b. */
  void blend(A memory, int y, int share, int a, int b, int n);

  /**
   * y = a ⊙ b ⊙ (s − floor) ⊙ (1 − s). The last two factors are the slope, where its value is s, of
   * the logistic curve that rises from {@code floor} to 1: the sigmoid for 0, and tanh for −1.
   */
  void timesSlope(A memory, int y, int a, int b, int s, int floor, int n);
}
