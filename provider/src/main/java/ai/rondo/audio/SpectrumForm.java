package ai.rondo.audio;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.ports.Port;
import ai.rondo.internal.tensor.Shapes;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How a port holds the spectrum of one frame. */
enum SpectrumForm {
  /** One number for each bin: [bins]. */
  REAL,
  /** The real and the imaginary part of each bin in turn: [bins,2]. */
  PAIRS,
  /** All real parts, and then all imaginary ones: [2,bins]. */
  PLANES;

  /** A shorter port of an odd size is as likely to take samples. */
  private static final int FEWEST_BINS = 33;

  /** Returns the form of a shape that has no axis of size 1, or null if it holds no spectrum. */
  static @Nullable SpectrumForm of(List<Integer> shape, int bins) {
    return shape.equals(List.of(bins))
        ? REAL
        : shape.equals(List.of(bins, 2)) ? PAIRS : shape.equals(List.of(2, bins)) ? PLANES : null;
  }

  /** Returns the form of a tensor's shape, or null if it holds no spectrum. */
  static @Nullable SpectrumForm of(int[] shape, int bins) {
    return of(IntStream.of(shape).filter(size -> size != 1).boxed().toList(), bins);
  }

  /** Returns the shape in which an input takes the spectrum of so many samples, or refuses. */
  static int[] shapeOf(Port input, int size) {
    int bins = size / 2 + 1;
    int[] shape = smallest(input);
    int[] open =
        IntStream.range(0, shape.length)
            .filter(axis -> !input.dimensions().get(axis).isFixed())
            .filter(axis -> axis != input.batchAxis() && axis != input.timeAxis())
            .toArray();
    if (of(shape, bins) == null && open.length == 1) {
      shape[open[0]] = bins;
    }
    if (of(shape, bins) == null) {
      int fitting = transformSize(input);
      throw new InvalidDataException(
          "the spectrum of %d samples has %d bins, as magnitudes or as pairs, which do not fit input \"%s\" (%s)%s"
              .formatted(
                  size,
                  bins,
                  input.name(),
                  input.declared().type(),
                  fitting > 0 ? "; try AudioOptions.withStft(" + fitting + ")" : ""));
    }
    return shape;
  }

  /**
   * Refuses to feed samples to an input that has the shape of a spectrum, or of several channels.
   */
  static void checkTakesSamples(Port input) {
    int size = transformSize(input);
    if (size > 0) {
      throw new InvalidDataException(
          """
          input "%s" (%s) has the shape of a spectrum, so it gets no samples
          try AudioOptions.withStft(%d) AudioOptions.withFrame(%d) AudioOptions.withWindow(SQRT_HANN), \
          or the hop and window that the model was trained with
          if it does take samples, say AudioOptions.withoutStft\
          """
              .formatted(input.name(), input.declared().type(), size, size / 2));
    }
    if (IntStream.of(smallest(input)).filter(length -> length > 1).count() > 1) {
      throw new InvalidDataException(
          "input \"%s\" (%s) seems to take several channels or features, and audio is fed as one channel; if one run of samples is to fill all its axes, say AudioOptions.withoutStft"
              .formatted(input.name(), input.declared().type()));
    }
  }

  /** Returns the size of the transform whose spectrum has an input's shape, or 0 for none. */
  private static int transformSize(Port input) {
    int[] shape = smallest(input);
    int bins = IntStream.of(shape).max().orElse(0);
    SpectrumForm form = of(shape, bins);
    if (form == null || bins % 2 == 0 || (form == REAL && !isUsual(bins))) {
      return 0;
    }
    return 2 * (bins - 1);
  }

  /** The usual transforms have 320, 400 or 512 samples, while 441 samples are 10 ms of a CD. */
  private static boolean isUsual(int bins) {
    int rest = bins - 1;
    for (int factor : new int[] {2, 3, 5}) {
      while (rest > 1 && rest % factor == 0) {
        rest /= factor;
      }
    }
    return bins >= FEWEST_BINS && bins % 8 == 1 && rest == 1;
  }

  private static int[] smallest(Port input) {
    return input.dimensions().stream()
        .mapToLong(size -> size.isFixed() ? size.size() : 1)
        .mapToInt(Shapes::dimension)
        .toArray();
  }

  /** Returns where a bin's real part lies, or its one number. */
  int real(int bin) {
    return this == PAIRS ? 2 * bin : bin;
  }

  /** Returns how far behind a real part its imaginary one lies. */
  int gap(int bins) {
    return this == PAIRS ? 1 : bins;
  }
}
