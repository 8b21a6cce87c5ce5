package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.vector.Species.FLOATS;
import static ai.rondo.internal.kernel.vector.Species.LANES;
import static jdk.incubator.vector.FloatVector.fromArray;

import ai.rondo.internal.kernel.scalar.FloatArrayKernels;
import jdk.incubator.vector.FloatVector;

/**
 * The element-wise kernels that read several arrays, on the Vector API.
 *
 * <p>A run's tail is a whole vector that ends where the run does, and so overlaps the one before
 * it. It is computed first and stored last, because the result may overwrite an operand. Each loop
 * is written out, as a shared one would box its vectors.
 */
abstract class VectorPairKernels extends FloatArrayKernels {
  /** Returns whether a run goes to the plain loop, which gives the same bits. */
  static boolean isPlain(int n) {
    return n < LANES || !Rehearsals.ARRAYS.isOver();
  }

  @Override
  public void add(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.add(a, aAt, b, bAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector tail = fromArray(FLOATS, a, aAt + last).add(fromArray(FLOATS, b, bAt + last));
    for (int i = 0; i < last; i += LANES) {
      fromArray(FLOATS, a, aAt + i).add(fromArray(FLOATS, b, bAt + i)).intoArray(y, yAt + i);
    }
    tail.intoArray(y, yAt + last);
  }

  @Override
  public void subtract(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.subtract(a, aAt, b, bAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector tail = fromArray(FLOATS, a, aAt + last).sub(fromArray(FLOATS, b, bAt + last));
    for (int i = 0; i < last; i += LANES) {
      fromArray(FLOATS, a, aAt + i).sub(fromArray(FLOATS, b, bAt + i)).intoArray(y, yAt + i);
    }
    tail.intoArray(y, yAt + last);
  }

  @Override
  public void multiply(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.multiply(a, aAt, b, bAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector tail = fromArray(FLOATS, a, aAt + last).mul(fromArray(FLOATS, b, bAt + last));
    for (int i = 0; i < last; i += LANES) {
      fromArray(FLOATS, a, aAt + i).mul(fromArray(FLOATS, b, bAt + i)).intoArray(y, yAt + i);
    }
    tail.intoArray(y, yAt + last);
  }

  @Override
  public void divide(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.divide(a, aAt, b, bAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector tail = fromArray(FLOATS, a, aAt + last).div(fromArray(FLOATS, b, bAt + last));
    for (int i = 0; i < last; i += LANES) {
      fromArray(FLOATS, a, aAt + i).div(fromArray(FLOATS, b, bAt + i)).intoArray(y, yAt + i);
    }
    tail.intoArray(y, yAt + last);
  }

  @Override
  public void horner(
      float p, float q, float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.horner(p, q, a, aAt, b, bAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector end = fromArray(FLOATS, b, bAt + last);
    FloatVector tail = fromArray(FLOATS, a, aAt + last).mul(end).add(p).mul(end).add(q);
    for (int i = 0; i < last; i += LANES) {
      FloatVector v = fromArray(FLOATS, b, bAt + i);
      fromArray(FLOATS, a, aAt + i).mul(v).add(p).mul(v).add(q).intoArray(y, yAt + i);
    }
    tail.intoArray(y, yAt + last);
  }

  @Override
  public void addScaled(
      float scale, float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.addScaled(scale, a, aAt, b, bAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector tail =
        fromArray(FLOATS, a, aAt + last).mul(scale).add(fromArray(FLOATS, b, bAt + last));
    for (int i = 0; i < last; i += LANES) {
      fromArray(FLOATS, a, aAt + i)
          .mul(scale)
          .add(fromArray(FLOATS, b, bAt + i))
          .intoArray(y, yAt + i);
    }
    tail.intoArray(y, yAt + last);
  }

  @Override
  public void rectify(float[] x, int xAt, float[] slope, int slopeAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.rectify(x, xAt, slope, slopeAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector tail = fromArray(FLOATS, x, xAt + last);
    tail = tail.blend(tail.mul(fromArray(FLOATS, slope, slopeAt + last)), tail.lt(0f));
    for (int i = 0; i < last; i += LANES) {
      FloatVector v = fromArray(FLOATS, x, xAt + i);
      v.blend(v.mul(fromArray(FLOATS, slope, slopeAt + i)), v.lt(0f)).intoArray(y, yAt + i);
    }
    tail.intoArray(y, yAt + last);
  }

  @Override
  public void maximum(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.maximum(a, aAt, b, bAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector tail = fromArray(FLOATS, a, aAt + last).max(fromArray(FLOATS, b, bAt + last));
    for (int i = 0; i < last; i += LANES) {
      fromArray(FLOATS, a, aAt + i).max(fromArray(FLOATS, b, bAt + i)).intoArray(y, yAt + i);
    }
    tail.intoArray(y, yAt + last);
  }

  @Override
  public void minimum(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.minimum(a, aAt, b, bAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector tail = fromArray(FLOATS, a, aAt + last).min(fromArray(FLOATS, b, bAt + last));
    for (int i = 0; i < last; i += LANES) {
      fromArray(FLOATS, a, aAt + i).min(fromArray(FLOATS, b, bAt + i)).intoArray(y, yAt + i);
    }
    tail.intoArray(y, yAt + last);
  }
}
