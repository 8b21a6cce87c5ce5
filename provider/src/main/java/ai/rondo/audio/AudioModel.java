package ai.rondo.audio;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.steps.Steps;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A model that listens to audio, such as a detector of speech or a denoiser. It opens an {@link
 * AudioStream} for each call or recording, and is safe to share between threads.
 *
 * <pre>{@code
 * AudioModel silero = AudioModel.of(Session.open(Path.of("silero_vad.onnx")));
 * AudioStream call = silero.stream(Encoding.MU_LAW, 8000).onSegment((start, end) -> ...);
 * call.push(packet);
 * call.step();
 * }</pre>
 *
 * @since 0.3.0
 */
public final class AudioModel {
  /** Callers may choose any rate, and each keeps a filter of up to some megabytes alive. */
  private static final int MOST_RATES = 16;

  /** The rate of most models of speech, and the only one that is taken without being stated. */
  private static final int SPEECH_RATE = 16_000;

  /** This is 40 ms at that rate. A longer transform is the sign of a model for a higher one. */
  private static final int LONGEST_SPEECH_STFT = 640;

  /** This is 4 ms at that rate, which is shorter than the frames of public models. */
  private static final int FEWEST_SAMPLES = 64;

  /** The arguments of a call of {@link Session#stepAll}, which are used again and again. */
  private static final class Batch {
    final List<Framer> framers = new ArrayList<>();
    final List<SessionStream> streams = new ArrayList<>();
    final List<Map<String, Tensor>> inputs = new ArrayList<>();
    final List<Map<String, Tensor>> outputs = new ArrayList<>();
  }

  private final Spares<Batch> batches = new Spares<>(Batch::new);
  private final Session session;
  private final AudioOptions.Values options;
  private final @Nullable Silero silero;
  private final Steps steps;
  private final Map<Integer, Wiring> wirings = new HashMap<>();

  private AudioModel(Session session, AudioOptions.Values options) {
    this.session = session;
    this.options = options;
    silero = Silero.of(session);
    Map<String, String> pairs =
        options.states != null
            ? options.states
            : silero != null
                ? silero.pairs()
                : Steps.certainPairs(session.statePairs(), options.inputs.keySet());
    steps =
        new Steps(
            session, pairs, options.windows || silero != null, options.inputs, options.outputs);
  }

  /** Takes Silero VAD, or a model whose input has the size of one frame of samples. */
  public static AudioModel of(Session session) {
    return of(session, AudioOptions.defaults());
  }

  /**
   * Takes any model of samples or spectra. Its state is carried as a {@link SessionStream} does.
   *
   * @throws UnsupportedModelException if the model cannot be streamed
   * @throws InvalidDataException if its state pairs are in doubt, and the options give none
   */
  public static AudioModel of(Session session, AudioOptions options) {
    return new AudioModel(session, options.values);
  }

  /** Returns the state pairs that streams carry, from output to input. */
  public Map<String, String> states() {
    return steps.pairs();
  }

  /** Returns the outputs that the results are taken from. */
  public List<String> outputs() {
    return steps.outputs();
  }

  /**
   * Starts a stream. Only the first for each rate takes long, since it tries the model.
   *
   * @param encoding that of the bytes that will be pushed
   * @param rate that of the audio, in Hz
   * @throws InvalidDataException if the model cannot take the framing that the options give, or
   *     needs {@link AudioOptions#withRate}
   */
  public AudioStream stream(Encoding encoding, int rate) {
    return new AudioStream(wiring(rate), encoding, rate);
  }

  /**
   * Does what {@link AudioStream#step} does for each of these streams, in the batches of {@link
   * Session#stepAll} and with the same bits. A stream without a whole frame is passed over. Several
   * threads may call this at once, with different streams.
   *
   * <p>If a listener throws, the other streams get their results in their next step.
   *
   * @param streams streams of this model, each at most once, which may differ on every call
   */
  public void stepAll(List<AudioStream> streams) {
    do {
      for (int i = 0; i < streams.size(); i++) {
        streams.get(i).framer.deliver();
      }
    } while (stepOnce(streams));
  }

  /** Takes one step of each stream that has a frame, and returns whether any had. */
  private boolean stepOnce(List<AudioStream> streams) {
    Batch batch = batches.take();
    try {
      for (int i = 0; i < streams.size(); i++) {
        Framer framer = streams.get(i).framer;
        if (framer.load()) {
          batch.framers.add(framer);
          batch.streams.add(framer.stepper.stream);
          batch.inputs.add(framer.stepper.inputs);
          batch.outputs.add(framer.stepper.outputs);
        }
      }
      session.stepAll(batch.streams, batch.inputs, batch.outputs);
      for (int i = 0; i < batch.framers.size(); i++) {
        batch.framers.get(i).markStepped();
      }
      return !batch.framers.isEmpty();
    } finally {
      batch.framers.clear();
      batch.streams.clear();
      batch.inputs.clear();
      batch.outputs.clear();
      batches.giveBack(batch);
    }
  }

  /**
   * Steps the model as it does for audio of this rate in Hz, until the JVM has compiled its code.
   * See {@link SessionStream#warmUp(Map)}.
   */
  public void warmUp(int rate) {
    Stepper stepper = new Stepper(wiring(rate));
    stepper.stream.warmUp(stepper.inputs);
  }

  private synchronized Wiring wiring(int rate) {
    if (wirings.size() == MOST_RATES && !wirings.containsKey(rate)) {
      wirings.clear();
    }
    return wirings.computeIfAbsent(
        Resampler.checkRate(rate), source -> new Wiring(steps, framing(source), options, source));
  }

  private Framing framing(int sourceRate) {
    if (silero != null) {
      return silero.choose(steps, options, sourceRate);
    }
    String stated = session.metadata().properties().getOrDefault("sample_rate", "");
    if (options.rate != null || stated.matches("[1-9]\\d{0,6}")) {
      return Wiring.framing(
          steps, options, options.rate != null ? options.rate : Integer.parseInt(stated));
    }
    Framing framing = Wiring.framing(steps, options, sourceRate);
    if (options.frame == null && options.stft == null && steps.needsOneRate()) {
      checkFrameOfSamples(framing);
    }
    boolean usual =
        sourceRate == SPEECH_RATE && (options.stft == null || options.stft <= LONGEST_SPEECH_STFT);
    if (!usual && steps.needsOneRate()) {
      throw new InvalidDataException(
          "the audio has %d Hz, and the model does not say at which rate it was trained; give that rate, such as AudioOptions.withRate(%d) for most models of speech or AudioOptions.withRate(48000) for full-band ones"
              .formatted(sourceRate, SPEECH_RATE));
    }
    return framing;
  }

  /** A model of 42 features would otherwise be fed 42 samples at a time. */
  private static void checkFrameOfSamples(Framing framing) {
    int length = framing.frame() + framing.context();
    if (length > 1 && length < FEWEST_SAMPLES) {
      throw new InvalidDataException(
          "the model takes %d values in each step, which are more likely features than samples; if they are samples, say AudioOptions.withFrame(%d)"
              .formatted(length, framing.frame()));
    }
  }
}
