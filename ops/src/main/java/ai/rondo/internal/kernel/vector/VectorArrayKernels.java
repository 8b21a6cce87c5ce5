package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.vector.Species.FLOATS;
import static ai.rondo.internal.kernel.vector.Species.LANES;
import static jdk.incubator.vector.FloatVector.fromArray;
import static jdk.incubator.vector.VectorOperators.GT;
import static jdk.incubator.vector.VectorOperators.LE;

import ai.rondo.internal.kernel.scalar.FloatMath;
import jdk.incubator.vector.FloatVector;

/**
 * The element-wise kernels that read one array, on the Vector API. They handle the end of a run as
 * {@link VectorPairKernels} describes.
 */
public final class VectorArrayKernels extends VectorPairKernels {
  @Override
  public void leak(double slope, float[] x, int xAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.leak(slope, x, xAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector tail = fromArray(FLOATS, x, xAt + last);
    for (int i = 0; i < last; i += LANES) {
      FloatVector v = fromArray(FLOATS, x, xAt + i);
      v.blend(v.mul((float) slope), v.lt(0f)).intoArray(y, yAt + i);
    }
    tail.blend(tail.mul((float) slope), tail.lt(0f)).intoArray(y, yAt + last);
  }

  @Override
  public void abs(float[] x, int xAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.abs(x, xAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    for (int i = 0; i < last; i += LANES) {
      fromArray(FLOATS, x, xAt + i).abs().intoArray(y, yAt + i);
    }
    fromArray(FLOATS, x, xAt + last).abs().intoArray(y, yAt + last);
  }

  @Override
  public void affine(double scale, double shift, float[] x, int xAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.affine(scale, shift, x, xAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector tail = fromArray(FLOATS, x, xAt + last).mul((float) scale).add((float) shift);
    for (int i = 0; i < last; i += LANES) {
      fromArray(FLOATS, x, xAt + i).mul((float) scale).add((float) shift).intoArray(y, yAt + i);
    }
    tail.intoArray(y, yAt + last);
  }

  @Override
  public void clamp(double low, double high, float[] x, int xAt, float[] y, int yAt, int n) {
    // Blending is several times quicker than Java's max and min.
    if (isPlain(n)) {
      super.clamp(low, high, x, xAt, y, yAt, n);
      return;
    }
    FloatVector lows = FloatVector.broadcast(FLOATS, (float) low);
    FloatVector highs = FloatVector.broadcast(FLOATS, (float) high);
    int last = n - LANES;
    FloatVector tail = fromArray(FLOATS, x, xAt + last);
    tail = tail.blend(lows, tail.compare(LE, lows));
    for (int i = 0; i < last; i += LANES) {
      FloatVector v = fromArray(FLOATS, x, xAt + i);
      v = v.blend(lows, v.compare(LE, lows));
      v.blend(highs, highs.lt(v)).intoArray(y, yAt + i);
    }
    tail.blend(highs, highs.lt(tail)).intoArray(y, yAt + last);
  }

  @Override
  public void hardSwish(float[] x, int xAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.hardSwish(x, xAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector next = fromArray(FLOATS, x, xAt);
    for (int i = 0; i < n; i += LANES) {
      FloatVector v = next;
      next = fromArray(FLOATS, x, xAt + Math.min(i + LANES, last));
      FloatVector gate = v.mul(1f / 6).add(0.5f);
      v.mul(gate.blend(0f, gate.lt(0f)).blend(1f, gate.compare(GT, 1f)))
          .intoArray(y, yAt + Math.min(i, last));
    }
  }

  @Override
  public void divideBy(double divisor, float[] x, int xAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.divideBy(divisor, x, xAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector tail = fromArray(FLOATS, x, xAt + last).div((float) divisor);
    for (int i = 0; i < last; i += LANES) {
      fromArray(FLOATS, x, xAt + i).div((float) divisor).intoArray(y, yAt + i);
    }
    tail.intoArray(y, yAt + last);
  }

  @Override
  public void flush(float[] x, int xAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.flush(x, xAt, y, yAt, n);
      return;
    }
    // Flushing twice changes nothing, so the last vector may simply overlap.
    for (int i = 0, last = n - LANES; i < n; i += LANES) {
      FloatVector v = fromArray(FLOATS, x, xAt + Math.min(i, last));
      v.blend(0f, v.abs().lt(FloatMath.TINY)).intoArray(y, yAt + Math.min(i, last));
    }
  }

  @Override
  public void sqrt(float[] x, int xAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.sqrt(x, xAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector tail = fromArray(FLOATS, x, xAt + last).sqrt();
    for (int i = 0; i < last; i += LANES) {
      fromArray(FLOATS, x, xAt + i).sqrt().intoArray(y, yAt + i);
    }
    tail.intoArray(y, yAt + last);
  }

  @Override
  public void reciprocal(float[] x, int xAt, float[] y, int yAt, int n) {
    if (isPlain(n)) {
      super.reciprocal(x, xAt, y, yAt, n);
      return;
    }
    int last = n - LANES;
    FloatVector ones = FloatVector.broadcast(FLOATS, 1);
    FloatVector tail = ones.div(fromArray(FLOATS, x, xAt + last));
    for (int i = 0; i < last; i += LANES) {
      ones.div(fromArray(FLOATS, x, xAt + i)).intoArray(y, yAt + i);
    }
    tail.intoArray(y, yAt + last);
  }

  @Override
  public void sigmoid(float[] x, int xAt, float[] y, int yAt, int n) {
    VectorExponential.SIGMOID.apply(x, xAt, y, yAt, n);
  }

  @Override
  public void gate(float[] x, int xAt, float[] y, int yAt, int n) {
    VectorExponential.GATE.apply(x, xAt, y, yAt, n);
  }

  @Override
  public void tanh(float[] x, int xAt, float[] y, int yAt, int n) {
    VectorExponential.TANH.apply(x, xAt, y, yAt, n);
  }

  @Override
  public void exp(float[] x, int xAt, float[] y, int yAt, int n) {
    VectorExponential.EXP.apply(x, xAt, y, yAt, n);
  }

  @Override
  public void log(float[] x, int xAt, float[] y, int yAt, int n) {
    VectorExponential.LOG.apply(x, xAt, y, yAt, n);
  }

  @Override
  public double largest(float[] x, int xAt, int n) {
    return n < LANES ? super.largest(x, xAt, n) : VectorReductions.largest(x, xAt, n);
  }

  @Override
  public double sum(float[] x, int xAt, int n) {
    int whole = FLOATS.loopBound(n);
    return VectorReductions.sum(x, xAt, whole) + super.sum(x, xAt + whole, n - whole);
  }

  @Override
  public double dot(float[] a, int aAt, float[] b, int bAt, int n) {
    int whole = FLOATS.loopBound(n);
    return VectorReductions.dot(a, aAt, b, bAt, whole)
        + super.dot(a, aAt + whole, b, bAt + whole, n - whole);
  }
}
