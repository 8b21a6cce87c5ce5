package ai.rondo.models;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.network.NetworkGraph;
import ai.rondo.internal.network.Weight;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Builds a float network, layer by layer, as an ONNX model for any number of steps T and any batch
 * size N. Its first input is named {@code input} and its first output {@code output}.
 *
 * <pre>{@code
 * Model model = NetworkBuilder.features(3)
 *     .recurrent(RecurrentStack.lstm(32).withLayers(2))
 *     .lastStep()
 *     .linear(1)
 *     .build();
 * }</pre>
 *
 * <p>Each method changes this builder and returns it. Sizes that don't fit together give an {@link
 * InvalidDataException}, at the latest from {@link #build}.
 */
public final class NetworkBuilder {
  private final int inputSize;
  private final @Nullable Function<Random, Weight> embedding;
  private final List<Consumer<Draft>> layers = new ArrayList<>();
  private final Set<String> normalized = new LinkedHashSet<>();
  private SequenceLayout layout = SequenceLayout.TIME_FIRST;
  private boolean lengths;
  private long seed;

  private NetworkBuilder(int inputSize, @Nullable Function<Random, Weight> embedding) {
    this.inputSize = positive("the input size", inputSize);
    this.embedding = embedding;
  }

  /** Starts a network whose input is float [T,N,size]. */
  public static NetworkBuilder features(int size) {
    return new NetworkBuilder(size, null);
  }

  /**
   * Starts a network whose input is int64 tokens [T,N], with a seeded vector of variance 1 for
   * each.
   */
  public static NetworkBuilder embedding(int vocabulary, int size) {
    positive("the vocabulary", vocabulary);
    return new NetworkBuilder(
        size, random -> Weight.uniform(random, Math.sqrt(3), vocabulary, size));
  }

  /** Starts a network whose input is int64 tokens [T,N], looked up in a table [vocabulary,size]. */
  public static NetworkBuilder embedding(Tensor table) {
    Weight weight = Weight.of("the embedding table", table);
    return new NetworkBuilder(weight.columns(), random -> weight);
  }

  /** Sets the order of the axes of inputs and outputs. Tokens are [N,T] unless time is first. */
  public NetworkBuilder layout(SequenceLayout order) {
    layout = order;
    return this;
  }

  /** Adds the input {@code lengths}, int32 [N]: how many steps of each row are not padding. */
  public NetworkBuilder lengths() {
    lengths = true;
    return this;
  }

  /** Sets the seed of the initial weights, 0 by default. Equal seeds give equal files. */
  public NetworkBuilder seed(long value) {
    seed = value;
    return this;
  }

  /**
   * Holds the named weights as a direction and a gain for each row, joined by a WeightNorm node,
   * starting from the same values. The names are {@code embedding.weight}, {@code linear.weight},
   * {@code linear2.weight}, {@code conv.weight} and so on; and {@code rnn.l0.W} and {@code
   * rnn.l0.R} for the input and recurrent weights of the first stack's first layer.
   */
  public NetworkBuilder weightNorm(String... weights) {
    normalized.addAll(List.of(weights));
    return this;
  }

  /** Adds stacked recurrent layers. */
  public NetworkBuilder recurrent(RecurrentStack stack) {
    return add(stack::writeTo);
  }

  /** Adds a linear layer with seeded weights and biases. */
  public NetworkBuilder linear(int outputSize) {
    return seededLinear(outputSize, true);
  }

  /** Adds a linear layer with PyTorch's weight [outputs,inputs] and bias [outputs]. */
  public NetworkBuilder linear(Tensor weight, Tensor bias) {
    return trainedLinear(weight, Objects.requireNonNull(bias));
  }

  /** Adds a linear layer with seeded weights and no bias. */
  public NetworkBuilder linearWithoutBias(int outputSize) {
    return seededLinear(outputSize, false);
  }

  /** Adds a linear layer with PyTorch's weight [outputs,inputs] and no bias. */
  public NetworkBuilder linearWithoutBias(Tensor weight) {
    return trainedLinear(weight, null);
  }

  /** Adds an element-wise function. */
  public NetworkBuilder activation(Activation function) {
    return add(network -> network.map(x -> x.apply(function.operator())));
  }

  /** Drops this share of the values, in training only. */
  public NetworkBuilder dropout(float ratio) {
    ratio(ratio);
    return add(network -> network.map(x -> network.graph().dropout(x, ratio)));
  }

  /**
   * Adds a convolution over time in which each step sees itself and the {@code kernel - 1} steps
   * before it, with zeros before the first. Its weights and biases are seeded.
   *
   * @since 0.2.0
   */
  public NetworkBuilder causalConvolution(int channels, int kernel) {
    return causalConvolution(channels, kernel, 1);
  }

  /**
   * Adds a {@link #causalConvolution(int, int)} whose taps lie {@code dilation} steps apart.
   *
   * @since 0.2.0
   */
  public NetworkBuilder causalConvolution(int channels, int kernel, int dilation) {
    positive("the number of channels", channels);
    positive("the kernel size", kernel);
    positive("the dilation", dilation);
    return add(network -> network.addCausalConvolution(channels, kernel, dilation));
  }

  /**
   * Brings each step's features to mean 0 and variance 1, then applies a trained gain and bias.
   *
   * @since 0.2.0
   */
  public NetworkBuilder layerNorm() {
    return add(Draft::addLayerNorm);
  }

  /**
   * Turns each step's features into probabilities that sum to 1.
   *
   * @since 0.2.0
   */
  public NetworkBuilder softmax() {
    return add(Draft::addSoftmax);
  }

  /**
   * Keeps each direction's final state, as [N,F]: the forward direction's output at each row's last
   * step that is not padding, joined with any reverse direction's at the first step. Only
   * element-wise layers may come between a bidirectional stack and this.
   */
  public NetworkBuilder lastStep() {
    return add(network -> network.keepSummary("lastStep()"));
  }

  /**
   * Keeps what PyTorch's {@code output[:, -1]} does, where a reverse direction has seen one step.
   */
  NetworkBuilder lastPosition() {
    return add(Draft::keepLastPosition);
  }

  /**
   * Does what {@link #lastStep} does.
   *
   * @since 0.2.0
   */
  public NetworkBuilder summary() {
    return add(network -> network.keepSummary("summary()"));
  }

  /** Returns the model, ready to open, train or write. Stock onnxruntime runs it too. */
  public Model build() {
    NetworkGraph graph = new NetworkGraph(seed, normalized);
    Draft network = new Draft(graph, layout, lengths, input(graph), inputSize);
    layers.forEach(layer -> layer.accept(network));
    return network.finish();
  }

  private Wire input(NetworkGraph graph) {
    GraphBuilder builder = graph.graph();
    if (embedding == null) {
      return layout.toTimeFirst(builder.input(layout.declare("input", inputSize)));
    }
    Wire tokens =
        layout == SequenceLayout.TIME_FIRST
            ? builder.input(ValueInfo.tensor("input", ElementType.INT64, "T", "N"))
            : builder.input(ValueInfo.tensor("input", ElementType.INT64, "N", "T")).transpose(1, 0);
    Weight table = embedding.apply(graph.random());
    return graph
        .weight("embedding.weight", List.of(table), table.rows(), inputSize)
        .apply("Gather", tokens);
  }

  NetworkBuilder trainedLinear(Tensor weight, @Nullable Tensor bias) {
    Weight matrix = Weight.of("the linear weight", weight);
    Weight column = bias == null ? null : Weight.column("the linear bias", bias, matrix.rows());
    return add(network -> network.addLinear(matrix, column));
  }

  /** Adds a layer that keeps the number of features, which are along the last axis. */
  NetworkBuilder map(BiFunction<NetworkGraph, Wire, Wire> layer) {
    return add(network -> network.map(x -> layer.apply(network.graph(), x)));
  }

  private NetworkBuilder seededLinear(int outputSize, boolean bias) {
    positive("the output size", outputSize);
    return add(
        network -> {
          Random random = network.graph().random();
          double bound = 1 / Math.sqrt(network.width());
          network.addLinear(
              Weight.uniform(random, bound, outputSize, network.width()),
              bias ? Weight.uniform(random, bound, outputSize, 1) : null);
        });
  }

  private NetworkBuilder add(Consumer<Draft> layer) {
    layers.add(layer);
    return this;
  }

  static int positive(String what, int value) {
    if (value <= 0) {
      throw new InvalidDataException(what + " is " + value + ", expected at least 1");
    }
    return value;
  }

  static float ratio(float value) {
    if (!(value >= 0 && value < 1)) {
      throw new InvalidDataException(
          "the dropout ratio is " + value + ", expected at least 0 and less than 1");
    }
    return value;
  }
}
