package ai.rondo.internal.ops.resize;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;

/**
 * The elements of a channel that a block of a grid's points read, with their weights. They are
 * worked out once and serve all channels. An instance belongs to one thread.
 */
final class GridTaps {
  /** In place of an axis, asks for the weights themselves and not for a derivative. */
  static final int VALUES = -1;

  private final GridAxis rule;
  private final Buffer grid;
  private final int[] sizes;
  private final int taps;
  private final int block;

  /** By tap and then by point: an index into a channel, or {@link GridAxis#OUTSIDE}. */
  private final int[] indices;

  private final double[] weights;
  private final double[] firsts;
  private final double[] offsets;
  private int points;

  /**
   * Makes room for a block of points.
   *
   * @param sizes those of a channel
   * @param taps how many elements each point reads
   */
  GridTaps(Call call, GridAxis rule, Buffer grid, int[] sizes, int taps, int block) {
    call.context().charge((taps + 2L) * block * (Integer.BYTES + Double.BYTES));
    this.rule = rule;
    this.grid = grid;
    this.sizes = sizes;
    this.taps = taps;
    this.block = block;
    indices = new int[taps * block];
    weights = new double[taps * block];
    firsts = new double[block];
    offsets = new double[block];
  }

  /**
   * Lists the taps of some points. Each axis in turn multiplies the list so far.
   *
   * @param derivedAxis the axis by whose coordinate the weights are differentiated, or {@link
   *     #VALUES}
   */
  void moveTo(int firstPoint, int count, int derivedAxis) {
    points = count;
    Arrays.fill(indices, 0, count, 0);
    Arrays.fill(weights, 0, count, derivedAxis == VALUES ? 1 : rule.scale(sizes[derivedAxis]));
    boolean inFloat = grid.type() != ElementType.DOUBLE;
    for (int axis = 0, listed = 1; axis < sizes.length; axis++, listed *= rule.taps()) {
      for (int i = 0; i < count; i++) {
        double position =
            rule.position(grid.get(coordinate(firstPoint + i, axis)), sizes[axis], inFloat);
        firsts[i] = rule.first(position);
        offsets[i] = position - firsts[i];
      }
      // The first tap comes last, since it overwrites what the others start from.
      for (int tap = rule.taps() - 1; tap >= 0; tap--) {
        extend(listed, tap, sizes[axis], axis == derivedAxis);
      }
    }
  }

  /** Returns where the grid holds a point's coordinate. It lists the last axis first. */
  int coordinate(int point, int axis) {
    return (point + 1) * sizes.length - 1 - axis;
  }

  /** Combines each tap that is listed so far with one tap of the next axis. */
  private void extend(int listed, int tap, int size, boolean derived) {
    int shift = tap * listed * block;
    for (int i = 0; i < points; i++) {
      int index = rule.index((long) firsts[i] + tap, size);
      double weight = derived ? rule.slope(tap, offsets[i]) : rule.weight(tap, offsets[i]);
      for (int at = i; at < listed * block; at += block) {
        indices[shift + at] =
            (index | indices[at]) < 0 ? GridAxis.OUTSIDE : indices[at] * size + index;
        weights[shift + at] = weights[at] * weight;
      }
    }
  }

  /** Writes the points' samples of the channel that starts here to y. */
  void sample(Buffer x, int start, Buffer y, int to) {
    if (taps % 4 == 0 && x.array() instanceof float[] floats) {
      Arrays.fill(y.floats(), to, to + points, 0);
      for (int at = 0; at < taps * block; at += 4 * block) {
        addFourTaps(at, floats, start, y.floats(), to);
      }
      return;
    }
    for (int i = 0; i < points; i++) {
      y.set(to + i, sample(x, start, i));
    }
  }

  /** Returns one point's sample of the channel that starts here. */
  double sample(Buffer x, int start, int point) {
    double sum = 0;
    for (int at = point; at < taps * block; at += block) {
      sum += indices[at] < 0 ? 0 : weights[at] * x.get(start + indices[at]);
    }
    return sum;
  }

  private void addFourTaps(int first, float[] x, int start, float[] y, int to) {
    int second = first + block;
    int third = second + block;
    int fourth = third + block;
    for (int i = 0; i < points; i++) {
      y[to + i] +=
          (term(first + i, x, start) + term(second + i, x, start))
              + (term(third + i, x, start) + term(fourth + i, x, start));
    }
  }

  private float term(int at, float[] x, int start) {
    int index = indices[at];
    return index < 0 ? 0 : (float) weights[at] * x[start + index];
  }

  /** Does the reverse: adds the points' gradients, by their weights, to a channel's. */
  void spread(Buffer dy, int from, Buffer dx, int start) {
    for (int at = 0; at < taps * block; at += block) {
      for (int i = 0; i < points; i++) {
        if (indices[at + i] >= 0) {
          dx.add(start + indices[at + i], weights[at + i] * dy.get(from + i));
        }
      }
    }
  }
}
