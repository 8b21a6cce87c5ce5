package ai.rondo.audio;

import ai.rondo.SessionStream;
import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.steps.FloatQueue;
import ai.rondo.internal.steps.StepInputs;
import ai.rondo.internal.steps.Steps;
import ai.rondo.internal.steps.Track;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How audio of one rate reaches a model, and what comes out. All streams of that rate share it. It
 * tries the model on silence, so that a framing that fails does so before any audio arrives.
 */
final class Wiring {
  private static final int[] USUAL_FRAMES = {128, 160, 256, 320, 480, 512, 1024, 1536, 2048, 4096};

  /** A spectrum of this size tells a mask, which stays near 1, from a result that grows with it. */
  private static final double VERY_LOUD = 1e4;

  private static final double LARGEST_MASK = 30;

  /** Exact silence would not do, since some models divide by the spectrum's size. */
  private static final double VERY_FAINT = 1e-4;

  private static final double SILENT = 1e-2;

  final Steps steps;
  final Framing framing;
  final StepInputs inputs;
  final @Nullable SincFilter filter;
  final @Nullable Stft stft;

  /** The shape in which the model takes a frame. */
  final int[] shape;

  /** The positions of a frame along the input's time axis, or 1 if that has none. */
  final int positions;

  /** The first step's results, which show the outputs' types and shapes. */
  final Map<String, Tensor> example;

  private final List<Track> tracks;
  private volatile @Nullable Boolean isMask;

  Wiring(Steps steps, Framing framing, AudioOptions.Values options, int sourceRate) {
    this.steps = steps;
    this.framing = framing;
    inputs = steps.inputs(OptionalInt.of(framing.rate()));
    isMask = options.mask;
    if (!inputs.type().isFloatingPoint()) {
      throw new InvalidDataException(
          "input " + inputs.data().declared() + " cannot take audio, expected floats");
    }
    int length = Shapes.dimension((long) framing.frame() + framing.context());
    if (options.stft != null && options.stft > 0) {
      shape = SpectrumForm.shapeOf(inputs.data(), length);
      stft = new Stft(length, options.window);
    } else {
      steps.checkContext(framing.context(), inputs);
      shape = inputs.shape(length, 1);
      stft = null;
    }
    Integer timeAxis = steps.timing().inputAxes().get(inputs.data().name());
    positions = timeAxis == null ? 1 : shape[timeAxis];
    example = tryOnSilence();
    tracks =
        Track.of(example, steps.timing(), framing.frame(), (double) framing.frame() / positions);
    filter = SincFilter.between(sourceRate, framing.rate());
  }

  /** Returns the framing that the options give to any model but Silero. */
  static Framing framing(Steps steps, AudioOptions.Values options, int rate) {
    if (options.stft != null && options.stft > 0) {
      int hop = Objects.requireNonNullElse(options.frame, options.stft / 2);
      if (hop > options.stft || options.context != null) {
        throw new InvalidDataException(
            "AudioOptions.withStft(%d) takes a frame of at most that size, and no AudioOptions.withContext"
                .formatted(options.stft));
      }
      return new Framing(rate, hop, options.stft - hop);
    }
    StepInputs inputs = steps.inputs(OptionalInt.of(rate));
    if (options.stft == null) {
      SpectrumForm.checkTakesSamples(inputs.data());
    }
    int context = Objects.requireNonNullElse(options.context, 0);
    OptionalInt fixed = inputs.fixedRows(1);
    if (options.frame != null || steps.takesAnyFrame()) {
      return new Framing(
          rate, Objects.requireNonNullElse(options.frame, Steps.LONG_FRAME), context);
    }
    if (fixed.isEmpty()) {
      throw new InvalidDataException(
          "AudioOptions.withFrame is missing, and input \"%s\" takes any number of samples"
              .formatted(inputs.data().name()));
    }
    return new Framing(rate, Math.max(1, fixed.getAsInt() - context), context);
  }

  private Map<String, Tensor> tryOnSilence() {
    try {
      return firstStep(Tensor.zeros(inputs.type(), shape));
    } catch (InvalidDataException failure) {
      List<Integer> others =
          stft != null ? List.of() : IntStream.of(USUAL_FRAMES).filter(this::runs).boxed().toList();
      if (others.isEmpty()) {
        throw failure;
      }
      throw new InvalidDataException(
          "the model fails on the size of the frame, which has %d samples with its context; it runs on %s, so set AudioOptions.withFrame to what it was trained on\n%s"
              .formatted(Shapes.size(shape), others, failure.getMessage()),
          failure);
    }
  }

  private boolean runs(int samples) {
    try {
      return !firstStep(Tensor.zeros(inputs.type(), inputs.shape(samples, 1))).isEmpty();
    } catch (InvalidDataException wrongFrame) {
      return false;
    }
  }

  private Map<String, Tensor> firstStep(Tensor frame) {
    return steps.select(steps.newStream().step(inputs.with(frame)));
  }

  /** Returns the output that has one value in each of its frames. */
  Track probabilities() {
    return Track.only(
        tracks,
        track -> track.width() == 1 && track.followsTime(steps.timing()),
        "a single value in each frame, to take as a probability");
  }

  /** Returns the output that becomes audio. */
  Track sound() {
    Stft transform = stft;
    if (transform == null) {
      checkFrameOfSound();
      return Track.ofSamples(tracks, steps.timing());
    }
    return Track.only(
        tracks,
        track ->
            SpectrumForm.of(track.dimensions(), transform.bins) != null
                && track.span() == framing.frame()
                && track.followsTime(steps.timing()),
        "a spectrum or a mask of " + transform.bins + " bins, to give as audio");
  }

  /** A model that gives fewer samples than it takes expects the others to be context. */
  private void checkFrameOfSound() {
    int length = framing.frame() + framing.context();
    int given = tracks.size() == 1 && tracks.get(0).axis() < 0 ? tracks.get(0).width() : 0;
    if (given > 1 && given <= length && given != framing.frame()) {
      throw new InvalidDataException(
          "the model gives %d samples in each step, expected the frame's %d; try AudioOptions.withFrame(%d) AudioOptions.withContext(%d)"
              .formatted(given, framing.frame(), given, length - given));
    }
  }

  /** Returns what one stream needs to turn that output into samples, or null if it holds them. */
  @Nullable Synthesis newSynthesis(Track sound) {
    if (stft == null) {
      return null;
    }
    SpectrumForm form = Objects.requireNonNull(SpectrumForm.of(sound.dimensions(), stft.bins));
    Boolean known = isMask;
    if (known == null) {
      known = looksLikeMask(sound, form);
      isMask = known;
    }
    return new Synthesis(stft, framing.frame(), form, known);
  }

  /**
   * A spectrum vanishes with its input, and a mask is bounded. Magnitudes must also grow with the
   * input, since a real mask may well be 0 on a faint one. What shows neither sign is refused.
   */
  private boolean looksLikeMask(Track sound, SpectrumForm form) {
    double quiet = peak(sound, VERY_FAINT);
    double loud = peak(sound, VERY_LOUD);
    boolean real = form == SpectrumForm.REAL;
    if (quiet < SILENT && (!real || loud > LARGEST_MASK)) {
      return false;
    }
    if (loud <= (real ? LARGEST_MASK : 1)) {
      return true;
    }
    throw new InvalidDataException(
        "output \"%s\" may be a mask or a new spectrum; say which, with AudioOptions.withMask(true) or AudioOptions.withMask(false)"
            .formatted(sound.name()));
  }

  /** Returns the largest answer to frames of noise, once the model's look-ahead has passed. */
  private double peak(Track sound, double level) {
    double[] noise = new Random(1).doubles(Shapes.size(shape)).map(x -> level * x * x).toArray();
    Map<String, Tensor> frame = inputs.with(Tensor.wrap(noise, shape).cast(inputs.type()));
    SessionStream stream = steps.newStream();
    FloatQueue answers = new FloatQueue();
    while (answers.size() < 2 * sound.width()) {
      sound.append(stream.step(frame), answers);
    }
    return IntStream.range(0, answers.size())
        .mapToDouble(i -> Math.abs(answers.array()[answers.first() + i]))
        .max()
        .orElseThrow();
  }
}
