package ai.rondo.internal.axes;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a followed axis, such as time, lies in a value. After a Reshape it may share an axis: that
 * then has outer · length · inner positions.
 */
public record Place(int axis, Size outer, Size inner) {
  /** Returns the place of an axis that is not shared. */
  public static Place of(int axis) {
    return new Place(axis, Size.ONE, Size.ONE);
  }

  /** Returns whether the followed axis has an axis of the value to itself. */
  public boolean isWhole() {
    return outer.is(1) && inner.is(1);
  }

  /**
   * Returns how many frames each step of the followed axis has. That is {@link #inner} if it is a
   * constant, as it is for the samples that a Reshape will join into one frame, and otherwise 1.
   */
  public long frames() {
    return inner.isConstant() ? inner.offset() : 1;
  }

  /** Returns how many positions of the value's axis one of those frames takes. */
  public Size positionsPerFrame() {
    return inner.isConstant() ? outer : outer.times(inner);
  }

  /** Returns how many consecutive elements of a value one of those frames has. */
  public Size frameSize(Term term) {
    List<Size> shape = Site.known(term.shape);
    Size behind = Size.product(shape.subList(axis + 1, shape.size()));
    return inner.isConstant() ? behind : behind.times(inner);
  }

  /** Returns the place at which each frame is a step of its own. */
  Place byFrames() {
    return inner.isConstant() ? new Place(axis, outer, Size.ONE) : this;
  }

  Place at(int otherAxis) {
    return new Place(otherAxis, outer, inner);
  }

  /** Returns the length of the followed axis in a value that has it here, if that can be told. */
  @Nullable Size length(Term term) {
    return term.size(axis).over(outer.times(inner));
  }

  /**
   * Returns the place in a value with the same elements in another shape. It is null if the axis is
   * torn apart or the sizes don't tell, as they never do for an axis of length 1.
   */
  @Nullable Place regrouped(Term source, Term target) {
    List<Size> from = source.shape;
    List<Size> to = target.shape;
    if (from == null || to == null || Size.ONE.equals(length(source))) {
      return null;
    }
    Size before = Size.product(from.subList(0, axis));
    for (int at = 0; at < to.size(); at++) {
      if (to.get(at).equals(from.get(axis)) && Size.product(to.subList(0, at)).equals(before)) {
        return at(at);
      }
    }
    // The axis is the first, from the right, that what lies inside each position does not fill.
    Size inside = inner.times(Size.product(from.subList(axis + 1, from.size())));
    for (int at = to.size() - 1; at >= 0; at--) {
      Size left = inside.over(to.get(at));
      if (left == null) {
        Size outside = before.times(outer).over(Size.product(to.subList(0, at)));
        if (outside != null) {
          return new Place(at, outside, inside);
        }
        // What lies outside doesn't divide, so the place holds only if the sizes leave no other.
        boolean fits = !to.get(at).isConstant() && from.get(axis).over(to.get(at)) != null;
        return fits ? new Place(at, Size.ONE, inside) : null;
      }
      inside = left;
    }
    return null;
  }
}
