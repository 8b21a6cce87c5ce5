package ai.rondo.internal.kernel;

import org.jspecify.annotations.Nullable;

/**
 * Steps one head of linear attention, whose state S is a matrix [keys, values]. A step is
 *
 * <pre>
 * S = decay ⊙ S           a factor for each row, or one for all
 * u = rate · (v − Sᵀk)    or just v, without a rate
 * S = S + k ⊗ u
 * y = scale · Sᵀq         for each of the head's queries
 * </pre>
 *
 * <p>Every sum follows the order of the rows, so results do not depend on how the steps are cut
 * into calls. Columns are independent, so a kernel takes a tile of them through all the steps while
 * it stays in the cache.
 */
public interface AttentionKernel {
  /** The most columns in a tile. */
  int TILE = 64;

  /**
   * Is added to each element of the state and taken away again. That moves none by more than its
   * last bit or 2⁻¹⁰⁰, and keeps a state that decays from turning subnormal, which would make each
   * step many times slower.
   */
  float GUARD = 0x1p-76f;

  /** Where an operand lies in a {@code float[]} or a {@link Region}. */
  final class Operand {
    /** Null if the operand is left out. */
    public @Nullable Object array;

    public int at;

    /** The distance from one step's elements to the next step's. */
    public int stride;

    public void set(@Nullable Object newArray, int newAt, int newStride) {
      array = newArray;
      at = newAt;
      stride = newStride;
    }
  }

  /** The arguments of a call. A step keeps one and fills it anew, so that it allocates nothing. */
  final class Head {
    public int steps;
    public int keys;
    public int values;

    /**
     * The number of queries in a step, at least one. They lie side by side, as their results do.
     */
    public int queries;

    public float scale;
    public boolean decaysByRow;
    public final Operand q = new Operand();
    public final Operand k = new Operand();
    public final Operand v = new Operand();
    public final Operand decay = new Operand();
    public final Operand rate = new Operand();
    public final Operand y = new Operand();

    /** The state before the first step and after the last, which may be in the same place. */
    public final Operand before = new Operand();

    public final Operand after = new Operand();

    /** Room for {@link #workSize} elements. */
    public final Operand work = new Operand();

    /** Drops the arrays that may be a caller's, which an idle workspace must not keep. */
    public void letGo() {
      q.array = k.array = v.array = rate.array = before.array = null;
    }

    public long workSize() {
      return (keys + 1L) * TILE;
    }
  }

  void advance(Head head);
}
