package ai.rondo.internal.ops.window;

import static ai.rondo.internal.ops.product.Products.viewed;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.product.Products;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * ConvGrad and ConvTransposeGrad: (X, W, dY) to dX and dW, each by one product over the batch.
 *
 * <p>A window slides over an <em>image</em> [N, G·C, plane] and gives <em>features</em> [N, G·F,
 * positions], with W as [G, F, C·taps]. For Conv, X is the image; for ConvTranspose, Y is.
 */
final class ConvGrad implements Operator {
  private final Backend backend;
  private final WindowAttributes attributes;
  private final long groups;
  private final boolean transposed;

  ConvGrad(NodeDefinition node, boolean transposed) {
    backend = node.backend();
    attributes = new WindowAttributes(node.attributes());
    groups = node.attributes().getLong("group");
    this.transposed = transposed;
  }

  @Override
  public Step prepare(Call call) {
    Buffer x = call.input(0);
    Buffer w = call.input(1);
    Buffer image = call.input(transposed ? 2 : 0);
    Buffer features = call.input(transposed ? 0 : 2);
    int[] kernel = Arrays.copyOfRange(w.shape(), Math.min(2, w.rank()), w.rank());
    Window window = transposed ? attributes.transposed(x, kernel) : attributes.forward(x, kernel);
    check(window, image, w, features, call);

    int g = (int) groups;
    int columns = Shapes.dimension((long) x.dim(0) * window.positions());
    Buffer filters = viewed(w, g, w.dim(0) / g, Shapes.size(w.shape(), 1, w.rank()));
    Buffer patches = call.scratch(x.type(), g, columns, filters.dim(2));
    Buffer byFilter = call.scratch(x.type(), g, filters.dim(1), columns);
    Taps taps = Taps.forTasks(call, window, 1)[0];
    int tapCount = Shapes.size(kernel);

    List<Step> steps = new ArrayList<>();
    if (transposed || call.wants(1)) {
      steps.add(() -> movePatches(window, taps, tapCount, image, patches, /* gather= */ true));
    }
    if (!transposed || call.wants(1)) {
      steps.add(() -> moveFeatures(window, features, byFilter, /* gather= */ true));
    }
    if (call.wants(1)) {
      Buffer dw = viewed(call.output(1, w.type(), w.shape()), filters.shape());
      steps.add(Products.plan(call, backend, byFilter, false, patches, false, dw));
    }
    if (call.wants(0)) {
      Buffer dx = call.output(0, x.type(), x.shape());
      if (transposed) {
        steps.add(Products.plan(call, backend, filters, false, patches, true, byFilter));
        steps.add(() -> moveFeatures(window, dx, byFilter, /* gather= */ false));
      } else {
        steps.add(Products.plan(call, backend, byFilter, true, filters, false, patches));
        steps.add(() -> movePatches(window, taps, tapCount, dx, patches, /* gather= */ false));
      }
    }
    return () -> steps.forEach(Step::run);
  }

  private void check(Window window, Buffer image, Buffer w, Buffer features, Call call) {
    boolean fits =
        groups >= 1
            && groups <= Math.max(w.dim(0), 1)
            && w.dim(0) % groups == 0
            && image.rank() == w.rank()
            && image.dim(1) == groups * w.dim(1)
            && Shapes.size(image.shape(), 2, image.rank()) == window.plane()
            && Arrays.equals(features.shape(), window.outputShape(image.dim(0), w.dim(0)));
    if (!fits) {
      throw new InvalidDataException(
          "dY is "
              + call.input(2)
              + ", expected the result for X "
              + call.input(0)
              + ", W "
              + w
              + " and group "
              + groups);
    }
  }

  /** Gathers patches [G, N·positions, C·taps] from an image, or sums them into one. */
  private void movePatches(
      Window window, Taps taps, int tapCount, Buffer image, Buffer patches, boolean gather) {
    Buffer target = gather ? patches : image;
    backend.arrays(image.type()).fill(0, target.array(), 0, target.size());
    if (image.size() == 0 || patches.size() == 0) {
      return;
    }
    Object pixels = image.array();
    Object rows = patches.array();
    int channels = image.dim(1) / patches.dim(0);
    for (int position = 0; position < window.positions(); position++) {
      taps.moveTo(position);
      for (int plane = 0; plane < image.dim(0) * image.dim(1); plane++) {
        int channel = plane % image.dim(1);
        int row =
            channel / channels * patches.dim(1)
                + plane / image.dim(1) * window.positions()
                + position;
        int patchAt = row * patches.dim(2) + channel % channels * tapCount;
        for (int i = 0; i < taps.count(); i++) {
          int pixel = plane * window.plane() + taps.source(i);
          if (gather) {
            Storage.set(rows, patchAt + taps.number(i), Storage.get(pixels, pixel));
          } else {
            Storage.set(
                pixels,
                pixel,
                Storage.get(pixels, pixel) + Storage.get(rows, patchAt + taps.number(i)));
          }
        }
      }
    }
  }

  /** Copies features [N, G·F, positions] to [G·F, N, positions], or back. */
  private static void moveFeatures(
      Window window, Buffer features, Buffer byFilter, boolean gather) {
    int length = window.positions();
    for (int at = 0; at < features.size(); at += length) {
      int line = at / length;
      int swapped = (line % features.dim(1) * features.dim(0) + line / features.dim(1)) * length;
      if (gather) {
        System.arraycopy(features.array(), at, byFilter.array(), swapped, length);
      } else {
        System.arraycopy(byFilter.array(), swapped, features.array(), at, length);
      }
    }
  }
}
