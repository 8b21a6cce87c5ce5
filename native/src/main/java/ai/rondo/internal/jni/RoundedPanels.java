package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.Room;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.WeightFormat;
import java.util.Arrays;

/**
 * Weights in 16-bit or 8-bit integers, for rounding.h. They are laid out as float panels are, but
 * each element is a 32-bit word that holds two or four consecutive rows of a column.
 *
 * <p>Weight (k, j) is gain(k) · integer(k, j) · scale(band of k, j), where the depth is cut into
 * equal bands of at most 128 words. The product multiplies input k by its gain before it rounds a
 * row of inputs, so the unit that an input is measured in does not matter.
 *
 * <p>No sum can overflow. The product sums one band at a time, which settles it for 8 bits. In 16
 * bits, a band of inputs has a Euclidean length of at most 32,700, and a band of weights one of
 * {@link #LENGTH}. Rounding adds at most 8 to each. By the Cauchy–Schwarz inequality, a sum is then
 * under 2³¹.
 *
 * <p>The float panels are kept too. A row of inputs with a NaN, an infinity or only tiny values is
 * multiplied by those.
 */
final class RoundedPanels extends NativePanels {
  private static final float LENGTH = 65_000;
  private static final int BAND_WORDS = 128;

  /** The least gain and the least scale. Both keep products clear of the subnormal numbers. */
  private static final float LEAST_GAIN = 0x1p-40f;

  private static final float LEAST_SCALE = 0x1p-125f;

  private final int width;
  private final int bits;
  private final int shift;

  /** The words in a column. */
  private final int words;

  private final int band;

  /**
   * Holds the panels of words, then the scales of each band, and then the gains and a vector of
   * zeros.
   */
  private final NativeRegion integers;

  private final int scalesAt;
  private final int gainsAt;

  RoundedPanels(Room room, int width, int depth, int columns, WeightFormat format) {
    super(room, width, depth, columns, format);
    this.width = width;
    bits = format == WeightFormat.INT8 ? Byte.SIZE : Short.SIZE;
    shift = format == WeightFormat.INT8 ? Library.shift() : 0;
    words = (int) (((long) depth * bits + Integer.SIZE - 1) / Integer.SIZE);
    scalesAt = paddedColumns() * words;
    int bands = (words - 1) / BAND_WORDS + 1;
    band = (Math.max(0, words - 1) / bands + 1) * Integer.SIZE / bits;
    gainsAt = scalesAt + bands * paddedColumns();
    integers = NativeRegion.constant(((NativeRegion) array()).pages, gainsAt + depth + width / 2);
  }

  @Override
  int band() {
    return band;
  }

  @Override
  Tape writeIntegers(Tape tape, int row, int column) {
    long rest = (long) paddedColumns() - column;
    return tape.put(row)
        .put(band)
        .run(integers, (long) column * words, rest * words)
        .put(width * words)
        .run(integers, scalesAt + column, gainsAt - scalesAt - column)
        .put(paddedColumns())
        .run(integers, gainsAt, depth() + width / 2);
  }

  /** Packs finite weights that lie on the heap. */
  @Override
  public void pack(Object source, int at, int depthStride, int columnStride) {
    super.pack(source, at, depthStride, columnStride);
    float[] column = new float[depth()];
    // An input's gain is the largest of its weights, each taken as a share of its column's largest.
    float[] gains = new float[depth()];
    Arrays.fill(gains, LEAST_GAIN);
    for (int j = 0; j < columns(); j++) {
      Runs.copy(source, at + j * columnStride, depthStride, column, 0, 1, depth());
      raiseGains(gains, column);
    }
    float[] scales = new float[gainsAt - scalesAt];
    int[] panel = new int[width * words];
    for (int j = 0; j < columns(); j++) {
      Runs.copy(source, at + j * columnStride, depthStride, column, 0, 1, depth());
      for (int k = 0; k < depth(); k += band) {
        int end = Math.min(depth(), k + band);
        float scale = divide(column, k, end, gains);
        scales[k / band * paddedColumns() + j] = scale;
        round(column, k, end, scale, panel, j % width);
      }
      // The columns that pad the last panel keep stale integers, and have a scale of zero.
      if (j % width == width - 1 || j == columns() - 1) {
        integers.write(j / width * panel.length, panel, 0, panel.length);
      }
    }
    integers.write(scalesAt, scales, 0, scales.length);
    integers.write(gainsAt, gains, 0, gains.length);
  }

  private static void raiseGains(float[] gains, float[] column) {
    float inverse = 1 / Math.max(largest(column, 0, column.length), Float.MIN_NORMAL);
    for (int k = 0; k < gains.length; k++) {
      gains[k] = Math.max(gains[k], Math.abs(column[k]) * inverse);
    }
  }

  /** Divides a band of a column by the gains, and returns its scale. */
  private float divide(float[] column, int first, int end, float[] gains) {
    double squares = 0;
    for (int k = first; k < end; k++) {
      column[k] /= gains[k];
      squares += (double) column[k] * column[k];
    }
    float scale = Math.max(LEAST_SCALE, largest(column, first, end) / ((1 << (bits - 1)) - 1));
    return format == WeightFormat.INT8
        ? scale
        : Math.max(scale, (float) Math.sqrt(squares) / LENGTH);
  }

  private void round(float[] column, int first, int end, float scale, int[] panel, int lane) {
    float inverse = 1 / scale;
    for (int k = first, to = first / (Integer.SIZE / bits) * width + lane; k < end; to += width) {
      int word = 0;
      for (int bit = 0; bit < Integer.SIZE; bit += bits, k++) {
        int integer = k < end ? (int) Math.rint(column[k] * inverse) : 0;
        word |= ((integer + shift) & ((1 << bits) - 1)) << bit;
      }
      panel[to] = word;
    }
  }

  private static float largest(float[] column, int first, int end) {
    int largest = 0;
    for (int k = first; k < end; k++) {
      largest = Math.max(largest, Float.floatToRawIntBits(column[k]) & Integer.MAX_VALUE);
    }
    return Float.intBitsToFloat(largest);
  }
}
