package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.scalar.FloatMath.TINY;

import ai.rondo.internal.kernel.GateKernel;

/**
 * Plain loops that give the bits of {@link VectorGateKernel}, and stand in for it until it is
 * compiled. The scalar back end's gates can't do that, because they compute in double and round
 * once.
 */
class PlainGateKernel implements GateKernel<float[]> {
  @Override
  public final int lanes() {
    return Species.LANES;
  }

  @Override
  public void product(float[] m, int y, int a, int b, int n) {
    for (int j = 0; j < n; j++) {
      m[y + j] = flushed(m[a + j] * m[b + j]);
    }
  }

  @Override
  public void sumOfProducts(float[] m, int y, int a, int b, int c, int d, int n) {
    for (int j = 0; j < n; j++) {
      m[y + j] = flushed(m[c + j] * m[d + j] + m[a + j] * m[b + j]);
    }
  }

  @Override
  public void blend(float[] m, int y, int share, int a, int b, int n) {
    for (int j = 0; j < n; j++) {
      m[y + j] = flushed(m[share + j] * m[a + j] + (1 - m[share + j]) * m[b + j]);
    }
  }

  @Override
  public void timesSlope(float[] m, int y, int a, int b, int s, int floor, int n) {
    for (int j = 0; j < n; j++) {
      m[y + j] = flushed(m[a + j] * m[b + j] * ((m[s + j] - floor) * (1 - m[s + j])));
    }
  }

  private static float flushed(float value) {
    return Math.abs(value) < TINY ? 0 : value;
  }
}
