package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.AttentionKernel;
import java.util.Objects;

/** Linear attention on arrays. The vector kernel replaces the two loops over a tile's rows. */
public class FloatAttentionKernel implements AttentionKernel {
  private static final float[] ONE = {1};

  /** Returns how many of the remaining columns make the next tile. */
  protected int tileWidth(int remaining) {
    return Math.min(remaining, TILE);
  }

  @Override
  public final void advance(Head h) {
    for (int first = 0, width; first < h.values; first += width) {
      width = tileWidth(h.values - first);
      for (int t = 0; t < h.steps; t++) {
        step(h, t, first, width);
      }
    }
  }

  /** Between steps the tile lies in the work area, with no gaps between its rows, and then u. */
  private void step(Head h, int t, int first, int n) {
    boolean starts = t == 0;
    float[] from = floats(starts ? h.before : h.work);
    int fromAt = starts ? h.before.at + first : h.work.at;
    int fromRow = starts ? h.values : n;
    boolean ends = t == h.steps - 1;
    float[] to = floats(ends ? h.after : h.work);
    int toAt = ends ? h.after.at + first : h.work.at;
    int toRow = ends ? h.values : n;

    boolean decays = h.decay.array != null;
    float[] decay = decays ? floats(h.decay) : ONE;
    int decayAt = decays ? at(h.decay, t) : 0;
    int decayRow = decays && h.decaysByRow ? 1 : 0;
    float[] u = floats(h.work);
    int uAt = h.work.at + h.keys * TILE;
    float[] v = floats(h.v);
    int vAt = at(h.v, t) + first;
    if (h.rate.array == null) {
      System.arraycopy(v, vAt, u, uAt, n);
    } else {
      read(
          h.keys,
          n,
          from,
          fromAt,
          fromRow,
          floats(h.k),
          at(h.k, t),
          decay,
          decayAt,
          decayRow,
          1,
          u,
          uAt);
      float rate = floats(h.rate)[at(h.rate, t)];
      for (int j = 0; j < n; j++) {
        u[uAt + j] = rate * (v[vAt + j] - u[uAt + j]);
      }
    }
    write(
        h.keys,
        n,
        from,
        fromAt,
        fromRow,
        floats(h.k),
        at(h.k, t),
        decay,
        decayAt,
        decayRow,
        u,
        uAt,
        to,
        toAt,
        toRow);
    for (int query = 0; query < h.queries; query++) {
      int qAt = at(h.q, t) + query * h.keys;
      int yAt = at(h.y, t) + query * h.values + first;
      read(h.keys, n, to, toAt, toRow, floats(h.q), qAt, ONE, 0, 0, h.scale, floats(h.y), yAt);
    }
  }

  /** Computes y = scale · (decay ⊙ S)ᵀx for n columns. */
  protected void read(
      int rows,
      int n,
      float[] s,
      int sAt,
      int sRow,
      float[] x,
      int xAt,
      float[] decay,
      int decayAt,
      int decayRow,
      float scale,
      float[] y,
      int yAt) {
    for (int j = 0; j < n; j += 4) {
      // Past the last column, a sum repeats that column's.
      int b = Math.min(1, n - 1 - j);
      int c = Math.min(2, n - 1 - j);
      int d = Math.min(3, n - 1 - j);
      float y0 = 0;
      float y1 = 0;
      float y2 = 0;
      float y3 = 0;
      for (int i = 0, at = sAt + j; i < rows; i++, at += sRow) {
        float weight = x[xAt + i] * decay[decayAt + i * decayRow];
        y0 += weight * s[at];
        y1 += weight * s[at + b];
        y2 += weight * s[at + c];
        y3 += weight * s[at + d];
      }
      y[yAt + j] = scale * y0;
      y[yAt + j + b] = scale * y1;
      y[yAt + j + c] = scale * y2;
      y[yAt + j + d] = scale * y3;
    }
  }

  /** Computes to = decay ⊙ from + k ⊗ u for n columns. */
  protected void write(
      int rows,
      int n,
      float[] from,
      int fromAt,
      int fromRow,
      float[] k,
      int kAt,
      float[] decay,
      int decayAt,
      int decayRow,
      float[] u,
      int uAt,
      float[] to,
      int toAt,
      int toRow) {
    for (int i = 0; i < rows; i++) {
      float kept = decay[decayAt + i * decayRow];
      float key = k[kAt + i];
      int source = fromAt + i * fromRow;
      int target = toAt + i * toRow;
      for (int j = 0; j < n; j++) {
        to[target + j] = kept * from[source + j] + GUARD + key * u[uAt + j] - GUARD;
      }
    }
  }

  private static float[] floats(Operand operand) {
    return (float[]) Objects.requireNonNull(operand.array);
  }

  private static int at(Operand operand, int t) {
    return operand.at + t * operand.stride;
  }
}
