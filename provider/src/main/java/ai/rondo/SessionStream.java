package ai.rondo;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.WarmUp;
import ai.rondo.internal.stream.Pace;
import ai.rondo.internal.stream.Practice;
import ai.rondo.internal.stream.StreamState;
import ai.rondo.tensor.Tensor;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One sequence that is fed to a model a frame or a chunk at a time, with the state carried from
 * each step to the next. {@link Session#stream} makes one.
 *
 * <p>A stream owns only its state, and needs no {@code close()}. One thread may use it at a time,
 * while any number of streams share a session. A call that fails leaves the stream as it was.
 */
public final class SessionStream {
  private final StreamState state;

  SessionStream(StreamState state) {
    this.state = state;
  }

  StreamState state() {
    return state;
  }

  /**
   * Runs the model on the next chunk, which may have any number of steps. An output with a time
   * axis has the frames that are now ready. With strides or look-ahead, those may be none.
   *
   * @param inputs every input of the model but those that carry state
   * @return the model's outputs by name, in the model's order
   * @throws InvalidDataException if the inputs don't fit the model or the state
   */
  public Map<String, Tensor> step(Map<String, Tensor> inputs) {
    return state.step(inputs, null);
  }

  /**
   * Runs the model on the next chunk and writes into the caller's buffers. Once the shapes recur,
   * this allocates nothing.
   *
   * @param inputs every input of the model but those that carry state
   * @param outputs for each output that is wanted, a tensor of its type and shape to overwrite,
   *     such as one from {@link Tensor#wrap(float[], int...)}; untouched if the step fails. {@link
   *     #framesReady} gives its length along time
   * @throws InvalidDataException if the inputs or the buffers don't fit
   */
  public void step(Map<String, Tensor> inputs, Map<String, Tensor> outputs) {
    state.step(inputs, Objects.requireNonNull(outputs, "outputs is null"));
  }

  /**
   * Ends the sequence, and {@linkplain #reset resets} the stream. The frames that the steps have
   * returned, joined to these, are those of the whole sequence. An input without a time axis keeps
   * the value that it had in the last step.
   *
   * @return the model's outputs by name: the frames that were held back, which may be none, or the
   *     final value of an output without a time axis. The map is empty before the first step, and
   *     for a model that takes only a whole window or a fixed length, which holds nothing back.
   * @throws InvalidDataException if the model cannot take a sequence of this length, as one that
   *     stacks pairs of frames cannot take an odd number
   * @since 0.3.0
   */
  public Map<String, Tensor> finish() {
    return state.finish();
  }

  /**
   * Returns which inputs carry time, and the rate and delay of each output.
   *
   * @since 0.3.0
   */
  public StreamTiming timing() {
    Pace pace = state.plan.pace();
    if (pace == null) {
      return new StreamTiming(Map.of(), Map.of(), !state.plan.hidesItsEnd());
    }
    Map<String, StreamTiming.Output> outputs = new LinkedHashMap<>();
    pace.outputAxes()
        .forEach(
            (name, axis) -> {
              long[] rate = pace.rate(name);
              outputs.put(
                  name,
                  new StreamTiming.Output(
                      axis,
                      Math.toIntExact(rate[0]),
                      Math.toIntExact(rate[1]),
                      Math.toIntExact(pace.delay(name))));
            });
    return new StreamTiming(pace.inputAxes(), outputs, pace.isImmediate());
  }

  /**
   * Returns how many frames of an output the next step returns, if its chunk has so many steps.
   * This allocates nothing, so it can pick the buffer for {@link #step(Map, Map)}.
   *
   * @throws InvalidDataException if the output is not among those of {@link #timing}
   * @since 0.3.0
   */
  public int framesReady(String output, int steps) {
    return Math.toIntExact(state.framesReady(output, steps));
  }

  /**
   * Returns the number of steps that every chunk must have, if the model can take no other. It is
   * empty for a model that takes a whole window at each step.
   *
   * @since 0.2.0
   */
  public OptionalLong fixedLength() {
    return state.plan.fixedLength();
  }

  /**
   * Steps copies of this stream until the JVM has compiled the code, as {@link Session#warmUp(Map)}
   * does, and within the same 20 seconds. This stream stays where it is. Other streams of the
   * session gain as much.
   *
   * @param inputs a typical chunk: every input of the model but those that carry state
   * @since 0.2.0
   */
  public void warmUp(Map<String, Tensor> inputs) {
    WarmUp.untilCompiled(new Practice(state, inputs));
  }

  /**
   * As {@link #warmUp(Map)}, but after the first steps it starts none once this time is up.
   *
   * @since 0.2.0
   */
  public void warmUp(Map<String, Tensor> inputs, Duration time) {
    WarmUp.untilCompiled(new Practice(state, inputs), time);
  }

  /** Goes back to the initial state. The next step may have another batch size. */
  public void reset() {
    state.reset();
  }

  /**
   * Says why {@link Session#stepAll} steps this stream by itself rather than in a batch, which
   * changes its speed and not its results: the model has a loop, say, or draws random numbers. The
   * reason is known once {@code stepAll} has met this stream together with another of the same
   * shapes.
   *
   * @return the reason, or nothing if none is known
   * @since 0.2.0
   */
  public Optional<String> reasonToStepAlone() {
    return state.reasonToStepAlone();
  }

  /** Returns a stream that starts where this one is now, and goes on by itself. */
  public SessionStream copy() {
    return new SessionStream(state.copy());
  }

  /**
   * Returns the state as bytes, which another process or a later release of Rondo can {@link
   * #restore}. They hold a format version, a fingerprint of the model and a checksum.
   */
  public byte[] snapshot() {
    return state.snapshot();
  }

  /**
   * Goes on from where a {@link #snapshot} was taken. One from before the first step resets the
   * stream.
   *
   * @throws InvalidDataException if the snapshot is damaged, is from a model with other operators
   *     or weights, or is from a stream that carries other states
   */
  public void restore(byte[] snapshot) {
    Objects.requireNonNull(snapshot, "snapshot is null");
    state.restore(snapshot);
  }
}
