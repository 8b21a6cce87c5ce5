package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.vector.Species.FLOATS;
import static ai.rondo.internal.kernel.vector.Species.LANES;

import ai.rondo.internal.kernel.scalar.FloatAttentionKernel;
import jdk.incubator.vector.FloatVector;

/**
 * Linear attention in tiles of up to four vectors. In a narrower tile the spare vectors repeat the
 * last one, so that one loop serves every width. Columns that fill no vector get the plain loops.
 */
final class VectorAttentionKernel extends FloatAttentionKernel {
  @Override
  protected int tileWidth(int remaining) {
    int width = Math.min(remaining, Math.min(4 * LANES, TILE));
    return width < LANES ? width : width - width % LANES;
  }

  @Override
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
    if (n < LANES) {
      super.read(rows, n, s, sAt, sRow, x, xAt, decay, decayAt, decayRow, scale, y, yAt);
      return;
    }
    int b = Math.min(LANES, n - LANES);
    int c = Math.min(2 * LANES, n - LANES);
    int d = n - LANES;
    FloatVector y0 = FloatVector.zero(FLOATS);
    FloatVector y1 = y0;
    FloatVector y2 = y0;
    FloatVector y3 = y0;
    for (int i = 0, at = sAt; i < rows; i++, at += sRow) {
      FloatVector weight =
          FloatVector.broadcast(FLOATS, x[xAt + i] * decay[decayAt + i * decayRow]);
      y0 = FloatVector.fromArray(FLOATS, s, at).fma(weight, y0);
      y1 = FloatVector.fromArray(FLOATS, s, at + b).fma(weight, y1);
      y2 = FloatVector.fromArray(FLOATS, s, at + c).fma(weight, y2);
      y3 = FloatVector.fromArray(FLOATS, s, at + d).fma(weight, y3);
    }
    y0.mul(scale).intoArray(y, yAt);
    y1.mul(scale).intoArray(y, yAt + b);
    y2.mul(scale).intoArray(y, yAt + c);
    y3.mul(scale).intoArray(y, yAt + d);
  }

  @Override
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
    if (n < LANES) {
      super.write(
          rows, n, from, fromAt, fromRow, k, kAt, decay, decayAt, decayRow, u, uAt, to, toAt,
          toRow);
      return;
    }
    int b = Math.min(LANES, n - LANES);
    int c = Math.min(2 * LANES, n - LANES);
    int d = n - LANES;
    FloatVector guard = FloatVector.broadcast(FLOATS, GUARD);
    FloatVector u0 = FloatVector.fromArray(FLOATS, u, uAt);
    FloatVector u1 = FloatVector.fromArray(FLOATS, u, uAt + b);
    FloatVector u2 = FloatVector.fromArray(FLOATS, u, uAt + c);
    FloatVector u3 = FloatVector.fromArray(FLOATS, u, uAt + d);
    for (int i = 0, source = fromAt, target = toAt;
        i < rows;
        i++, source += fromRow, target += toRow) {
      FloatVector kept = FloatVector.broadcast(FLOATS, decay[decayAt + i * decayRow]);
      FloatVector key = FloatVector.broadcast(FLOATS, k[kAt + i]);
      // All four are read before any is written, since they may overlap.
      FloatVector s0 = FloatVector.fromArray(FLOATS, from, source).fma(kept, guard);
      FloatVector s1 = FloatVector.fromArray(FLOATS, from, source + b).fma(kept, guard);
      FloatVector s2 = FloatVector.fromArray(FLOATS, from, source + c).fma(kept, guard);
      FloatVector s3 = FloatVector.fromArray(FLOATS, from, source + d).fma(kept, guard);
      u0.fma(key, s0).sub(guard).intoArray(to, target);
      u1.fma(key, s1).sub(guard).intoArray(to, target + b);
      u2.fma(key, s2).sub(guard).intoArray(to, target + c);
      u3.fma(key, s3).sub(guard).intoArray(to, target + d);
    }
  }
}
