package ai.rondo.internal.ops.quantized;

import ai.rondo.internal.kernel.IntegerKernels;

/**
 * The scale and zero point that fit some floats, and zero, into unsigned bytes. A NaN among them
 * makes the scale NaN, so that it is not lost in what follows.
 */
public final class DynamicRange {
  private final IntegerKernels kernels;
  private final float[] ends = new float[2];

  public DynamicRange(IntegerKernels kernels) {
    this.kernels = kernels;
  }

  /** Starts again from zero alone. */
  public DynamicRange clear() {
    ends[0] = 0;
    ends[1] = 0;
    return this;
  }

  /** Takes in a run of floats. */
  public void include(float[] x, int at, int n) {
    kernels.widen(ends, x, at, n);
  }

  public float scale() {
    float scale = (ends[1] - ends[0]) / 255;
    return scale == 0 ? 1 : scale;
  }

  public int zero() {
    return (int) Math.min(Math.rint(-ends[0] / scale()), 255);
  }
}
