package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.window.SlidingStep.Slide;

/** MaxPool and AveragePool on floating-point values, with vectors along the positions. */
final class SlidingPools {
  /** Up to this many taps, it costs little to read a window's padding along with its elements. */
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

  /** Plans for a Y that isn't empty. */
  static Step max(Call call, Backend backend, Window whole, Buffer input, Buffer y) {
    Window window = whole.simplified();
    if (UnpaddedMaxPool.suits(window)) {
      return new UnpaddedMaxPool(call, backend, window, input, y);
    }
    Slide slide = new Slide(window, input, 1, y, 1, Double.NEGATIVE_INFINITY, Pooling.NONE);
    return new SlidingStep(call, backend, slide, /* rounds= */ false) {
      @Override
      void produce(Tiling.Block block, int first, int count, Object x, int xAt, int resultsAt) {
        int yAt = first * window.positions();
        kernels.largest(
            block.outputs, stencil.offsets(), count, x, xAt, stencil.groupSize(), y.array(), yAt);
      }
    };
  }

  /** Sums by a filter of ones, then divides by the taps that count at each position. */
  static Step average(Call call, Backend backend, Window window, boolean countsPadding) {
    Buffer result = output(call, window);
    Slide slide = new Slide(window.simplified(), call.input(0), 1, result, 1, 0, Pooling.NONE);
    ArrayKernels division = backend.arrays();
    FilterBank bank = new FilterBank(1, 1, window.taps(), 0);
    Buffer zero = call.retained(result.type(), 1);
    Buffer ones = call.retained(result.type(), window.taps());
    division.fill(1, ones.array(), 0, ones.size());
    Step sum =
        new SlidingStep(call, backend, slide, /* rounds= */ false) {
          @Override
          void produce(Tiling.Block block, int first, int count, Object x, int xAt, int at) {
            int n = block.run();
            Object sums = results.array();
            kernels.correlate(
                stencil, n, bank, first, count, ones.array(), zero.array(), x, xAt, sums, at, n);
            store(block, first, count, at);
          }
        };
    Buffer divisors = call.retained(result.type(), window.positions());
    boolean whole = listDivisors(window, countsPadding, divisors);

    return () -> {
      sum.run();
      Object y = result.array();
      if (whole) {
        division.map(Op.DIVIDE_BY, ones.size(), 0, y, 0, y, 0, result.size());
        return;
      }
      int n = divisors.size();
      division.mapRows(
          Op.DIVIDE,
          0,
          0,
          ArrayKernels.Repeats.NEITHER,
          result.size() / n,
          n,
          y,
          0,
          n,
          divisors.array(),
          0,
          0,
          y,
          0,
          n);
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
      divisors.set(position, Math.max(1, taps));
      whole &= taps == all;
    }
    return whole;
  }

  /** Declares the output of a pool that {@link #suit}s. */
  static Buffer output(Call call, Window window) {
    Buffer x = call.input(0);
    Buffer y = call.output(0, x.type(), window.outputShape(x.dim(0), x.dim(1)));
    call.flops((long) y.size() * window.taps());
    return y;
  }
}
