package ai.rondo.internal.axes;

import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Gather that cuts an axis into frames, as PyTorch writes {@code unfold} and {@code stft}. Its
 * indices are {@code Unsqueeze(Range(0, limit, stride)) + offsets}, which makes it a window.
 *
 * @param offsets the positions within a frame
 * @param axis the axis of the indices along which the frames follow one another
 */
public record Framing(Link.Window window, Tensor offsets, int axis) {
  /** Returns how these indices frame an axis of this size, or null if they do something else. */
  static @Nullable Framing of(Term indices, Size size) {
    if (!is(indices, "Add") || !is(indices.operand(0), "Unsqueeze")) {
      return null;
    }
    Term starts = indices.operand(0);
    Term range = starts.operand(0);
    Tensor offsets = indices.operand(1).constant;
    if (offsets == null || offsets.size() == 0 || !is(range, "Range")) {
      return null;
    }
    List<Size> bounds =
        range.operands().stream()
            .map(bound -> bound.elements == null ? Size.unknown() : bound.elements.get(0))
            .toList();
    int axis = starts.link(0, 0).to();
    int own = axis + offsets.shape().length - Site.known(starts.shape).size();
    long extent = Arrays.stream(offsets.toLongArray()).max().orElseThrow() + 1;
    Size after = bounds.get(1).minus(size).plus(extent - 1);
    Size stride = bounds.get(2);
    boolean slides =
        bounds.get(0).is(0)
            && stride.isConstant()
            && stride.offset() > 0
            && after.is(0)
            && !size.isConstant()
            && offsets.shape().length <= Site.known(starts.shape).size()
            && (own < 0 || offsets.shape()[own] == 1)
            && Arrays.stream(offsets.toLongArray()).allMatch(offset -> offset >= 0);
    return slides
        ? new Framing(Link.Window.sliding(0, 0, extent, stride.offset()), offsets, axis)
        : null;
  }

  private static boolean is(Term term, String operator) {
    return term.isComputed() && term.shape != null && term.node().operator().equals(operator);
  }
}
