package ai.rondo.internal.ops.window;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;

/** How a node's W becomes the rows that the kernels read: [groups, filters, taps, channels]. */
record FilterLayout(Kind kind, int groups) {
  enum Kind {
    /** Conv's W, which is [groups · filters, channels, taps]. */
    FORWARD,
    /** ConvTranspose's W, [groups · channels, filters, taps], as the Conv with reversed taps. */
    REVERSED,
    /** ConvTranspose's W, with each tap of each filter made a filter of one tap. */
    SPREAD
  }

  /** Refuses a W whose shape fits no input. */
  void check(int[] w) {
    if (w.length < 3 || w[0] % groups != 0 || Shapes.size(w, 2, w.length) == 0) {
      throw new InvalidDataException(
          "W has shape "
              + Shapes.format(w)
              + ", expected two axes and a kernel that isn't empty, with the first axis a multiple"
              + " of group "
              + groups);
    }
  }

  /** Returns the filters in one group. */
  int filters(int[] w) {
    return switch (kind) {
      case FORWARD -> w[0] / groups;
      case REVERSED -> w[1];
      case SPREAD -> Shapes.size(w, 1, w.length);
    };
  }

  /** Returns the input channels in one group. */
  int channels(int[] w) {
    return kind == Kind.FORWARD ? w[1] : w[0] / groups;
  }

  int taps(int[] w) {
    return kind == Kind.SPREAD ? 1 : Shapes.size(w, 2, w.length);
  }

  /** Returns the index in W of the first element of the rows. */
  int origin(int[] w) {
    return kind == Kind.REVERSED ? taps(w) - 1 : 0;
  }

  /** Plans the copy from W, at its {@link #origin}, to the rows. */
  StridedCopy toRows(int[] w) {
    int filters = filters(w);
    int taps = taps(w);
    int channels = channels(w);
    int group = filters * taps * channels;
    int[] strides =
        kind == Kind.FORWARD
            ? new int[] {group, channels * taps, 1, taps}
            : new int[] {group, taps, -1, filters * taps};
    return StridedCopy.packing(new int[] {groups, filters, taps, channels}, strides);
  }
}
