package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.FourierKernel;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Formula;
import ai.rondo.internal.ops.elementwise.Sweep;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The convolution of one channel with a {@link FourierBasis}. Each position is a frame. */
final class FourierConvolution {
  private FourierConvolution() {}

  /**
   * Returns whether the filters are a basis that the back end transforms, and slide along one axis.
   */
  static boolean suits(Convolution convolution) {
    return convolution.filters().basis() != null && convolution.window().rank() == 1;
  }

  /** Plans a convolution without a pool, whose Y isn't empty. */
  static Step plan(Call call, Backend backend, Convolution convolution) {
    Axis axis = convolution.window().last();
    Buffer x = convolution.x();
    Buffer y = convolution.y();
    List<Step> steps = new ArrayList<>();
    int reach =
        Shapes.dimension(axis.source(axis.output() - 1, axis.kernel() - 1) + axis.before() + 1);
    if (axis.before() > 0 || reach > axis.input()) {
      int before = (int) Math.min(axis.before(), reach);
      Buffer padded = call.scratch(x.type(), x.dim(0), 1, reach);
      int[] box = {x.dim(0), Math.min(axis.input(), reach - before)};
      steps.add(padded::clear);
      steps.add(
          new StridedCopy(box, new int[] {axis.input(), 1}, new int[] {reach, 1})
              .step(x, 0, padded, before));
      x = padded;
    }
    steps.add(transforms(call, backend, convolution, x));
    Buffer bias = convolution.bias();
    if (bias != null) {
      Buffer[] inputs = {y, bias.reshaped(bias.size(), 1)};
      steps.add(
          Sweep.plan(
              call,
              backend.arrays(),
              Formula.withInputs(2).with(Op.ADD, 1),
              y,
              inputs,
              input -> false));
    }
    steps.add(() -> convolution.epilogue().applyInPlace(backend.arrays(), y.array(), 0, y.size()));
    return Step.inOrder(steps);
  }

  /** Takes a block of frames at a time: a part of one image's, or all those of several images. */
  private static Step transforms(Call call, Backend backend, Convolution convolution, Buffer x) {
    FourierKernel kernel = Objects.requireNonNull(backend.provider().fourier());
    FourierKernel.Basis basis = Objects.requireNonNull(convolution.filters().basis());
    Axis axis = convolution.window().last();
    Buffer y = convolution.y();
    int filters = y.dim(1);
    int positions = y.dim(2);
    int width = Math.min(positions, FourierKernel.MOST_FRAMES);
    int height = Math.min(y.dim(0), FourierKernel.MOST_FRAMES / width);
    Buffer frames = call.scratch(x.type(), basis.n(), height * width);
    Buffer work = call.scratch(x.type(), 2 * frames.size());
    Buffer bins = call.scratch(x.type(), filters, height * width);
    StridedCopy gather =
        StridedCopy.packing(
            new int[] {basis.n(), height, width},
            new int[] {axis.dilation(), x.dim(2), axis.stride()});
    StridedCopy scatter =
        StridedCopy.unpacking(
            new int[] {filters, height, width}, new int[] {positions, filters * positions, 1});
    // The last block along each axis overlaps the one before it.
    return () -> {
      for (int down = 0; down < y.dim(0); down += height) {
        for (int across = 0; across < positions; across += width) {
          int image = Math.min(down, y.dim(0) - height);
          int first = Math.min(across, positions - width);
          gather.run(x.array(), image * x.dim(2) + first * axis.stride(), frames.array(), 0);
          kernel.transform(
              basis,
              convolution.filters().weights(),
              height * width,
              frames.array(),
              work.array(),
              bins.array());
          scatter.run(bins.array(), 0, y.array(), image * filters * positions + first);
        }
      }
    };
  }
}
