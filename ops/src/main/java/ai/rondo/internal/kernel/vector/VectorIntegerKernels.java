package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.vector.Species.FLOATS;
import static ai.rondo.internal.kernel.vector.Species.LANES;

import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.kernel.Scratch;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;

/** The quantised product on the Vector API. */
final class VectorIntegerKernels implements IntegerKernels {
  @Override
  public int columnUnit() {
    return Tiles.PANEL;
  }

  @Override
  public ByteMultiplier multiplier(int rows, int depth, int columns, Scratch scratch) {
    return new VectorByteMultiplier(rows, depth, columns, scratch);
  }

  @Override
  public void widen(float[] range, int end, float[] x, int at, int n) {
    FloatVector low = FloatVector.broadcast(FLOATS, range[end]);
    FloatVector high = FloatVector.broadcast(FLOATS, range[end + 1]);
    int i = 0;
    for (; i + LANES <= n; i += LANES) {
      FloatVector v = FloatVector.fromArray(FLOATS, x, at + i);
      low = low.min(v);
      high = high.max(v);
    }
    range[end] = low.reduceLanes(VectorOperators.MIN);
    range[end + 1] = high.reduceLanes(VectorOperators.MAX);
    IntegerKernels.super.widen(range, end, x, at + i, n - i);
  }
}
