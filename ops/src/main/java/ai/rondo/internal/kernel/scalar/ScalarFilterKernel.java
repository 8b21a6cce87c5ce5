package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.FilterKernel;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.tensor.Storage;
import java.util.Arrays;

/** The sliding sum for floats and doubles, one tap at a time. */
public class ScalarFilterKernel implements FilterKernel<Object> {
  @Override
  public void apply(
      int taps,
      int[] weights,
      int[] offsets,
      double bias,
      Object w,
      int wAt,
      Object x,
      int xAt,
      Object y,
      int yAt,
      int n) {
    if (y instanceof float[] floats) {
      Arrays.fill(floats, yAt, yAt + n, (float) bias);
    } else {
      Arrays.fill((double[]) y, yAt, yAt + n, bias);
    }
    for (int t = 0; t < taps; t++) {
      Runs.addScaled(Storage.get(w, wAt + weights[t]), x, xAt + offsets[t], y, yAt, 1, n);
    }
  }
}
