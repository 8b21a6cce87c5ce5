package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.scalar.FloatMath.TINY;
import static ai.rondo.internal.kernel.vector.Species.FLOATS;
import static ai.rondo.internal.kernel.vector.Species.LANES;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import jdk.incubator.vector.FloatVector;

/** The gate arithmetic on the Vector API. No vector crosses a call, where it could be boxed. */
final class VectorGateKernel extends PlainGateKernel {
  @Override
  public void product(float[] m, int y, int a, int b, int n) {
    if (!Rehearsals.GATES.isOver()) {
      super.product(m, y, a, b, n);
      return;
    }
    for (int j = 0; j < n; j += LANES) {
      FloatVector v = fromArray(FLOATS, m, a + j).mul(fromArray(FLOATS, m, b + j));
      v.blend(0f, v.abs().lt(TINY)).intoArray(m, y + j);
    }
  }

  @Override
  public void sumOfProducts(float[] m, int y, int a, int b, int c, int d, int n) {
    if (!Rehearsals.GATES.isOver()) {
      super.sumOfProducts(m, y, a, b, c, d, n);
      return;
    }
    for (int j = 0; j < n; j += LANES) {
      FloatVector first = fromArray(FLOATS, m, a + j).mul(fromArray(FLOATS, m, b + j));
      FloatVector v = fromArray(FLOATS, m, c + j).mul(fromArray(FLOATS, m, d + j)).add(first);
      v.blend(0f, v.abs().lt(TINY)).intoArray(m, y + j);
    }
  }

  @Override
  public void blend(float[] m, int y, int share, int a, int b, int n) {
    if (!Rehearsals.GATES.isOver()) {
      super.blend(m, y, share, a, b, n);
      return;
    }
    for (int j = 0; j < n; j += LANES) {
      FloatVector s = fromArray(FLOATS, m, share + j);
      FloatVector rest = broadcast(FLOATS, 1f).sub(s).mul(fromArray(FLOATS, m, b + j));
      FloatVector v = s.mul(fromArray(FLOATS, m, a + j)).add(rest);
      v.blend(0f, v.abs().lt(TINY)).intoArray(m, y + j);
    }
  }

  @Override
  public void timesSlope(float[] m, int y, int a, int b, int s, int floor, int n) {
    if (!Rehearsals.GATES.isOver()) {
      super.timesSlope(m, y, a, b, s, floor, n);
      return;
    }
    for (int j = 0; j < n; j += LANES) {
      FloatVector value = fromArray(FLOATS, m, s + j);
      FloatVector slope = value.sub((float) floor).mul(broadcast(FLOATS, 1f).sub(value));
      FloatVector v = fromArray(FLOATS, m, a + j).mul(fromArray(FLOATS, m, b + j)).mul(slope);
      v.blend(0f, v.abs().lt(TINY)).intoArray(m, y + j);
    }
  }
}
