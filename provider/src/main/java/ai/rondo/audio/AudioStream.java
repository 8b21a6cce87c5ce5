package ai.rondo.audio;

import ai.rondo.StreamTiming;
import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.steps.FloatQueue;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import java.util.Objects;

/**
 * One channel of audio on its way through a model, such as one side of a call. {@link
 * AudioModel#stream} makes one.
 *
 * <p>First give it listeners. Then push packets of any size, which wait until {@link #step} or
 * {@link AudioModel#stepAll} runs the model and calls the listeners, on the same thread. At the
 * end, call {@link #finish}. The results have the same bits however the audio is cut into packets,
 * and once the packets' sizes recur nothing is allocated.
 *
 * <p>One thread may use a stream at a time. Times are seconds from the first sample.
 *
 * @since 0.3.0
 */
public final class AudioStream {
  /** Takes a model's one value for each frame, such as the probability of speech. */
  public interface ProbabilityListener {
    /** Takes the start of a frame, and its probability. */
    void accept(double seconds, float probability);
  }

  /** Takes each segment of speech, once it has ended. */
  public interface SegmentListener {
    /** Takes the start and the end of a segment. */
    void accept(double start, double end);
  }

  /** Takes the audio that a model makes, at the model's rate. */
  public interface AudioListener {
    /** Takes the next samples, in an array that is overwritten once this returns. */
    void accept(float[] samples, int offset, int length);
  }

  /** Takes a model's outputs as they are. */
  public interface OutputListener {
    /** Takes the start of a step, and its outputs, which the next step overwrites. */
    void accept(double seconds, Map<String, Tensor> outputs);
  }

  final Framer framer;
  private final Wiring wiring;
  private final Encoding encoding;
  private final int rate;

  /** The first bytes of a sample that the next packet completes. */
  private final byte[] partial;

  private int partialBytes;
  private boolean finished;

  AudioStream(Wiring wiring, Encoding encoding, int rate) {
    this.wiring = wiring;
    this.encoding = encoding;
    this.rate = rate;
    partial = new byte[encoding.bytes()];
    framer = new Framer(wiring);
  }

  /**
   * Sets the listener for probabilities, and returns this stream.
   *
   * @throws InvalidDataException unless just one output has one value for each frame
   */
  public AudioStream onProbability(ProbabilityListener listener) {
    probabilities().listener = listener;
    return this;
  }

  /** As {@link #onSegment(SegmentOptions, SegmentListener)}, with the default options. */
  public AudioStream onSegment(SegmentListener listener) {
    return onSegment(SegmentOptions.defaults(), listener);
  }

  /**
   * Sets the listener for segments of speech, and returns this stream.
   *
   * @throws InvalidDataException unless just one output has one value for each frame
   */
  public AudioStream onSegment(SegmentOptions options, SegmentListener listener) {
    probabilities().segmenter = new Segmenter(options, framing().rate(), listener);
    return this;
  }

  /**
   * Sets the listener for audio, and returns this stream.
   *
   * @throws InvalidDataException unless just one output holds samples, or spectra or masks
   */
  public AudioStream onAudio(AudioListener listener) {
    requireUnused();
    framer.sound = new Sound(wiring, listener);
    return this;
  }

  /** Sets the listener for the outputs of each step, and returns this stream. */
  public AudioStream onOutputs(OutputListener listener) {
    requireUnused();
    framer.outputs = listener;
    return this;
  }

  /** Adds a packet in this stream's encoding. It may end in the middle of a sample. */
  public void push(byte[] packet) {
    push(packet, 0, packet.length);
  }

  /**
   * Adds a part of an array, as {@link #push(byte[])} does.
   *
   * @throws InvalidDataException if a sample is NaN or infinite; the packet is then left out
   */
  public void push(byte[] packet, int offset, int length) {
    FloatQueue queue = queueFor(offset, length, packet.length);
    int size = partial.length;
    int head = Math.min(length, (size - partialBytes) % size);
    System.arraycopy(packet, offset, partial, partialBytes, head);
    int completed = (partialBytes + head) / size;
    int whole = (length - head) / size;
    int at = queue.extend(completed + whole);
    encoding.decode(partial, 0, size, queue.array(), at, completed);
    encoding.decode(packet, offset + head, size, queue.array(), at + completed, whole);
    if (encoding.isFloatingPoint()) {
      framer.resampler.checkNewest(completed + whole, "the audio");
    }
    int tail = (length - head) % size;
    System.arraycopy(packet, offset + length - tail, partial, 0, tail);
    partialBytes = (partialBytes + head) % size + tail;
  }

  /** Adds samples of 16 bits, whatever this stream's encoding of bytes is. */
  public void push(short[] samples, int offset, int length) {
    FloatQueue queue = queueFor(offset, length, samples.length);
    int at = queue.extend(length);
    float[] floats = queue.array();
    for (int i = 0; i < length; i++) {
      floats[at + i] = samples[offset + i] * 0x1p-15f;
    }
  }

  /**
   * Adds samples from −1 to 1, whatever this stream's encoding of bytes is.
   *
   * @throws InvalidDataException if a sample is NaN or infinite; the packet is then left out
   */
  public void push(float[] samples, int offset, int length) {
    queueFor(offset, length, samples.length).add(samples, offset, length);
    framer.resampler.checkNewest(length, "the audio");
  }

  /** Runs the model on every whole frame that has been pushed, and calls the listeners. */
  public void step() {
    framer.step();
  }

  /**
   * Ends the audio. This steps on what is left, ends any segment, and gives the last of the new
   * audio, for which it feeds silence where the model needs more.
   *
   * @return false if the last samples make no whole frame, and so have no probability or outputs
   */
  public boolean finish() {
    requireOpen();
    finished = true;
    return framer.finish();
  }

  /**
   * Returns whether a segment is under way: speech has lasted its shortest length, and has not
   * ended. It is false without a listener for segments.
   */
  public boolean isSpeaking() {
    Probabilities probabilities = framer.probabilities;
    return probabilities != null
        && probabilities.segmenter != null
        && probabilities.segmenter.isSpeaking();
  }

  /** Returns how much audio has been pushed. */
  public double seconds() {
    return (double) framer.resampler.received() / rate;
  }

  /** Returns the rate at which the model runs, and how the audio is cut for it. */
  public Framing framing() {
    return wiring.framing;
  }

  /** Returns when the outputs' frames come, which matters with strides or look-ahead. */
  public StreamTiming timing() {
    return wiring.steps.timing();
  }

  private Probabilities probabilities() {
    requireUnused();
    if (framer.probabilities == null) {
      framer.probabilities = new Probabilities(wiring.probabilities(), framing().rate());
    }
    return framer.probabilities;
  }

  private FloatQueue queueFor(int offset, int length, int arrayLength) {
    Objects.checkFromIndexSize(offset, length, arrayLength);
    requireOpen();
    return framer.resampler.input;
  }

  private void requireUnused() {
    if (framer.resampler.received() > 0) {
      throw new IllegalStateException("a listener must be set before the first audio is pushed");
    }
  }

  private void requireOpen() {
    if (finished) {
      throw new IllegalStateException("the stream is finished; AudioModel.stream starts another");
    }
  }
}
