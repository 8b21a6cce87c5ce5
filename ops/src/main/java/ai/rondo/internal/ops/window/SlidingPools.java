package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.window.SlidingStep.Slide;
import ai.rondo.internal.tensor.Storage;

/** MaxPool and AveragePool on floating-point values, with vectors along the positions. */
final class SlidingPools {
  /** Up to this many taps, a window may as well visit its padding. */
  private static final int FEW_TAPS = 4096;

  private SlidingPools() {}

  /** Returns whether a pool has results, and a window that isn't huge and mostly padding. */
  static boolean suit(Window window, Buffer x) {
    double taps = 1;
    for (int i = 0; i < window.rank(); i++) {
      taps *= window.axis(i).kernel();
    }
    return x.type().isFloatingPoint()
        && x.size() > 0
        && window.positions() > 0
        && (taps <= FEW_TAPS || taps <= 2.0 * Taps.most(window));
  }

  static Step max(Call call, Backend backend, Window window) {
    return new SlidingStep(call, backend, slide(call, window, Double.NEGATIVE_INFINITY)) {
      @Override
      void combine(int first, int count, int n, Object x, int xAt, Object y, int yAt) {
        kernels.largest(stencil, n, count, x, xAt, y, yAt);
      }
    };
  }

  /** Sums by a filter of ones, then divides by the taps that count at each position. */
  static Step average(Call call, Backend backend, Window window, boolean countsPadding) {
    Slide slide = slide(call, window, 0);
    Buffer result = slide.y();
    ArrayKernels<Object> division = backend.arrays(result.type());
    FilterBank bank = new FilterBank(1, 1, window.taps(), 0);
    Buffer zero = call.retained(result.type(), 1);
    Buffer ones = call.retained(result.type(), window.taps());
    division.fill(1, ones.array(), 0, ones.size());
    Step sum =
        new SlidingStep(call, backend, slide) {
          @Override
          void combine(int first, int count, int n, Object x, int xAt, Object y, int yAt) {
            kernels.correlate(
                stencil, n, bank, first, count, ones.array(), zero.array(), x, xAt, y, yAt);
          }
        };
    Buffer divisors = call.retained(result.type(), window.positions());
    boolean whole = listDivisors(window, countsPadding, divisors);
    ArrayKernels<Object> byPlane = division.forRunsOf(divisors.size());
    return () -> {
      sum.run();
      Object y = result.array();
      if (whole) {
        division.divideBy(ones.size(), y, 0, y, 0, result.size());
        return;
      }
      for (int at = 0; at < result.size(); at += divisors.size()) {
        byPlane.divide(y, at, divisors.array(), 0, y, at, divisors.size());
      }
    };
  }

  /** Lists each position's divisor, and returns whether all are the whole window's taps. */
  private static boolean listDivisors(Window window, boolean countsPadding, Buffer divisors) {
    boolean whole = true;
    int all = window.taps();
    for (int position = 0; position < window.positions(); position++) {
      int taps = 1;
      for (int i = window.rank() - 1, rest = position; i >= 0; i--) {
        Axis axis = window.axis(i);
        int at = rest % axis.output();
        rest /= axis.output();
        taps *= countsPadding ? axis.paddedTaps(at) : axis.endTap(at) - axis.firstTap(at);
      }
      Storage.set(divisors.array(), position, Math.max(1, taps));
      whole &= taps == all;
    }
    return whole;
  }

  private static Slide slide(Call call, Window window, double padding) {
    Buffer x = call.input(0);
    Buffer y = call.output(0, x.type(), window.outputShape(x.dim(0), x.dim(1)));
    call.flops((long) y.size() * window.taps());
    return new Slide(window.simplified(), x, 1, y, 1, padding);
  }
}
