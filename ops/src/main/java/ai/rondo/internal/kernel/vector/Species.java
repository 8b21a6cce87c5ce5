package ai.rondo.internal.kernel.vector;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * The vector width and whether to fuse multiply-adds, as constants that the compiler can fold.
 * Tests force them with {@code -Drondo.vector.bits=128} and {@code -Drondo.vector.fma=false}.
 */
public final class Species {
  /** The species of every float kernel. */
  public static final VectorSpecies<Float> FLOATS = chooseFloats();

  /** The floats in one vector. */
  public static final int LANES = FLOATS.length();

  /**
   * Whether {@code fma} is one instruction. If not, it is a thousand times slower than a product.
   */
  public static final boolean FMA =
      !"false".equals(System.getProperty("rondo.vector.fma")) && hasFma();

  private Species() {}

  /**
   * Returns a · b + c. The compiler stops inlining such helpers in a method with dozens of vector
   * operations, and then boxes their arguments, so keep the callers small.
   */
  public static FloatVector fma(FloatVector a, FloatVector b, FloatVector c) {
    return FMA ? a.fma(b, c) : a.mul(b).add(c);
  }

  private static VectorSpecies<Float> chooseFloats() {
    Integer bits = Integer.getInteger("rondo.vector.bits");
    return bits == null
        ? FloatVector.SPECIES_PREFERRED
        : VectorSpecies.of(float.class, VectorShape.forBitSize(bits));
  }

  /**
   * Tells the instruction, which takes nanoseconds even in the interpreter, from its emulation,
   * which needs thousands of digits for these operands. Asking the management beans would add tens
   * of milliseconds to every start.
   */
  private static boolean hasFma() {
    double operand = Double.MIN_NORMAL;
    long clock = Long.MAX_VALUE;
    long clockAndFma = Long.MAX_VALUE;
    for (int trial = 0; trial < 8; trial++) {
      long first = System.nanoTime();
      long second = System.nanoTime();
      operand = Math.fma(operand, Math.nextUp(1.0), Double.MIN_NORMAL);
      clockAndFma = Math.min(clockAndFma, System.nanoTime() - second);
      clock = Math.min(clock, second - first);
    }
    return clockAndFma - clock < 2_000;
  }
}
