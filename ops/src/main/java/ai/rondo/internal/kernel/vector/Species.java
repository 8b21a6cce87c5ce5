package ai.rondo.internal.kernel.vector;

import ai.rondo.internal.kernel.VmOptions;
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
      !"false".equals(System.getProperty("rondo.vector.fma"))
          && VmOptions.usesFma(LANES > 4 || "aarch64".equals(System.getProperty("os.arch")));

  private Species() {}

  private static VectorSpecies<Float> chooseFloats() {
    Integer bits = Integer.getInteger("rondo.vector.bits");
    return bits == null
        ? FloatVector.SPECIES_PREFERRED
        : VectorSpecies.of(float.class, VectorShape.forBitSize(bits));
  }
}
