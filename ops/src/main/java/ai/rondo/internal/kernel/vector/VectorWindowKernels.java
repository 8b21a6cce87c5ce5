package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.FilterBank.BUNDLE;
import static ai.rondo.internal.kernel.vector.FilterTiles.fourVectors;
import static ai.rondo.internal.kernel.vector.FilterTiles.oneVector;
import static ai.rondo.internal.kernel.vector.FilterTiles.twoVectors;
import static ai.rondo.internal.kernel.vector.Species.FLOATS;
import static ai.rondo.internal.kernel.vector.Species.LANES;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.kernel.scalar.FloatWindowKernels;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorShuffle;

/** The window kernels on the Vector API, for processors with fused multiply-add. */
public final class VectorWindowKernels extends FloatWindowKernels {
  /** The vectors in a tile. AVX-512 and NEON have 32 registers, and AVX2 has 16. */
  private static final int WIDEST = LANES == 8 ? 2 : 4;

  /** The taps in a band. What a tile reads of them stays cached for the next bundle. */
  private static final int BAND = 24 * 1024 / (WIDEST * LANES * Float.BYTES + 64);

  private static final int LONG_RUN = 12 * LANES;

  /** Making these takes a fresh JVM tens of milliseconds, so it waits until they are needed. */
  private static final class EverySecond {
    private static final VectorMask<Float> ODD_LANES =
        VectorMask.fromLong(FLOATS, 0xAAAA_AAAA_AAAA_AAAAL);

    /** Moves the even lanes to the lower half, and the odd lanes to the upper. */
    private static final VectorShuffle<Float> UNZIP = unzip();

    private static VectorShuffle<Float> unzip() {
      int[] sources = new int[LANES];
      for (int lane = 0; lane < LANES; lane++) {
        sources[lane] = 2 * lane % LANES + 2 * lane / LANES;
      }
      return VectorShuffle.fromValues(FLOATS, sources);
    }
  }

  @Override
  public int lanes() {
    return LANES;
  }

  @Override
  public void copy(Segments runs, int planes, float[] x, int xAt, float[] y, int yAt) {
    int[] table = runs.table();
    int step = runs.step();
    for (int plane = 0; plane < planes; plane++) {
      for (int r = 0; r < runs.end(); r += Segments.FIELDS) {
        int from = xAt + plane * runs.sourcePlane() + table[r];
        int to = yAt + plane * runs.targetPlane() + table[r + 1];
        int count = table[r + 2];
        if (step == 1 && count >= LONG_RUN) {
          System.arraycopy(x, from, y, to, count);
        } else if (step == 1 && count >= LANES) {
          copyShort(x, from, y, to, count);
        } else if (step == 2 && count >= LANES) {
          copyEverySecond(x, from, y, to, count);
        } else {
          for (int i = 0; i < count; i++) {
            y[to + i] = x[from + i * step];
          }
        }
      }
    }
  }

  /**
   * This is written so that the compiler doesn't see a counted loop. It would add a pre-loop and a
   * post-loop to one, which costs too much on a short run.
   */
  private static void copyShort(float[] x, int from, float[] y, int to, int count) {
    for (int at = 0, last = count - LANES; ; at = Math.min(at + LANES, last)) {
      fromArray(FLOATS, x, from + at).intoArray(y, to + at);
      if (at == last) {
        return;
      }
    }
  }

  /** The second load starts an element early, which puts its wanted elements in the odd lanes. */
  private static void copyEverySecond(float[] x, int from, float[] y, int to, int count) {
    for (int at = 0, last = count - LANES; ; at = Math.min(at + LANES, last)) {
      fromArray(FLOATS, x, from + 2 * at)
          .blend(fromArray(FLOATS, x, from + 2 * at + LANES - 1), EverySecond.ODD_LANES)
          .rearrange(EverySecond.UNZIP)
          .intoArray(y, to + at);
      if (at == last) {
        return;
      }
    }
  }

  @Override
  protected void single(
      int[] offsets,
      int n,
      float[] w,
      int wAt,
      float[] bias,
      int biasAt,
      float[] x,
      int xAt,
      float[] y,
      int yAt) {
    FloatVector start = broadcast(FLOATS, bias[biasAt]);
    int i = 0;
    for (; n - i >= 4 * LANES; i += 4 * LANES) {
      var y0 = start;
      var y1 = start;
      var y2 = start;
      var y3 = start;
      for (int k = 0; k < offsets.length; k++) {
        var weight = broadcast(FLOATS, w[wAt + k]);
        int from = xAt + i + offsets[k];
        y0 = weight.fma(fromArray(FLOATS, x, from), y0);
        y1 = weight.fma(fromArray(FLOATS, x, from + LANES), y1);
        y2 = weight.fma(fromArray(FLOATS, x, from + 2 * LANES), y2);
        y3 = weight.fma(fromArray(FLOATS, x, from + 3 * LANES), y3);
      }
      y0.intoArray(y, yAt + i);
      y1.intoArray(y, yAt + i + LANES);
      y2.intoArray(y, yAt + i + 2 * LANES);
      y3.intoArray(y, yAt + i + 3 * LANES);
    }
    for (; i < n; i += LANES) {
      var sum = start;
      for (int k = 0; k < offsets.length; k++) {
        sum = broadcast(FLOATS, w[wAt + k]).fma(fromArray(FLOATS, x, xAt + i + offsets[k]), sum);
      }
      sum.intoArray(y, yAt + i);
    }
  }

  /** Takes all bundles through one tile's positions, a band of taps at a time. */
  @Override
  protected void bundles(
      int[] offsets,
      int n,
      int count,
      float[] w,
      int wAt,
      int stride,
      float[] bias,
      int biasAt,
      float[] x,
      int xAt,
      float[] y,
      int yAt,
      int yRow) {
    for (int i = 0, vectors; i < n; i += vectors * LANES) {
      vectors = Math.min(WIDEST, Integer.highestOneBit((n - i) / LANES));
      int tap = 0;
      do {
        int end = offsets.length - tap < BAND + BAND / 4 ? offsets.length : tap + BAND;
        for (int f = 0, at = wAt; f < count; f += BUNDLE, at += stride) {
          int used = Math.min(BUNDLE, count - f);
          int to = yAt + f * yRow + i;
          if (vectors == 4) {
            fourVectors(offsets, tap, end, used, w, at, bias, biasAt + f, x, xAt + i, y, to, yRow);
          } else if (vectors == 2) {
            twoVectors(offsets, tap, end, used, w, at, bias, biasAt + f, x, xAt + i, y, to, yRow);
          } else {
            oneVector(offsets, tap, end, used, w, at, bias, biasAt + f, x, xAt + i, y, to, yRow);
          }
        }
        tap = end;
      } while (tap < offsets.length);
    }
  }

  @Override
  protected void largestOfRun(
      int[] offsets, float[] x, int from, int step, float[] y, int to, int count) {
    if (count < LANES || step > 2) {
      super.largestOfRun(offsets, x, from, step, y, to, count);
    } else if (step == 1) {
      largestOfEach(offsets, x, from, y, to, count);
    } else if (offsets.length == 4) {
      largestOfFour(offsets, x, from, y, to, count);
    } else {
      largestOfEverySecond(offsets, x, from, y, to, count);
    }
  }

  private static void largestOfEach(
      int[] offsets, float[] x, int from, float[] y, int to, int count) {
    for (int i = 0, last = count - LANES; i < count; i += LANES) {
      int at = from + Math.min(i, last);
      var best = fromArray(FLOATS, x, at + offsets[0]);
      for (int k = 1; k < offsets.length; k++) {
        best = best.max(fromArray(FLOATS, x, at + offsets[k]));
      }
      best.intoArray(y, to + Math.min(i, last));
    }
  }

  /** Blends as {@link #copyEverySecond} does, and unzips only the result. */
  private static void largestOfEverySecond(
      int[] offsets, float[] x, int from, float[] y, int to, int count) {
    for (int i = 0, last = count - LANES; i < count; i += LANES) {
      int at = from + 2 * Math.min(i, last);
      var best = broadcast(FLOATS, Float.NEGATIVE_INFINITY);
      for (int offset : offsets) {
        var odd = fromArray(FLOATS, x, at + offset + LANES - 1);
        best = best.max(fromArray(FLOATS, x, at + offset).blend(odd, EverySecond.ODD_LANES));
      }
      best.rearrange(EverySecond.UNZIP).intoArray(y, to + Math.min(i, last));
    }
  }

  /** The same for the usual 2×2 window, on which an inner loop would cost as much as its work. */
  private static void largestOfFour(
      int[] offsets, float[] x, int from, float[] y, int to, int count) {
    VectorMask<Float> odd = EverySecond.ODD_LANES;
    for (int i = 0, last = count - LANES; i < count; i += LANES) {
      int at = from + 2 * Math.min(i, last);
      int next = at + LANES - 1;
      var a =
          fromArray(FLOATS, x, at + offsets[0]).blend(fromArray(FLOATS, x, next + offsets[0]), odd);
      var b =
          fromArray(FLOATS, x, at + offsets[1]).blend(fromArray(FLOATS, x, next + offsets[1]), odd);
      var c =
          fromArray(FLOATS, x, at + offsets[2]).blend(fromArray(FLOATS, x, next + offsets[2]), odd);
      var d =
          fromArray(FLOATS, x, at + offsets[3]).blend(fromArray(FLOATS, x, next + offsets[3]), odd);
      a.max(b).max(c.max(d)).rearrange(EverySecond.UNZIP).intoArray(y, to + Math.min(i, last));
    }
  }
}
