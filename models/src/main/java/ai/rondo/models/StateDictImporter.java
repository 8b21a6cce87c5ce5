package ai.rondo.models;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.network.Cell;
import ai.rondo.internal.network.LayerParameters;
import ai.rondo.internal.network.NetworkGraph;
import ai.rondo.internal.pytorch.Head;
import ai.rondo.internal.pytorch.OuterLayers;
import ai.rondo.internal.pytorch.RecurrentModules;
import ai.rondo.internal.pytorch.StateDict;
import ai.rondo.internal.pytorch.Suggestion;
import ai.rondo.internal.weights.FileKind;
import ai.rondo.internal.weights.WeightFile;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a model from a state dict of PyTorch's nn.RNN, nn.GRU or nn.LSTM, of their cells, or of the
 * sru package's SRU. It may be in a file from {@code torch.save}, alone or within a checkpoint, or
 * in a safetensors or {@code .npz} file. The kind, sizes, layers and directions come from the keys
 * and shapes, and the methods here say the rest. It is immutable: each {@code with} method returns
 * a copy.
 *
 * <p>A module's path may leave out its first parts, such as {@code state_dict.module}.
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
    private final Suggestion suggestion;

    private Result(Model model, List<String> unusedKeys, Suggestion suggestion) {
      this.model = model;
      this.unusedKeys = unusedKeys;
      this.suggestion = suggestion;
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

    /**
     * Returns the path for {@link #withEmbedding} with which, together with {@link #likelyHeads},
     * the model would have every layer of the file. It is empty if there is no such path.
     *
     * @since 0.2.0
     */
    public List<String> likelyEmbeddings() {
      return Stream.ofNullable(suggestion.embedding()).toList();
    }

    /**
     * Returns the chain for {@link #withHead} with which, together with {@link #likelyEmbeddings},
     * the model would have every layer of the file. It is empty if there is no such chain. The word
     * {@code ACTIVATION} stands wherever the keys leave room for one, and must be replaced.
     *
     * @since 0.2.0
     */
    public List<String> likelyHeads() {
      return Stream.ofNullable(suggestion.head()).toList();
    }

    /**
     * Returns lines that say how to import the rest of the network, if its layers fit.
     *
     * @since 0.3.0
     */
    public List<String> notes() {
      return suggestion.advice().stream().flatMap(String::lines).toList();
    }
  }

  private @Nullable String prefix;
  private @Nullable String embedding;
  private @Nullable String head;
  private @Nullable Activation activation;
  private SequenceLayout layout = SequenceLayout.TIME_FIRST;
  private boolean bidirectional;
  private boolean lastStep;
  private List<String> ignored = List.of();

  private StateDictImporter() {}

  private StateDictImporter changed(Consumer<StateDictImporter> change) {
    StateDictImporter copy = new StateDictImporter();
    copy.prefix = prefix;
    copy.embedding = embedding;
    copy.head = head;
    copy.activation = activation;
    copy.layout = layout;
    copy.bidirectional = bidirectional;
    copy.lastStep = lastStep;
    copy.ignored = ignored;
    change.accept(copy);
    return copy;
  }

  /**
   * Returns whether a file is in a format that holds a state dict, whatever its name.
   *
   * @since 0.2.0
   */
  public static boolean recognizes(Path path) {
    return switch (FileKind.of(path)) {
      case SAFETENSORS, TORCH_ARCHIVE, TORCH_STREAM, NUMPY_ARCHIVE -> true;
      case KERAS_ARCHIVE, HDF5, OTHER -> false;
    };
  }

  /** Returns an importer that assumes the modules' own defaults. */
  public static StateDictImporter defaults() {
    return new StateDictImporter();
  }

  /** Chooses a module of a larger checkpoint, such as {@code encoder.rnn}, if it has several. */
  public StateDictImporter withPrefix(String path) {
    return changed(copy -> copy.prefix = path);
  }

  /** Says that the module was made with {@code batch_first=True}. */
  public StateDictImporter withBatchFirst() {
    return changed(copy -> copy.layout = SequenceLayout.BATCH_FIRST);
  }

  /** Sets the activation of an RNN (tanh by default) or an SRU (the identity by default). */
  public StateDictImporter withActivation(Activation function) {
    return changed(copy -> copy.activation = function);
  }

  /** Says that the module is bidirectional, which an SRU's shapes don't tell. */
  public StateDictImporter withBothDirections() {
    return changed(copy -> copy.bidirectional = true);
  }

  /**
   * Puts the nn.Embedding at this path before the module, so that the input is int64 tokens.
   *
   * @since 0.2.0
   */
  public StateDictImporter withEmbedding(String path) {
    return changed(copy -> copy.embedding = path);
  }

  /**
   * Applies a chain of layers to the module's output, such as {@code fc} or {@code
   * head.0,relu,head.3}. Each item is the path of an nn.Linear, BatchNorm1d or LayerNorm, or an
   * activation. A state dict does not hold activations, so one must be named between any two linear
   * layers; {@code none} says that there is none.
   *
   * @since 0.2.0
   */
  public StateDictImporter withHead(String chain) {
    return changed(copy -> copy.head = chain);
  }

  /**
   * Says that the modules or keys at these paths are not part of the network. Once there is an
   * embedding or a head, any other weight that is left over is an error.
   *
   * @since 0.3.0
   */
  public StateDictImporter withIgnored(String... paths) {
    return changed(copy -> copy.ignored = List.of(paths));
  }

  /**
   * Keeps only the last step of the output, as {@code output[-1]} does.
   *
   * @since 0.2.0
   */
  public StateDictImporter withLastStep() {
    return changed(copy -> copy.lastStep = true);
  }

  /**
   * Reads a file whose weights are float32, float64, float16 or bfloat16. Nothing that a pickle
   * names is loaded or run.
   *
   * @throws InvalidDataException if the file is damaged, keys are missing or don't fit together, or
   *     a weight is left over beside an embedding or a head
   * @throws UnsupportedModelException for what has no form in ONNX, or a whole pickled module
   * @throws LimitExceededException if the weights would take more than a quarter of the heap
   */
  public Result read(Path path) {
    try (WeightFile file = WeightFile.open(path, FileBytes.defaultLimit())) {
      StateDict keys = StateDict.ofRecurrentModule(file, prefix);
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
      OuterLayers outer =
          OuterLayers.read(
              keys,
              first.inputSize(),
              first.directions() * first.outputSize(),
              embedding,
              head,
              ignored);
      Model model = build(stack, first.inputSize(), outer);
      String description =
          layers.size()
              + "-layer "
              + first
              + " with "
              + function.name().toLowerCase(Locale.ROOT)
              + (layout == SequenceLayout.BATCH_FIRST ? ", batch first" : "")
              + (keys.path().isEmpty() ? "" : ", from " + keys.path())
              + (embedding == null ? "" : ", after the embedding " + embedding)
              + (head == null ? "" : ", before the head " + head);
      return new Result(
          NetworkGraph.described(model, description, file.metadata()),
          keys.unused(),
          outer.suggestion());
    }
  }

  private Model build(RecurrentStack stack, int inputSize, OuterLayers outer) {
    Tensor table = outer.embedding();
    NetworkBuilder network =
        table == null ? NetworkBuilder.features(inputSize) : NetworkBuilder.embedding(table);
    network.layout(layout).recurrent(stack);
    if (lastStep) {
      network.lastPosition();
    }
    for (Head.Layer layer : outer.head()) {
      if (layer instanceof Head.Linear linear) {
        network.trainedLinear(linear.weight(), linear.bias());
      } else {
        network.map(((Head.SameWidth) layer)::apply);
      }
    }
    return network.build();
  }
}
