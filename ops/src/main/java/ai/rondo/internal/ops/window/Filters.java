package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.FourierKernel;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.internal.kernel.WinogradKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A convolution's weights, as a {@link FilterBank} and, if a step asks for them, as one packed
 * [taps · channels, filters] matrix per group. Constant ones are shared by all steps.
 */
final class Filters {
  /**
   * The integer filters that one call of a kernel should take, to share the rounding of its input.
   */
  static final int ROUNDED_TOGETHER = 128;

  final int groups;

  /** The filters, and so the output channels, in one group. */
  final int count;

  final int taps;

  /** The input channels in one group. */
  final int channels;

  private final FilterView view;
  private final MatrixKernels matrix;
  private final Buffer bundles;
  private final boolean constant;
  private final StridedCopy toWholeBundles;
  private final StridedCopy toLastBundle;
  private final StridedCopy toRows;
  private WeightFormat format = WeightFormat.FLOAT32;
  private boolean tame;
  private FourierKernel.@Nullable Basis basis;
  private PackedMatrix @Nullable [] packed;

  private @Nullable Filters transformed;

  /**
   * Working memory that holds filters which aren't constant, one to a row, before they are packed.
   */
  private @Nullable Buffer rows;

  /** Given a call, takes the step's scratch memory, which it must {@link #load} on every run. */
  Filters(FilterView view, ElementType type, Backend backend, @Nullable Call call) {
    this.view = view;
    int last = view.shape().length - 1;
    groups = view.shape()[0];
    count = view.shape()[1];
    taps = Shapes.size(view.shape(), 2, last);
    channels = view.shape()[last];
    matrix = backend.matrix(type);
    constant = call == null;
    int size = Shapes.dimension(bank(0).size());
    bundles = call == null ? allocate(type, size) : call.scratch(type, size);
    int width = bank(0).width();
    toWholeBundles = bundling(count / width, width);
    toLastBundle = bundling(1, count % width);
    int[] box = {groups * bank(0).bundles(), width, depth()};
    toRows = StridedCopy.packing(box, new int[] {width * depth(), 1, width});
  }

  static Filters constant(FilterView view, DenseTensor w, WeightFormat format, Backend backend) {
    Filters filters = new Filters(view, w.type(), backend, null);
    filters.format = format;
    filters.load(w.array());
    if (format.isInteger()) {
      filters.packed = filters.packConstant();
    }
    Buffer.Memory memory = filters.bundles.memory();
    if (memory.array instanceof float[] floats) {
      // Only filters of 3×3 taps need to know, and a fresh JVM is slow to sum.
      filters.tame =
          filters.taps == 9
              && Float.isFinite((float) backend.arrays().fold(Fold.DOT, floats, 0, floats.length));
      memory.array = backend.provider().resident(floats);
      boolean inOrder =
          view.origin() == 0
              && view.shape().length == 4
              && view.strides()[1] == filters.taps
              && view.strides()[2] == 1;
      if (backend.provider().fourier() != null
          && filters.groups == 1
          && filters.channels == 1
          && inOrder) {
        filters.basis =
            FourierBasis.find((float[]) w.array(), filters.count, filters.taps, backend);
      }
    }
    return filters;
  }

  /** Plans the copy from W of some consecutive bundles of each group, with so many filters each. */
  private StridedCopy bundling(int bundleCount, int used) {
    int rank = view.shape().length;
    int width = bank(0).width();
    int[] box = Arrays.copyOf(view.shape(), rank + 1);
    int[] from = Arrays.copyOf(view.strides(), rank + 1);
    from[rank] = from[1];
    from[1] *= width;
    box[1] = bank(0).bundles();
    box[rank] = width;
    int[] to = Shapes.strides(box);
    box[1] = bundleCount;
    box[rank] = used;
    return new StridedCopy(box, from, to);
  }

  void load(Object w) {
    int done = count - count % bank(0).width();
    toWholeBundles.run(w, view.origin(), bundles.array(), 0);
    toLastBundle.run(w, view.origin() + done * view.strides()[1], bundles.array(), done * depth());
    if (packed != null && rows != null) {
      pack(bundles.array(), packed, rows);
    }
  }

  /** Returns the weights in one filter. */
  int depth() {
    return taps * channels;
  }

  /** Returns the shape of the {@link #weights}, for a window that starts at this tap. */
  FilterBank bank(int firstTap) {
    return new FilterBank(groups, count, depth(), firstTap * channels);
  }

  /** Returns the filters as {@link WindowKernels#correlate} takes them. */
  Object weights() {
    return format.isInteger() ? Objects.requireNonNull(packed) : bundles.array();
  }

  boolean areIntegers() {
    return format.isInteger();
  }

  /** Returns the Fourier basis that these filters are, if the back end can make use of that. */
  FourierKernel.@Nullable Basis basis() {
    return basis;
  }

  Object bundlesOnHeap() {
    return DenseTensor.from(bundles.toTensor()).array();
  }

  /** Returns each group's packed matrix, making them if no step has asked before. */
  synchronized PackedMatrix[] packed(Call call) {
    if (packed == null && constant) {
      call.context().charge(groups * matrix.footprint(depth(), count));
      packed = packConstant();
    } else if (packed == null) {
      packed = new PackedMatrix[groups];
      Arrays.setAll(packed, group -> matrix.temporary(depth(), count, call.kernelScratch()));
      rows = call.scratch(bundles.type(), bundles.size());
    }
    return packed;
  }

  private PackedMatrix[] packConstant() {
    PackedMatrix[] matrices = new PackedMatrix[groups];
    Arrays.setAll(matrices, group -> matrix.constant(format, depth(), count));
    pack(bundlesOnHeap(), matrices, allocate(bundles.type(), bundles.size()));
    return matrices;
  }

  /** Returns whether these are nine taps of constant floats, whose squares have a finite sum. */
  boolean isTame() {
    return tame;
  }

  /** Returns constant 3×3 filters as {@link WinogradWeights}, making them if no step has before. */
  synchronized Filters transformed(Call call, Backend backend) {
    if (transformed == null) {
      call.context().charge((long) Float.BYTES * WinogradKernels.TERMS * count * channels);
      DenseTensor w = WinogradWeights.of(this);
      FilterView terms = FilterView.forward(w.dims(), WinogradKernels.TERMS);
      transformed = constant(terms, w, areIntegers() ? format : WeightFormat.FLOAT32, backend);
    }
    return transformed;
  }

  private void pack(Object source, PackedMatrix[] matrices, Buffer byRows) {
    toRows.run(source, 0, byRows.array(), 0);
    for (int group = 0; group < groups; group++) {
      matrices[group].pack(byRows.array(), group * (byRows.size() / groups), 1, depth());
    }
  }

  private static Buffer allocate(ElementType type, int size) {
    return Buffer.over(new DenseTensor(type, new int[] {size}, Storage.of(type).allocate(size)));
  }
}
