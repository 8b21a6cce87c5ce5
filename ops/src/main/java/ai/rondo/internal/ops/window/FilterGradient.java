package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.kernel.WindowKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.ops.product.Product;
import ai.rondo.internal.tensor.Shapes;

/**
 * The gradient of a convolution's weights, in the terms of {@link ConvGrad}: what each tap read of
 * the image, [G, C · taps, N · positions], times the features, [G, F, N · positions].
 */
final class FilterGradient {
  /** With fewer filters than this in a group, a product would be mostly padding. */
  private static final int FEW_FILTERS = 6;

  private FilterGradient() {}

  static Step plan(
      Call call, Backend backend, Window window, Buffer image, Buffer features, Buffer dw) {
    if (image.size() == 0 || features.size() == 0) {
      return dw::clear;
    }
    int groups = dw.dim(0);
    int filters = dw.dim(1);
    int depth = dw.dim(2);
    int positions = window.positions();
    int columns = Shapes.dimension((long) image.dim(0) * positions);
    Buffer patches = call.scratch(dw.type(), groups, depth, columns);
    Buffer byFilter = call.scratch(dw.type(), groups, filters, columns);
    int[] box = {features.dim(1), image.dim(0), positions};
    int[] strides = {positions, features.dim(1) * positions, 1};
    Step unfold = unfold(call, backend, window.simplified(), image, patches);
    Step gather = StridedCopy.packing(box, strides).step(features, 0, byFilter, 0);
    if (filters < FEW_FILTERS) {
      call.flops(2L * dw.size() * columns);
      ArrayKernels arrays = backend.arrays();
      return Step.inOrder(unfold, gather, () -> dots(arrays, patches, byFilter, dw));
    }
    // The features are the smaller operand, so they are the one to pack.
    Buffer byTap = call.scratch(dw.type(), groups, depth, filters);
    Step product = Product.plan(call, backend, patches, false, byFilter, true, byTap);
    StridedCopy swap = StridedCopy.packing(dw.shape(), new int[] {depth * filters, 1, filters});
    return Step.inOrder(unfold, gather, product, swap.step(byTap, 0, dw, 0));
  }

  private static Step unfold(
      Call call, Backend backend, Window window, Buffer image, Buffer patches) {
    Axis axis = window.last();
    int columns = patches.dim(2);
    int lineCount = window.positions() / axis.output();
    call.context().charge((long) Segments.FIELDS * Integer.BYTES * window.taps() * lineCount);
    Segments runs = new Segments(window.taps() * lineCount, axis.stride());
    runs.clear(window.plane(), window.taps() * columns);
    Taps line = Taps.forTasks(call, window.lines(), 1)[0];
    for (int l = 0; l < lineCount; l++) {
      line.moveTo(l);
      for (int i = 0; i < line.count(); i++) {
        for (int t = 0; t < axis.kernel(); t++) {
          int first = axis.firstPosition(t);
          if (first < axis.endPosition(t)) {
            runs.add(
                line.source(i) * axis.input() + (int) axis.source(first, t),
                (line.number(i) * axis.kernel() + t) * columns + l * axis.output() + first,
                axis.endPosition(t) - first);
          }
        }
      }
    }
    WindowKernels<Object> kernels = backend.windows(image.type());

    int channels = image.dim(1);
    return () -> {
      patches.clear();
      for (int n = 0; n < image.dim(0); n++) {
        int from = n * channels * window.plane();
        kernels.copy(runs, channels, image.array(), from, patches.array(), n * window.positions());
      }
    };
  }

  private static void dots(ArrayKernels arrays, Buffer patches, Buffer byFilter, Buffer dw) {
    int depth = dw.dim(2);
    int columns = patches.dim(2);
    for (int filter = 0; filter < dw.dim(0) * dw.dim(1); filter++) {
      int from = filter / dw.dim(1) * depth * columns;
      arrays.foldRows(
          Fold.DOT,
          1,
          depth,
          columns,
          patches.array(),
          from,
          columns,
          byFilter.array(),
          filter * columns,
          0,
          dw.array(),
          filter * depth);
    }
  }
}
