package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Formula;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.List;

/**
 * Computes a transposed convolution by ordinary ones. The way depends only on the kernel's shape,
 * strides and dilations, so the size of the input changes no bit of a result.
 *
 * <p>With a stride of s, only every s-th tap contributes to the same elements of Y (without
 * dilation). Each such set of taps, a <em>phase</em>, is a convolution of stride 1 with its taps
 * reversed, and their results are interleaved. With many phases, as in an inverse STFT, every tap
 * is applied to every element in one product instead, and the results are added where they belong.
 */
final class Transposition {
  private static final int MOST_PHASES = 16;

  private final int[] w;
  private final int groups;
  private final int[] periods;
  private final int phases;

  /** Takes the checked shape of W, which is [groups · channels, filters, taps…]. */
  Transposition(int[] w, int groups, WindowAttributes attributes) {
    this.w = w;
    this.groups = groups;
    periods = new int[w.length - 2];
    for (int i = 0; i < periods.length; i++) {
      periods[i] = Math.min(attributes.period(i), w[i + 2]);
    }
    phases = Shapes.size(periods);
  }

  /** Returns the filters that {@link #plan} needs. */
  List<FilterView> views() {
    if (phases > MOST_PHASES) {
      return List.of(FilterView.spread(w, groups));
    }
    List<FilterView> views = new ArrayList<>();
    for (int phase = 0; phase < phases; phase++) {
      views.add(FilterView.reversed(w, groups, firstTaps(phase), periods));
    }
    return views;
  }

  private int[] firstTaps(int phase) {
    int[] taps = new int[periods.length];
    for (int i = taps.length - 1, rest = phase; i >= 0; i--) {
      taps[i] = rest % periods[i];
      rest /= periods[i];
    }
    return taps;
  }

  /**
   * Plans the step.
   *
   * @param window the window that slides over Y, and has X's elements as its positions
   * @param filters those of the {@link #views}
   */
  Step plan(Call call, Backend backend, Window window, List<Filters> filters, Operands operands) {
    Buffer y = operands.y();
    if (y.size() == 0) {
      return Step.NONE;
    }
    if (phases > MOST_PHASES) {
      return spread(call, backend, window, filters.get(0), operands);
    }
    double strides = 1;
    int[] largest = y.shape().clone();
    for (int i = 0; i < periods.length; i++) {
      strides *= window.axis(i).stride();
      largest[i + 2] = (largest[i + 2] - 1) / window.axis(i).stride() + 1;
    }
    if (strides == 1) {
      Window only = phaseWindow(window, firstTaps(0));
      return operands.by(only, filters.get(0), Pooling.NONE).plan(call, backend);
    }
    List<Step> steps = new ArrayList<>();
    if (phases < strides) {
      steps.add(biasAlone(backend, operands));
    }
    Buffer room = call.scratch(y.type(), largest);
    for (int phase = 0; phase < phases; phase++) {
      Window own = phaseWindow(window, firstTaps(phase));
      Buffer results = room.reshaped(own.outputShape(y.dim(0), y.dim(1)));
      Convolution part = operands.into(results).by(own, filters.get(phase), Pooling.NONE);
      steps.add(part.plan(call, backend));
      steps.add(interleave(window, firstTaps(phase), results, y));
    }
    return Step.inOrder(steps);
  }

  /** Returns the window over X whose positions are one phase's elements of Y. */
  private Window phaseWindow(Window window, int[] firstTaps) {
    Axis[] axes = new Axis[periods.length];
    for (int i = 0; i < axes.length; i++) {
      Axis axis = window.axis(i);
      long start = axis.source(0, firstTaps[i]);
      int later = (axis.kernel() - 1 - firstTaps[i]) / periods[i];
      long before = Math.floorDiv(start, axis.stride()) + (long) later * axis.periodShift();
      int rest = axis.input() - Math.floorMod(start, axis.stride());
      int output = Axis.stepsBelow(rest, axis.stride(), axis.input());
      axes[i] = new Axis(axis.output(), later + 1, 1, axis.periodShift(), before, 0, output);
    }
    return new Window(axes);
  }

  private static Step interleave(Window window, int[] firstTaps, Buffer results, Buffer y) {
    int[] strides = Shapes.strides(y.shape());
    int offset = 0;
    for (int i = 0; i < firstTaps.length; i++) {
      Axis axis = window.axis(i);
      offset += Math.floorMod(axis.source(0, firstTaps[i]), axis.stride()) * strides[i + 2];
      strides[i + 2] *= axis.stride();
    }
    return StridedCopy.unpacking(results.shape(), strides).step(results, 0, y, offset);
  }

  /** Gives all of Y the value of an element on which no tap lands. */
  private static Step biasAlone(Backend backend, Operands operands) {
    Buffer y = operands.y();

    ArrayKernels arrays = backend.arrays();
    int plane = Shapes.size(y.shape(), 2, y.rank());
    return () -> {
      for (int at = 0; at < y.size(); at += plane) {
        operands.startPlane(at / plane, plane);
      }
      operands.epilogue().applyInPlace(arrays, y.array(), 0, y.size());
    };
  }

  private static Step spread(
      Call call, Backend backend, Window window, Filters filters, Operands operands) {
    Buffer x = operands.x();
    Buffer products =
        call.scratch(x.type(), x.dim(0), filters.groups, filters.count, window.positions());
    Window pointwise = Window.pointwise(window.positions());
    Convolution taps =
        new Convolution(pointwise, filters, x, null, Formula.NONE, Pooling.NONE, products);
    return Step.inOrder(
        taps.plan(call, backend), new OverlapAdd(call, backend, window, products, operands));
  }
}
