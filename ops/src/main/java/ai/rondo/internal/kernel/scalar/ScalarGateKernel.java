package ai.rondo.internal.kernel.scalar;

import static ai.rondo.internal.tensor.Storage.get;

import ai.rondo.internal.kernel.GateKernel;
import ai.rondo.internal.kernel.Op;

/** The gate arithmetic for floats and doubles, one element at a time. */
public final class ScalarGateKernel implements GateKernel<Object> {
  @Override
  public int lanes() {
    return 1;
  }

  @Override
  public void product(Object m, int y, int a, int b, int n) {
    for (int j = 0; j < n; j++) {
      store(m, y + j, get(m, a + j) * get(m, b + j));
    }
  }

  @Override
  public void sumOfProducts(Object m, int y, int a, int b, int c, int d, int n) {
    for (int j = 0; j < n; j++) {
      store(m, y + j, get(m, a + j) * get(m, b + j) + get(m, c + j) * get(m, d + j));
    }
  }

  @Override
  public void blend(Object m, int y, int share, int a, int b, int n) {
    for (int j = 0; j < n; j++) {
      double s = get(m, share + j);
      store(m, y + j, s * get(m, a + j) + (1 - s) * get(m, b + j));
    }
  }

  @Override
  public void timesSlope(Object m, int y, int a, int b, int s, int floor, int n) {
    for (int j = 0; j < n; j++) {
      double value = get(m, s + j);
      store(m, y + j, get(m, a + j) * get(m, b + j) * (value - floor) * (1 - value));
    }
  }

  private static void store(Object memory, int at, double value) {
    if (memory instanceof float[] floats) {
      floats[at] = Math.abs(value) < FloatMath.TINY ? 0 : (float) value;
    } else {
      ((double[]) memory)[at] = Math.abs(value) < Op.TINY ? 0 : value;
    }
  }
}
