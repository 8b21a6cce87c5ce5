package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A convolution's weights, as rows [groups, filters, taps, channels] and, if a step asks for them,
 * as one packed [taps · channels, filters] matrix per group. Constant ones are shared by all steps.
 */
final class Filters {
  final int groups;

  /** The filters, and so the output channels, in one group. */
  final int count;

  final int taps;

  /** The input channels in one group. */
  final int channels;

  private final MatrixKernels matrix;
  private final Buffer rows;
  private final StridedCopy toRows;
  private final int origin;
  private PackedMatrix @Nullable [] packed;
  private final boolean constant;

  private Filters(
      FilterLayout layout, int[] shape, MatrixKernels matrix, Buffer rows, boolean constant) {
    this.groups = layout.groups();
    this.count = layout.filters(shape);
    this.taps = layout.taps(shape);
    this.channels = layout.channels(shape);
    this.toRows = layout.toRows(shape);
    this.origin = layout.origin(shape);
    this.matrix = matrix;
    this.rows = rows;
    this.constant = constant;
  }

  static Filters constant(FilterLayout layout, DenseTensor w, Backend backend) {
    layout.check(w.dims());
    Filters filters =
        new Filters(
            layout,
            w.dims(),
            backend.matrix(w.type()),
            over(w.type(), Storage.of(w.type()).allocate(w.size())),
            true);
    filters.load(w.array());
    return filters;
  }

  /** Returns filters in a step's scratch memory, which it must {@link #load} on every run. */
  static Filters variable(FilterLayout layout, Buffer w, Backend backend, Call call) {
    layout.check(w.shape());
    return new Filters(
        layout, w.shape(), backend.matrix(w.type()), call.scratch(w.type(), w.size()), false);
  }

  void load(Object w) {
    toRows.run(w, origin, rows.array(), 0);
    if (packed != null) {
      pack(packed);
    }
  }

  /** Returns the length of one filter's row. */
  int depth() {
    return taps * channels;
  }

  Object rows() {
    return rows.array();
  }

  /** Returns each group's packed matrix, making them if no step has asked before. */
  synchronized PackedMatrix[] packed(Call call) {
    if (packed == null) {
      PackedMatrix[] matrices = new PackedMatrix[groups];
      if (constant) {
        call.context().charge(groups * matrix.footprint(depth(), count));
        Arrays.setAll(matrices, group -> matrix.constant(rows.type(), depth(), count));
        pack(matrices);
      } else {
        Arrays.setAll(matrices, group -> matrix.temporary(depth(), count, call.kernelScratch()));
      }
      packed = matrices;
    }
    return packed;
  }

  private void pack(PackedMatrix[] matrices) {
    for (int group = 0; group < groups; group++) {
      matrices[group].pack(rows(), group * count * depth(), 1, depth());
    }
  }

  private static Buffer over(ElementType type, Object array) {
    return Buffer.over(new DenseTensor(type, new int[] {Storage.length(array)}, array));
  }
}
