package ai.rondo.models;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.network.Cell;
import ai.rondo.internal.network.LayerParameters;
import ai.rondo.internal.weights.RecurrentModules;
import ai.rondo.internal.weights.Safetensors;
import ai.rondo.internal.weights.StateDict;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes a model from a {@code .safetensors} state dict of PyTorch's nn.RNN, nn.GRU or nn.LSTM, or
 * of the sru package's SRU. The kind, sizes, layers and directions come from the keys and shapes,
 * and the methods here say the rest. It is immutable: each {@code with} method returns a copy.
 *
 * <p>The model is float and has the module's signature for any T and N: the inputs {@code input},
 * {@code h0} and {@code c0} and the outputs {@code output}, {@code hn} and {@code cn}, as far as
 * the module has them. Normalised weights become WeightNorm nodes.
 */
public final class StateDictImporter {
  /** What was imported. */
  public static final class Result {
    private final Model model;
    private final List<String> unusedKeys;

    private Result(Model model, List<String> unusedKeys) {
      this.model = model;
      this.unusedKeys = unusedKeys;
    }

    /**
     * Returns the model. Its description says what was found, and its properties are the file's
     * metadata.
     */
    public Model model() {
      return model;
    }

    /** Returns the file's keys that are not in the model, sorted. */
    public List<String> unusedKeys() {
      return unusedKeys;
    }
  }

  private final @Nullable String prefix;
  private final @Nullable Activation activation;
  private final SequenceLayout layout;
  private final boolean bidirectional;

  private StateDictImporter(
      @Nullable String prefix,
      @Nullable Activation activation,
      SequenceLayout layout,
      boolean bidirectional) {
    this.prefix = prefix;
    this.activation = activation;
    this.layout = layout;
    this.bidirectional = bidirectional;
  }

  /** Returns an importer that assumes the modules' own defaults. */
  public static StateDictImporter defaults() {
    return new StateDictImporter(null, null, SequenceLayout.TIME_FIRST, false);
  }

  /** Chooses a module of a larger checkpoint, such as {@code encoder.rnn}, if it has several. */
  public StateDictImporter withPrefix(String path) {
    return new StateDictImporter(path, activation, layout, bidirectional);
  }

  /** Says that the module was made with {@code batch_first=True}. */
  public StateDictImporter withBatchFirst() {
    return new StateDictImporter(prefix, activation, SequenceLayout.BATCH_FIRST, bidirectional);
  }

  /** Sets the activation of an RNN (tanh by default) or an SRU (the identity by default). */
  public StateDictImporter withActivation(Activation function) {
    return new StateDictImporter(prefix, function, layout, bidirectional);
  }

  /** Says that the module is bidirectional, which an SRU's shapes don't tell. */
  public StateDictImporter withBothDirections() {
    return new StateDictImporter(prefix, activation, layout, true);
  }

  /**
   * Reads a file whose weights are float32, float16 or bfloat16.
   *
   * @throws InvalidDataException if the file is damaged, or keys are missing or don't fit together
   * @throws UnsupportedModelException for what has no form in ONNX, such as LSTM projections
   * @throws LimitExceededException if the weights would take more than a quarter of the heap
   */
  public Result read(Path path) {
    try (Safetensors file = Safetensors.open(path, FileBytes.defaultLimit())) {
      StateDict keys = new StateDict(file, prefix);
      List<LayerParameters> layers = RecurrentModules.read(keys, bidirectional);
      LayerParameters first = layers.get(0);
      Activation function =
          Objects.requireNonNullElse(
              activation, first.cell() == Cell.SRU ? Activation.IDENTITY : Activation.TANH);
      RecurrentStack stack =
          RecurrentStack.of(layers.stream().map(LayerWeights::new).toList())
              .withActivation(function)
              .withInitialStates()
              .withFinalStates();
      Model model =
          NetworkBuilder.features(first.inputSize()).layout(layout).recurrent(stack).build();
      String description =
          layers.size()
              + "-layer "
              + first
              + " with "
              + function.name().toLowerCase(Locale.ROOT)
              + (layout == SequenceLayout.BATCH_FIRST ? ", batch first" : "")
              + (keys.prefix().isEmpty() ? "" : ", from " + keys.prefix());
      Metadata built = model.metadata();
      return new Result(
          model.withMetadata(
              new Metadata(
                  built.producerName(), built.producerVersion(), description, file.metadata())),
          keys.unused());
    }
  }
}
