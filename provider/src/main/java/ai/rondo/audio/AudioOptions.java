package ai.rondo.audio;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How an {@link AudioModel} feeds its model. Silero VAD needs none of these. Immutable: each {@code
 * with} method returns a copy.
 *
 * @since 0.3.0
 */
public final class AudioOptions {
  private static final AudioOptions DEFAULTS = new AudioOptions(new Values());

  /** The settings, of which null means "as the model shows". They change only in a new copy. */
  static final class Values implements Cloneable {
    @Nullable Integer rate;
    @Nullable Integer frame;
    @Nullable Integer context;
    @Nullable Integer stft;
    Window window = Window.SQRT_HANN;
    @Nullable Boolean mask;
    @Nullable Map<String, String> states;
    boolean windows;
    Map<String, Tensor> inputs = Map.of();
    List<String> outputs = List.of();

    private Values copy() {
      try {
        return (Values) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  final Values values;

  private AudioOptions(Values values) {
    this.values = values;
  }

  /** Returns the options that leave everything to what the model shows. */
  public static AudioOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Gives the model's rate in Hz. Audio is resampled to it, and an input named like {@code sr} gets
   * it. By default it is the {@code sample_rate} in the model's metadata. A model that states none
   * takes only audio of 16 kHz without this option, unless it has such an input, or no layers.
   */
  public AudioOptions withRate(int hertz) {
    return with(copy -> copy.rate = Resampler.checkRate(hertz));
  }

  /**
   * Gives the new samples in each step. By default they fill an input of a fixed size, or half of a
   * Fourier transform.
   */
  public AudioOptions withFrame(int samples) {
    return with(copy -> copy.frame = atLeast(1, samples, "frame"));
  }

  /** Gives the earlier samples that precede each frame. By default there are none. */
  public AudioOptions withContext(int samples) {
    return with(copy -> copy.context = atLeast(0, samples, "context"));
  }

  /**
   * Feeds, for each frame, the spectrum of the latest so many samples. The input's shape tells
   * whether it takes complex numbers or magnitudes.
   */
  public AudioOptions withStft(int samples) {
    return with(copy -> copy.stft = atLeast(2, samples, "size of the transform"));
  }

  /**
   * Feeds samples even to an input that has the shape of a spectrum, such as [1,257], or of two
   * channels.
   */
  public AudioOptions withoutStft() {
    return with(copy -> copy.stft = 0);
  }

  /** Gives the window of {@link #withStft}, which is {@link Window#SQRT_HANN} by default. */
  public AudioOptions withWindow(Window window) {
    return with(copy -> copy.window = Objects.requireNonNull(window));
  }

  /**
   * Says whether a model of spectra gives a mask, by which its input is to be multiplied, or the
   * new spectrum itself. By default, its answers to a very faint and a very loud frame tell, and a
   * model of which they don't is refused.
   */
  public AudioOptions withMask(boolean isMask) {
    return with(copy -> copy.mask = isMask);
  }

  /** Gives the state pairs, in place of those that {@link ai.rondo.Session#statePairs} finds. */
  public AudioOptions withStates(Map<String, String> outputToInput) {
    return with(copy -> copy.states = Map.copyOf(outputToInput));
  }

  /** Carries the pairs and nothing else, as {@link ai.rondo.Session#streamWindows} does. */
  public AudioOptions withWindows() {
    return with(copy -> copy.windows = true);
  }

  /** Runs each frame by itself. */
  public AudioOptions withoutState() {
    return withStates(Map.of()).withWindows();
  }

  /** Gives inputs that are the same in every step, and the first values of states. */
  public AudioOptions withInputs(Map<String, Tensor> inputs) {
    return with(copy -> copy.inputs = Map.copyOf(inputs));
  }

  /** Takes the results from these outputs alone. By default they are all that are no states. */
  public AudioOptions withOutputs(List<String> names) {
    return with(copy -> copy.outputs = List.copyOf(names));
  }

  private AudioOptions with(Consumer<Values> change) {
    Values copy = values.copy();
    change.accept(copy);
    return new AudioOptions(copy);
  }

  private static int atLeast(int least, int samples, String what) {
    if (samples < least) {
      throw new InvalidDataException(
          "the " + what + " is " + samples + " samples, expected at least " + least);
    }
    return samples;
  }
}
