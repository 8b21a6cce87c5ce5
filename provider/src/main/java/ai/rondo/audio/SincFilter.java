package ai.rondo.audio;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.steps.FloatQueue;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes audio from one rate to another, by any ratio, with a sinc under a Kaiser window. Any number
 * of {@link Resampler}s may share one.
 *
 * <p>The filter is centred on each new sample, so it delays nothing. It is flat up to 94% of the
 * lower rate's Nyquist frequency, and takes at least 80 dB off everything above that frequency.
 */
final class SincFilter {
  /** Beyond this ratio of rates, one of them is more likely damaged than meant. */
  private static final int WIDEST_RATIO = 1000;

  /** The zero crossings of the sinc on each side of its centre. */
  private static final int CROSSINGS = 96;

  /**
   * The filter's cut-off, as a share of the lower rate's Nyquist frequency. Models listen up to the
   * very top: at 0.94, Silero VAD's probabilities moved by 0.1.
   */
  private static final double CUTOFF = 0.97;

  private static final double KAISER_BETA = 9;
  private static final double KAISER_PEAK = bessel(KAISER_BETA);

  /** The fewest new samples in a block, which are enough to fill the tiles of a product. */
  private static final int NARROWEST_BLOCK = 32;

  /** The most weights in the matrix for a block. */
  private static final int MOST_WEIGHTS = 1 << 20;

  /** Making a filter takes longer than applying it to a short file, so a few are kept. */
  private static final Map<List<Integer>, SincFilter> KEPT = new HashMap<>();

  private static final int MOST_KEPT = 8;

  /** The rates, in lowest terms. */
  final int from;

  final int to;

  /** The old samples that the filter reaches on each side. */
  final int reach;

  /** The crossings that lie between two old samples. */
  private final double density;

  private final Method method;

  private interface Method {
    void apply(FloatQueue old, long made, FloatQueue out, int wanted);
  }

  /** Returns the filter between two rates in Hz, or null if they are equal. */
  static synchronized @Nullable SincFilter between(int from, int to) {
    if (from == to) {
      return null;
    }
    if (KEPT.size() > MOST_KEPT) {
      KEPT.clear();
    }
    return KEPT.computeIfAbsent(List.of(from, to), rates -> new SincFilter(from, to));
  }

  private SincFilter(int fromHertz, int toHertz) {
    if (Math.max(fromHertz, toHertz) > (long) WIDEST_RATIO * Math.min(fromHertz, toHertz)) {
      throw new InvalidDataException(
          "the audio has a rate of %d Hz, which cannot be brought to %d Hz"
              .formatted(fromHertz, toHertz));
    }
    int common = (int) Size.gcd(fromHertz, toHertz);
    from = fromHertz / common;
    to = toHertz / common;
    density = CUTOFF * Math.min(1, (double) to / from);
    reach = (int) Math.ceil(CROSSINGS / density);
    int periods = 1 + (NARROWEST_BLOCK - 1) / to;
    double weights = ((double) periods * from + 2 * reach) * periods * to;
    method = weights <= MOST_WEIGHTS ? new Blocks(periods) : new OneByOne();
  }

  /**
   * Adds new samples to a queue until it holds the wanted number, as far as the old ones suffice.
   *
   * @param old starts {@code reach − 1} samples before the last one that precedes the next new one
   * @param made the number of new samples so far
   */
  void apply(FloatQueue old, long made, FloatQueue out, int wanted) {
    method.apply(old, made, out, wanted);
  }

  /**
   * For the usual rates, the places of new samples between old ones repeat after a short block. So
   * each block is the product of a row of old samples with one matrix. A product sums in the same
   * order for any number of rows, which is why the size of packets changes no bit.
   */
  private final class Blocks implements Method {
    private final int stride;
    private final int width;
    private final int depth;

    /** The rows that are multiplied at once where there are enough: up to a usual frame's worth. */
    private final int batch;

    private final Spares<Routine.Buffers> one;
    private final Spares<Routine.Buffers> many;

    Blocks(int periods) {
      stride = periods * from;
      width = periods * to;
      depth = stride - 1 + 2 * reach;
      batch = Math.max(2, Math.min(8, 512 / width));
      float[] matrix = new float[depth * width];
      for (int i = 0; i < matrix.length; i++) {
        int row = i / width;
        matrix[i] = weight(row + 1 - reach - (double) (i % width) * from / to);
      }
      Tensor weights = Tensor.wrap(matrix, depth, width);
      Routine product = new Routine(2, (graph, x) -> x.matMul(graph.constant("w", weights)));
      one = product.buffers(new int[] {1, depth}, new int[] {1, width});
      many = product.buffers(new int[] {batch, depth}, new int[] {batch, width});
    }

    @Override
    public void apply(FloatQueue old, long made, FloatQueue out, int wanted) {
      while (out.size() < wanted && old.size() >= depth) {
        int ready = 1 + (old.size() - depth) / stride;
        if (ready < batch && out.size() + ready * width < wanted) {
          return;
        }
        int rows = ready < batch ? 1 : batch;
        Spares<Routine.Buffers> spares = rows == 1 ? one : many;
        Routine.Buffers product = spares.take();
        for (int row = 0; row < rows; row++) {
          System.arraycopy(
              old.array(), old.first() + row * stride, product.input, row * depth, depth);
        }
        product.run();
        old.drop(rows * stride);
        out.add(product.output, 0, rows * width);
        spares.giveBack(product);
      }
    }
  }

  /** For any other rates, each new sample lies between two places for which there are weights. */
  private final class OneByOne implements Method {
    /** The places between two crossings. */
    private static final int FINENESS = 512;

    private final int places = (int) Math.ceil(FINENESS * density);
    private final float[][] weights = new float[places + 1][2 * reach];

    OneByOne() {
      for (int place = 0; place <= places; place++) {
        for (int i = 0; i < 2 * reach; i++) {
          weights[place][i] = weight(i + 1 - reach - (double) place / places);
        }
      }
    }

    @Override
    public void apply(FloatQueue old, long made, FloatQueue out, int wanted) {
      long phase = made % to * from % to;
      while (out.size() < wanted && old.size() >= 2 * reach) {
        int place = (int) (phase * places / to);
        double share = (double) (phase * places % to) / to;
        float[] samples = old.array();
        float[] before = weights[place];
        float[] after = weights[place + 1];
        int first = old.first();
        double early = 0;
        double late = 0;
        for (int i = 0; i < before.length; i++) {
          early += samples[first + i] * before[i];
          late += samples[first + i] * after[i];
        }
        int at = out.extend(1);
        out.array()[at] = (float) (early + share * (late - early));
        old.drop((int) ((phase + from) / to));
        phase = (phase + from) % to;
      }
    }
  }

  /** Returns the weight of an old sample that lies so many old samples from a new one. */
  private float weight(double distance) {
    double edge = distance * density / CROSSINGS;
    if (Math.abs(edge) >= 1) {
      return 0;
    }
    double angle = Math.PI * distance * density;
    double window = bessel(KAISER_BETA * Math.sqrt(1 - edge * edge)) / KAISER_PEAK;
    return (float) (density * window * (angle == 0 ? 1 : Math.sin(angle) / angle));
  }

  /** Returns the modified Bessel function I₀, from its power series. */
  private static double bessel(double x) {
    double sum = 1;
    double term = 1;
    for (int k = 1; term > 1e-9; k++) {
      term *= x * x / (4.0 * k * k);
      sum += term;
    }
    return sum;
  }
}
