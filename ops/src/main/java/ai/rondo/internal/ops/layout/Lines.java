package ai.rondo.internal.ops.layout;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.Shapes;

/**
 * The lines of elements that run along one axis of a tensor.
 *
 * @param count how many lines there are
 * @param length the elements in each
 * @param stride the distance between neighbours in a line
 */
public record Lines(int count, int length, int stride) {
  /** Returns the lines along an axis; none if the tensor is empty. */
  public static Lines along(int axis, Buffer x) {
    return x.size() == 0
        ? new Lines(0, x.dim(axis), 1)
        : new Lines(
            x.size() / x.dim(axis), x.dim(axis), Shapes.size(x.shape(), axis + 1, x.rank()));
  }

  /** Returns the index of a line's first element. */
  public int start(int line) {
    return line / stride * length * stride + line % stride;
  }
}
