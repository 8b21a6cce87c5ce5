package ai.rondo.internal.ops.resize;

import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Workers;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.product.SplitStep;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * GridSample and its gradient. X is [N, C, sizes…], and the grid [N, points…, rank] gives each
 * point of Y [N, C, points…] its coordinates in X, which run from −1 to 1.
 */
public final class GridSample {
  /** The taps of a block of points, few enough for the first-level cache. */
  private static final int TAPS_PER_BLOCK = 1024;

  private final GridAxis rule;
  private final Workers workers;

  public GridSample(NodeDefinition node) {
    rule = GridAxis.of(node.attributes());
    workers = node.backend().workers();
  }

  public Step forward(Call call) {
    Buffer x = call.input(0);
    Buffer y = call.output(0, x.type(), resultShape(call));
    return new Blocks(call, y) {
      @Override
      protected int pieces() {
        return x.dim(0) * blocks;
      }

      @Override
      protected void compute(int piece, int task) {
        int image = piece / blocks;
        int first = piece % blocks * block;
        int count = Math.min(block, points - first);
        taps[task].moveTo(image * points + first, count, GridTaps.VALUES);
        for (int channel = image * channels; channel < (image + 1) * channels; channel++) {
          taps[task].sample(x, channel * plane, y, channel * points + first);
          checkCancelled();
        }
      }
    };
  }

  /** Takes X, the grid and dY, and gives the gradients of the first two. */
  public Step gradient(Call call) {
    Buffer x = call.input(0);
    Buffer dy = InputChecks.shaped("dY", call.input(2), resultShape(call));
    Buffer dx = outputLike(call, 0);
    Buffer dGrid = outputLike(call, 1);
    Step clear =
        () -> {
          clear(dx);
          clear(dGrid);
        };
    return Step.inOrder(
        clear,
        new Blocks(call, dy) {
          /** An image is one piece, since any two of its points may add to the same element. */
          @Override
          protected int pieces() {
            return x.dim(0);
          }

          @Override
          protected void compute(int image, int task) {
            for (int first = 0; first < points; first += block) {
              int count = Math.min(block, points - first);
              if (dx != null) {
                spread(taps[task], image, first, count, dx);
              }
              for (int axis = 0; dGrid != null && axis < x.rank() - 2; axis++) {
                derive(taps[task], image, first, count, axis, dGrid);
              }
            }
          }

          private void spread(GridTaps own, int image, int first, int count, Buffer target) {
            own.moveTo(image * points + first, count, GridTaps.VALUES);
            for (int channel = image * channels; channel < (image + 1) * channels; channel++) {
              own.spread(dy, channel * points + first, target, channel * plane);
              checkCancelled();
            }
          }

          private void derive(
              GridTaps own, int image, int first, int count, int axis, Buffer target) {
            own.moveTo(image * points + first, count, axis);
            for (int channel = image * channels; channel < (image + 1) * channels; channel++) {
              for (int i = 0; i < count; i++) {
                target.add(
                    own.coordinate(image * points + first + i, axis),
                    own.sample(x, channel * plane, i) * dy.get(channel * points + first + i));
              }
              checkCancelled();
            }
          }
        });
  }

  private static @Nullable Buffer outputLike(Call call, int input) {
    Buffer like = call.input(input);
    return call.wants(input) ? call.output(input, like.type(), like.shape()) : null;
  }

  private static void clear(@Nullable Buffer buffer) {
    if (buffer != null) {
      Runs.clear(buffer.array(), 0, buffer.size());
    }
  }

  /** Checks X and the grid, and returns Y's shape. */
  private static int[] resultShape(Call call) {
    Buffer x = call.input(0);
    Buffer grid = call.input(1);
    int rank = x.rank() - 2;
    x.check(
        "X",
        rank > 0 && Shapes.size(x.shape(), 2, x.rank()) > 0,
        "a batch, channels and at least one element to sample");
    grid.check(
        "the grid",
        grid.rank() == x.rank() && grid.dim(0) == x.dim(0) && grid.dim(rank + 1) == rank,
        "a batch of %s, then %s axes of points, then as many coordinates, for X %s",
        x.dim(0),
        rank,
        x);
    int[] shape = x.shape().clone();
    System.arraycopy(grid.shape(), 1, shape, 2, rank);
    return shape;
  }

  /** Returns how many elements of a channel of X each point reads. */
  private int tapsPerPoint(Buffer x) {
    int[] box = new int[x.rank() - 2];
    Arrays.fill(box, rule.taps());
    return Shapes.size(box);
  }

  /** A step that takes each image's points in blocks. */
  private abstract class Blocks extends SplitStep {
    final int channels;
    final int plane;
    final int points;
    final int block;
    final int blocks;
    final GridTaps[] taps;

    Blocks(Call call, Buffer y) {
      super(call, workers, SCALAR_COST * y.size() * rule.taps());
      Buffer x = call.input(0);
      int[] sizes = Arrays.copyOfRange(x.shape(), 2, x.rank());
      int each = tapsPerPoint(x);
      channels = x.dim(1);
      plane = Shapes.size(sizes);
      points = y.size() == 0 ? 0 : Shapes.size(y.shape(), 2, y.rank());
      block = Math.max(Math.min(TAPS_PER_BLOCK / each, points), 1);
      blocks = ceilDiv(points, block);
      taps = new GridTaps[tasks()];
      Arrays.setAll(taps, task -> new GridTaps(call, rule, call.input(1), sizes, each, block));
      call.flops(2L * each * y.size());
    }
  }
}
