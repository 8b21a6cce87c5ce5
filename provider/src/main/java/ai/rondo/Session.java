package ai.rondo;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.WarmUp;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.internal.load.LoadedModel;
import ai.rondo.internal.ports.PairFinder;
import ai.rondo.internal.session.SessionAccess;
import ai.rondo.internal.stream.Round;
import ai.rondo.internal.stream.StreamPlans;
import ai.rondo.internal.stream.StreamState;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * A loaded model, ready to run. It is safe to share between threads and needs no {@code close()}.
 *
 * <pre>{@code
 * Session session = Session.open(Path.of("model.onnx"));
 * Map<String, Tensor> out = session.run(Map.of("x", Tensor.of(samples, 1, 576)));
 * float[] y = out.get("y").toFloatArray();
 * }</pre>
 *
 * <p>Opening throws {@link UnsupportedModelException} with everything that Rondo lacks for the
 * model, or {@link InvalidModelException} if it is damaged. Running throws {@link
 * InvalidDataException} for inputs that don't fit. A failed run leaves the session as it was.
 */
public final class Session {
  static {
    SessionAccess.install(
        new SessionAccess() {
          @Override
          protected LoadedModel model(Session session) {
            return session.model;
          }
        });
  }

  private final LoadedModel model;
  private final StreamPlans streams;
  private final Round<SessionStream> round;

  private Session(LoadedModel model) {
    this.model = model;
    this.streams = new StreamPlans(model);
    this.round = new Round<>(model, SessionStream::state);
  }

  /** Opens a model file, with any external data beside it. */
  public static Session open(Path file) {
    return open(file, SessionOptions.defaults());
  }

  /** Opens a model file, with any external data beside it. */
  public static Session open(Path file, SessionOptions options) {
    return HeadStart.open(options, () -> ModelFiles.read(file, options.limits().maxModelBytes()));
  }

  /** Opens a model from the bytes of its file. */
  public static Session open(byte[] bytes) {
    return open(bytes, SessionOptions.defaults());
  }

  /** Opens a model from the bytes of its file. */
  public static Session open(byte[] bytes, SessionOptions options) {
    return HeadStart.open(options, () -> ModelFiles.read(bytes, options.limits().maxModelBytes()));
  }

  /** Opens a model from a stream, which is read to its end and left open. */
  public static Session open(InputStream in) {
    return open(in, SessionOptions.defaults());
  }

  /** Opens a model from a stream, which is read to its end and left open. */
  public static Session open(InputStream in, SessionOptions options) {
    return HeadStart.open(options, () -> ModelFiles.read(in, options.limits().maxModelBytes()));
  }

  /** Opens a model that was built or read before. */
  public static Session open(Model model) {
    return open(model, SessionOptions.defaults());
  }

  /** Opens a model that was built or read before. */
  public static Session open(Model model, SessionOptions options) {
    Objects.requireNonNull(model, "model is null");
    Objects.requireNonNull(options, "options is null");
    return new Session(LoadedModel.load(model, options.environment()));
  }

  /**
   * Returns the inputs that must be fed. An input that has an initializer may be fed as well, and
   * one that is {@linkplain ValueInfo#isOptional optional} may be left out.
   */
  public List<ValueInfo> inputs() {
    return model.main().inputs();
  }

  /** Returns the outputs, as the model declares them. */
  public List<ValueInfo> outputs() {
    return model.pipeline().source().graph().outputs();
  }

  /** Returns what the model says about itself. */
  public Metadata metadata() {
    return model.pipeline().source().metadata();
  }

  /**
   * Says which kernels are in use, in a text that starts with {@code native}, {@code vector} or
   * {@code scalar}. If a {@link Precision} is allowed, the text ends by saying whether it is used.
   */
  public String kernels() {
    Backend backend = model.environment().backend();
    if (backend.formats().stream().noneMatch(WeightFormat::isInteger)) {
      return backend.description();
    }
    Precision used = model.main().precision();
    return backend.description()
        + "; products: "
        + (used == Precision.FLOAT
            ? "float, since none gains by integers here"
            : used.name().toLowerCase(Locale.ROOT) + " where that is quicker");
  }

  /** Runs the model and returns its outputs by name, in the model's order. */
  public Map<String, Tensor> run(Map<String, Tensor> inputs) {
    return run(inputs, RunOptions.defaults());
  }

  /** Runs the model for chosen outputs, or with a deadline. */
  public Map<String, Tensor> run(Map<String, Tensor> inputs, RunOptions options) {
    Objects.requireNonNull(inputs, "inputs is null");
    Objects.requireNonNull(options, "options is null");
    return model
        .programFor(inputs, options.outputs())
        .run(inputs, options.timeoutNanos(), Tensor.class);
  }

  /** Runs a model whose inputs or outputs include sequences. */
  public Map<String, Value> runValues(Map<String, ? extends Value> inputs, RunOptions options) {
    Objects.requireNonNull(inputs, "inputs is null");
    Objects.requireNonNull(options, "options is null");
    return model
        .programFor(inputs, options.outputs())
        .run(inputs, options.timeoutNanos(), Value.class);
  }

  /**
   * Starts a stream that carries the states of the model's forward RNN, GRU, LSTM and SRU nodes,
   * and the past frames of its causal convolutions and pools. A state starts from the node's own
   * initial state, which only the first step reads, or from zeros.
   *
   * @throws UnsupportedModelException naming the node, if results in chunks would differ from those
   *     for the whole sequence, as they do when a node is bidirectional over time, or if Rondo
   *     cannot tell
   */
  public SessionStream stream() {
    return new SessionStream(new StreamState(streams.hiddenState(), Map.of()));
  }

  /**
   * Finds the outputs that are states, and the inputs that take them, for {@link #stream(Map)}.
   *
   * @since 0.2.0
   */
  public StatePairs statePairs() {
    PairFinder finder = new PairFinder(model.pipeline().written());
    return new StatePairs(finder.found(), finder.candidates());
  }

  /**
   * Starts a stream that feeds some of each step's outputs to the next step's inputs. These states
   * start as zeros, with open dimensions such as the batch size taken from the first step's inputs.
   * An optional one starts empty. Any state that the pairs leave out is carried too, as {@link
   * #stream()} would.
   *
   * @param outputToInput for each output that is a state, the input that takes it
   * @throws UnsupportedModelException naming the node, if the steps are chunks of a sequence and
   *     their results would differ from those for the whole
   */
  public SessionStream stream(Map<String, String> outputToInput) {
    return stream(outputToInput, Map.of());
  }

  /**
   * Starts a stream as {@link #stream(Map)} does, with some or all states given their first values.
   *
   * @param outputToInput for each output that is a state, the input that takes it
   * @param initialStates the first values, by input name; they are copied
   */
  public SessionStream stream(
      Map<String, String> outputToInput, Map<String, Tensor> initialStates) {
    Objects.requireNonNull(outputToInput, "outputToInput is null");
    Objects.requireNonNull(initialStates, "initialStates is null");
    return new SessionStream(new StreamState(streams.pairs(outputToInput, false), initialStates));
  }

  /**
   * Starts a stream in which each step is one run of the model on a whole window, and only the
   * pairs are carried. {@link #stream(Map)} recognizes most such models. This is for one that it
   * takes for a model of sequences, such as one that is fed overlapping windows of any length.
   *
   * @param outputToInput for each output that is a state, the input that takes it; with none, each
   *     step stands alone
   * @param initialStates the first values of any of the states, by input name; they are copied
   * @since 0.3.0
   */
  public SessionStream streamWindows(
      Map<String, String> outputToInput, Map<String, Tensor> initialStates) {
    Objects.requireNonNull(outputToInput, "outputToInput is null");
    Objects.requireNonNull(initialStates, "initialStates is null");
    return new SessionStream(new StreamState(streams.pairs(outputToInput, true), initialStates));
  }

  /**
   * Steps any set of this session's streams, in batches where the model allows. Each result has the
   * bits that {@link SessionStream#step(Map)} gives. The set may differ on every call. Streams
   * share a batch if their inputs have equal shapes; {@link SessionStream#reasonToStepAlone} tells
   * of those that never can.
   *
   * @param streams the streams, each at most once, which no other thread uses meanwhile
   * @param inputs for each stream, every input of the model but those that carry state
   * @return for each stream, the model's outputs by name
   * @throws InvalidDataException with the stream's index, if its inputs don't fit; every stream is
   *     then as it was
   * @since 0.2.0
   */
  public List<Map<String, Tensor>> stepAll(
      List<SessionStream> streams, List<Map<String, Tensor>> inputs) {
    return round.step(streams, inputs, null);
  }

  /**
   * Steps streams as {@link #stepAll(List, List)} does, and writes into the caller's buffers. Once
   * the shapes recur and each stream has been here twice, this allocates nothing.
   *
   * @param streams the streams, each at most once, which no other thread uses meanwhile
   * @param inputs for each stream, every input of the model but those that carry state
   * @param outputs for each stream, a tensor to overwrite for each output that is wanted; all are
   *     untouched if any stream fails
   * @throws InvalidDataException with the stream's index, if its inputs or buffers don't fit
   * @since 0.2.0
   */
  public void stepAll(
      List<SessionStream> streams,
      List<Map<String, Tensor>> inputs,
      List<Map<String, Tensor>> outputs) {
    round.step(streams, inputs, Objects.requireNonNull(outputs, "outputs is null"));
  }

  /**
   * Runs the model on these inputs until the JVM has compiled its code, so that real work arrives
   * at full speed. That takes a few seconds. After 20 seconds it gives up, and logs a warning.
   */
  public void warmUp(Map<String, ? extends Value> inputs) {
    WarmUp.untilCompiled(() -> runValues(inputs, RunOptions.defaults()));
  }

  /** As {@link #warmUp(Map)}, but after the first run it starts none once this time is up. */
  public void warmUp(Map<String, ? extends Value> inputs, Duration time) {
    WarmUp.untilCompiled(() -> runValues(inputs, RunOptions.defaults()), time);
  }

  /**
   * Times each node over several runs on these inputs. Nodes come in the order in which they run;
   * those that were folded or fused away at load, or lie in a branch not taken, are left out.
   */
  public List<NodeProfile> profile(Map<String, ? extends Value> inputs, int runs) {
    Objects.requireNonNull(inputs, "inputs is null");
    if (runs < 1) {
      throw new InvalidDataException("runs is " + runs + ", expected at least 1");
    }
    return model.programFor(inputs, null).profile(inputs, runs);
  }
}
