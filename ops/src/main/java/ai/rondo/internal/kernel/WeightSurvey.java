package ai.rondo.internal.kernel;

/**
 * Tells from a tensor's values whether a narrower {@link WeightFormat} would spoil it.
 *
 * @param w the values, as a matrix that is stored row by row
 * @param columns the length of a row
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record WeightSurvey(float[] w, int columns) {
  /** The least float16 that has all its digits, and the least float that becomes infinite. */
  private static final float FLOAT16_LEAST = 0x1p-14f;

  private static final float FLOAT16_OVERFLOW = 65_520;

  /**
   * The scales of integers stay far from the ends of float while the largest weight is within this
   * factor of 1.
   */
  private static final float INTEGER_RANGE = 0x1p80f;

  /** How many rows, and how many columns, are examined for sine waves. */
  private static final int SAMPLED_LINES = 16;

  /** A wave may be off by this share of its neighbourhood, as it is once rounded to float16. */
  private static final double WAVE_TOLERANCE = 4e-3;

  private int rows() {
    return w.length / columns;
  }

  /**
   * Returns whether float16 keeps the digits of every row's and every column's largest weight. A
   * row of weights near 1e-8 may be meant for an input near 1e8.
   */
  boolean fitsFloat16() {
    float[] largest = new float[rows() + columns];
    for (int i = 0; i < rows(); i++) {
      for (int j = 0; j < columns; j++) {
        float size = Math.abs(w[i * columns + j]);
        largest[j] = Math.max(largest[j], size);
        largest[columns + i] = Math.max(largest[columns + i], size);
      }
    }
    for (float size : largest) {
      if (size != 0 && !(size >= FLOAT16_LEAST && size < FLOAT16_OVERFLOW)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns whether integers may stand in. They may not for a Fourier basis or a filter bank, whose
   * quiet bins usually go into a logarithm, and so need digits of their own.
   */
  boolean fitsIntegers() {
    float largest = 0;
    for (float weight : w) {
      largest = Math.max(largest, Math.abs(weight));
    }
    return largest >= 1 / INTEGER_RANGE
        && largest <= INTEGER_RANGE
        && !isFilterBank(largest)
        && !isFourierBasis();
  }

  /**
   * The bands of a bank, such as mel filters, are not negative, and each covers few of the bins.
   */
  private boolean isFilterBank(float largest) {
    int faint = 0;
    for (float weight : w) {
      if (weight < -1e-6f * largest) {
        return false;
      }
      faint += weight < 0.01f * largest ? 1 : 0;
    }
    return faint >= w.length / 2;
  }

  /**
   * One sample's weights in a Fourier or cosine basis are a sine wave along the frequencies,
   * whatever the window. Either axis may hold those, and real and imaginary parts may alternate.
   */
  private boolean isFourierBasis() {
    for (int skip = 1; skip <= 2; skip++) {
      if (hasWaves(rows(), columns, columns / skip, skip)
          || hasWaves(columns, 1, rows() / skip, skip * columns)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns whether most of some lines are sine waves. In one, the sum of an element's neighbours
   * is always the same multiple of that element.
   */
  private boolean hasWaves(int lines, int lineStride, int length, int stride) {
    int tried = 0;
    int fitting = 0;
    for (int line = 0; line < lines; line += (lines / SAMPLED_LINES) | 1) {
      for (int i = 0, at = line * lineStride; i + 3 < length; i++, at += stride) {
        double a = w[at];
        double b = w[at + stride];
        double c = w[at + 2 * stride];
        double d = w[at + 3 * stride];
        // Zeros would fit any wave, as they do in a pruned matrix.
        if (b != 0 && c != 0) {
          double size = a * a + b * b + c * c + d * d;
          tried++;
          fitting += Math.abs((a + c) * c - (b + d) * b) <= WAVE_TOLERANCE * size ? 1 : 0;
        }
      }
    }
    return fitting > 0.7 * tried;
  }
}
