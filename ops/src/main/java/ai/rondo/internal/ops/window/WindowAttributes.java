package ai.rondo.internal.ops.window;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/** The attributes that say how a window slides, which convolutions and pools have in common. */
sealed class WindowAttributes permits ConvAttributes {
  private final long[] kernelShape;
  private final long[] strides;
  private final long[] dilations;
  private final long[] pads;
  private final long[] outputPadding;
  private final long[] outputShape;
  private final boolean same;
  private final boolean sameUpper;
  private final boolean ceil;

  WindowAttributes(Attributes attributes) {
    kernelShape = read(attributes, "kernel_shape", 1);
    strides = read(attributes, "strides", 1);
    dilations = read(attributes, "dilations", 1);
    pads = read(attributes, "pads", 0);
    outputPadding = read(attributes, "output_padding", 0);
    outputShape = read(attributes, "output_shape", 0);
    ceil = attributes.getFlag("ceil_mode");
    // Col2Im has no such attribute, and some exporters write an empty string for the default.
    String mode =
        !attributes.has("auto_pad") || attributes.getString("auto_pad").isEmpty()
            ? "NOTSET"
            : attributes.getChoice("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER");
    same = mode.startsWith("SAME");
    sameUpper = mode.equals("SAME_UPPER");
    if (!mode.equals("NOTSET") && !Arrays.equals(pads, new long[pads.length])) {
      throw new InvalidModelException(
          "pads is " + Arrays.toString(pads) + ", expected none with auto_pad " + mode);
    }
  }

  /** Returns the window of a pool on X [N, C, ...]. */
  Window pooling(Buffer x) {
    return forward(x, InputChecks.dimensions(kernelShape));
  }

  /** Returns the window of a kernel of this shape on X [N, C, ...]. */
  Window forward(Buffer x, int[] kernel) {
    check(x, kernel);
    Axis[] axes = new Axis[kernel.length];
    for (int i = 0; i < axes.length; i++) {
      int input = x.dim(i + 2);
      int stride = get(strides, i, 1);
      long extent = extent(kernel, i);
      long before = get(pads, i, 0);
      long after = get(pads, i + axes.length, 0);
      long output;
      if (same) {
        output = (input + stride - 1L) / stride;
        long total = Math.max(0, (output - 1) * stride + extent - input);
        before = leadingShare(total);
        after = total - before;
      } else {
        output =
            Math.floorDiv(input + before + after - extent + (ceil ? stride - 1 : 0), stride) + 1;
        x.check("X", output >= 1, "axis %s with its padding to hold a window of %s", i + 2, extent);
        if (ceil && (output - 1) * stride >= input + before) {
          output--;
        }
      }
      int dilation = get(dilations, i, 1);
      axes[i] =
          new Axis(input, kernel[i], stride, dilation, before, after, Shapes.dimension(output));
    }
    return new Window(axes);
  }

  /** Returns the window that slides over a transposed convolution's output, with X's positions. */
  Window transposed(Buffer x, int[] kernel) {
    check(x, kernel);
    int rank = kernel.length;
    checkLength("output_padding", outputPadding, rank, x);
    // The batch and the channels are sometimes listed as well.
    int skipped = outputShape.length == rank + 2 ? 2 : 0;
    checkLength("output_shape", outputShape, rank + skipped, x);
    Axis[] axes = new Axis[rank];
    for (int i = 0; i < rank; i++) {
      int positions = x.dim(i + 2);
      int stride = get(strides, i, 1);
      long full = (positions - 1L) * stride + extent(kernel, i) + get(outputPadding, i, 0);
      long before = get(pads, i, 0);
      long size = full - before - get(pads, i + rank, 0);
      if (outputShape.length > 0 || same) {
        size = outputShape.length > 0 ? outputShape[skipped + i] : (long) positions * stride;
        before = leadingShare(Math.max(0, full - size));
      }
      if (size < 0) {
        throw new InvalidDataException(
            "pads is %s, expected at most %s in all on axis %s for X %s"
                .formatted(Arrays.toString(pads), full, i + 2, x));
      }
      int dilation = get(dilations, i, 1);
      axes[i] = new Axis(Shapes.dimension(size), kernel[i], stride, dilation, before, 0, positions);
    }
    return new Window(axes);
  }

  /** Returns an axis's {@link Axis#period}, which is known before any input is. */
  int period(int axis) {
    return Axis.period(
        axis < strides.length ? (int) strides[axis] : 1,
        axis < dilations.length ? (int) dilations[axis] : 1);
  }

  private long leadingShare(long padding) {
    return sameUpper ? padding / 2 : padding - padding / 2;
  }

  private long extent(int[] kernel, int axis) {
    return (kernel[axis] - 1L) * get(dilations, axis, 1) + 1;
  }

  private void check(Buffer x, int[] kernel) {
    int rank = kernel.length;
    boolean fits = rank > 0 && x.rank() == rank + 2;
    x.check(
        "X", fits, "a batch, channels and an axis for each of the kernel's, which is %s", kernel);
    checkLength("kernel_shape", kernelShape, rank, x);
    checkLength("strides", strides, rank, x);
    checkLength("dilations", dilations, rank, x);
    checkLength("pads", pads, 2 * rank, x);
    for (int i = 0; i < kernelShape.length; i++) {
      if (kernelShape[i] != kernel[i]) {
        throw new InvalidDataException(
            "kernel_shape is %s, expected W's %s"
                .formatted(Arrays.toString(kernelShape), Shapes.format(kernel)));
      }
    }
  }

  private static void checkLength(String name, long[] values, int length, Buffer x) {
    if (values.length != 0 && values.length != length) {
      throw new InvalidDataException(
          name + " is " + Arrays.toString(values) + ", expected " + length + " values for X " + x);
    }
  }

  private static int get(long[] values, int index, int fallback) {
    return values.length == 0 ? fallback : (int) values[index];
  }

  private static long[] read(Attributes attributes, String name, int least) {
    long[] values = attributes.getLongs(name);
    for (long value : values) {
      if (value < least || value > Shapes.MAX_SIZE) {
        throw new InvalidModelException(
            "%s is %s, expected values from %s to %s"
                .formatted(name, Arrays.toString(values), least, Shapes.MAX_SIZE));
      }
    }
    return values;
  }
}
