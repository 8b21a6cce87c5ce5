package ai.rondo.internal.ops.window;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.ops.elementwise.Formula;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/**
 * Col2Im, which is PyTorch's {@code fold}, and its gradient. The input [N, C·taps, positions] holds
 * a block for each position of a window that slides over the image, and overlapping blocks add up.
 */
public final class Col2Im {
  private final Backend backend;
  private final WindowAttributes attributes;

  public Col2Im(NodeDefinition node) {
    backend = node.backend();
    attributes = new WindowAttributes(node.attributes());
  }

  public Step forward(Call call) {
    call.useBackEnd();
    Buffer x = call.input(0);
    Window window = window(call, x);
    Buffer y = call.output(0, x.type(), imageShape(window, x));
    call.flops(x.size());
    return y.size() == 0
        ? Step.NONE
        : new OverlapAdd(call, backend, window, x, new Operands(x, null, Formula.NONE, y));
  }

  /** Cuts the image's gradient, the last input, into blocks. Padding gives zeros. */
  public Step gradient(Call call) {
    Buffer x = call.describe(0);
    Window window = window(call, x);
    Buffer dy = InputChecks.shaped("dY", call.input(3), imageShape(window, x));
    Buffer dx = call.output(0, x.type(), x.shape());
    Taps taps = Taps.forTasks(call, window.lines(), 1)[0];
    Axis axis = window.last();
    int blocks = window.taps() * window.positions();
    Pace pace = new Pace(call);
    return () -> {
      Runs.clear(dx.array(), 0, dx.size());
      for (int line = 0; line * axis.output() < window.positions() && dy.size() > 0; line++) {
        taps.moveTo(line);
        for (int plane = 0; plane * blocks < dx.size(); plane++) {
          for (int i = 0; i < taps.count(); i++) {
            int from = plane * window.plane() + taps.source(i) * axis.input();
            int to = plane * blocks + taps.number(i) * axis.kernel() * window.positions();
            cutLine(window, dy.array(), from, dx.array(), to + line * axis.output());
            pace.advance((long) axis.kernel() * axis.output());
          }
        }
      }
    };
  }

  /** Copies what each tap along the last axis sees of one line of the image. */
  private static void cutLine(Window window, Object image, int from, Object blocks, int to) {
    Axis axis = window.last();
    for (int tap = 0; tap < axis.kernel(); tap++) {
      int first = axis.firstPosition(tap);
      int source = from + (int) axis.source(first, tap);
      int target = to + tap * window.positions() + first;
      Runs.copy(image, source, axis.stride(), blocks, target, 1, axis.endPosition(tap) - first);
    }
  }

  /** Returns the window that slides over the image, once it is seen to fit the input. */
  private Window window(Call call, Buffer x) {
    int[] image = InputChecks.dimensions(InputChecks.list(call, 1, "image_shape"));
    int[] block = InputChecks.dimensions(InputChecks.list(call, 2, "block_shape"));
    if (block.length != image.length || Shapes.size(block) == 0 || block.length == 0) {
      throw new InvalidDataException(
          "block_shape is %s, expected a size above 0 for each axis of image_shape %s"
              .formatted(Arrays.toString(block), Arrays.toString(image)));
    }
    int[] plane = new int[image.length + 2];
    Arrays.fill(plane, 1);
    System.arraycopy(image, 0, plane, 2, image.length);
    Window window = attributes.forward(new Buffer(x.type(), plane, new Buffer.Memory()), block);
    x.check(
        "the input",
        x.rank() == 3 && x.dim(1) % window.taps() == 0 && x.dim(2) == window.positions(),
        "[N, a multiple of %s, %s] for the blocks that fit image_shape %s",
        window.taps(),
        window.positions(),
        image);
    return window;
  }

  private static int[] imageShape(Window window, Buffer x) {
    return window.inputShape(x.dim(0), x.dim(1) / window.taps());
  }
}
