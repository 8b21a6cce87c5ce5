package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.GateKernel;

/** The gate arithmetic of cells that have no fused form, for cells_forward.c. */
record NativeGateKernel(int lanes) implements GateKernel<Object> {
  // The formulas, in the order that the C has.
  private static final int PRODUCT = 0;
  private static final int SUM_OF_PRODUCTS = 1;
  private static final int BLEND = 2;
  private static final int TIMES_SLOPE = 3;

  @Override
  public void product(Object memory, int y, int a, int b, int n) {
    write(PRODUCT, 0, memory, y, a, b, a, a, n);
  }

  @Override
  public void sumOfProducts(Object memory, int y, int a, int b, int c, int d, int n) {
    write(SUM_OF_PRODUCTS, 0, memory, y, a, b, c, d, n);
  }

  @Override
  public void blend(Object memory, int y, int share, int a, int b, int n) {
    write(BLEND, 0, memory, y, a, b, share, share, n);
  }

  @Override
  public void timesSlope(Object memory, int y, int a, int b, int s, int floor, int n) {
    write(TIMES_SLOPE, floor, memory, y, a, b, s, s, n);
  }

  private static void write(
      int formula, int floor, Object m, int y, int a, int b, int c, int d, int n) {
    NativeRegion.begin(m, Tape.Kind.GATES)
        .put(formula)
        .putFloat(floor)
        .put(n)
        .run(m, y, n)
        .run(m, a, n)
        .run(m, b, n)
        .run(m, c, n)
        .run(m, d, n)
        .end((long) Tape.ELEMENT_WORK * n);
  }
}
