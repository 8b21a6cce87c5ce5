package ai.rondo.models;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.network.Cell;
import ai.rondo.internal.network.LayerParameters;
import ai.rondo.internal.network.StackWriter;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Describes stacked RNN, GRU, LSTM or SRU layers for a {@link NetworkBuilder}. They compute what
 * PyTorch's layers do, and map [T,N,I] to [T,N,D·H] for hidden size H and D directions.
 *
 * <p>It is immutable: each {@code with} method returns a copy. With L layers, states are [L·D,N,H],
 * but SRU's are [L,N,D·H]. The inputs and outputs of a network's second stack are named {@code
 * rnn2.h0} and so on.
 */
public final class RecurrentStack {
  /** What an SRU's mask [N,D·H] multiplies, at every step and in every layer. */
  public enum Mask {
    /** The activated cell state, as the operator and the sru package do. */
    CELL,
    /** The layer's input, as ND4J's {@code sru} does. */
    INPUT,
    /** Both, as ND4J's {@code sru_bi} does. */
    INPUT_AND_CELL
  }

  private final Cell cell;
  private final int hidden;
  private final List<LayerParameters> trained;
  private int layers = 1;
  private int directions = 1;
  private int projected;
  private boolean bias = true;
  private float dropout;
  private String activation = "";
  private boolean initialStates;
  private boolean finalStates;
  private boolean cellSequence;
  private @Nullable Mask mask;

  private RecurrentStack(Cell cell, int hidden, List<LayerParameters> trained) {
    this.cell = cell;
    this.hidden = NetworkBuilder.positive("the hidden size", hidden);
    this.trained = trained;
  }

  private RecurrentStack changed(Consumer<RecurrentStack> change) {
    RecurrentStack copy = new RecurrentStack(cell, hidden, trained);
    copy.layers = layers;
    copy.directions = directions;
    copy.projected = projected;
    copy.bias = bias;
    copy.dropout = dropout;
    copy.activation = activation;
    copy.initialStates = initialStates;
    copy.finalStates = finalStates;
    copy.cellSequence = cellSequence;
    copy.mask = mask;
    change.accept(copy);
    return copy;
  }

  /** Describes one Elman layer with seeded weights. */
  public static RecurrentStack rnn(int hiddenSize) {
    return new RecurrentStack(Cell.RNN, hiddenSize, List.of());
  }

  /** Describes one GRU layer with seeded weights. */
  public static RecurrentStack gru(int hiddenSize) {
    return new RecurrentStack(Cell.GRU, hiddenSize, List.of());
  }

  /** Describes one LSTM layer with seeded weights. */
  public static RecurrentStack lstm(int hiddenSize) {
    return new RecurrentStack(Cell.LSTM, hiddenSize, List.of());
  }

  /** Describes one SRU layer with seeded weights, whose gates also see the cell state. */
  public static RecurrentStack sru(int hiddenSize) {
    return new RecurrentStack(Cell.SRU, hiddenSize, List.of());
  }

  /** Describes trained layers, first to last. Kind, sizes, directions and biases come from them. */
  public static RecurrentStack of(List<LayerWeights> layers) {
    NetworkBuilder.positive("the number of layers", layers.size());
    LayerParameters first = layers.get(0).parameters();
    RecurrentStack stack =
        new RecurrentStack(
            first.cell(), first.hidden(), layers.stream().map(LayerWeights::parameters).toList());
    stack.layers = layers.size();
    stack.directions = first.directions();
    stack.projected = first.projected();
    return stack;
  }

  /** Sets the number of layers. */
  public RecurrentStack withLayers(int count) {
    requireSeeded("the number of layers");
    return changed(copy -> copy.layers = NetworkBuilder.positive("the number of layers", count));
  }

  /** Gives each layer a reverse direction too. */
  public RecurrentStack withBothDirections() {
    requireSeeded("the number of directions");
    return changed(copy -> copy.directions = 2);
  }

  /**
   * Projects an LSTM's output from H down to this size P, as PyTorch's {@code proj_size} does. The
   * output is then [T,N,D·P] and h is [L·D,N,P], while c stays H wide.
   *
   * @since 0.2.0
   */
  public RecurrentStack withProjection(int size) {
    requireSeeded("whether there is a projection");
    if (cell != Cell.LSTM) {
      throw new InvalidDataException("only LSTM has a projection, and this is " + cell);
    }
    if (size < 1 || size > hidden) {
      throw new InvalidDataException(
          "the projection's size is " + size + ", expected 1 to the hidden size " + hidden);
    }
    return changed(copy -> copy.projected = size);
  }

  /** Leaves out the biases. */
  public RecurrentStack withoutBias() {
    requireSeeded("whether there are biases");
    return changed(copy -> copy.bias = false);
  }

  /** Drops this share of the values between layers, in training only. */
  public RecurrentStack withDropout(float ratio) {
    return changed(copy -> copy.dropout = NetworkBuilder.ratio(ratio));
  }

  /** Replaces tanh: in an RNN by relu or sigmoid, and in an SRU by the identity. */
  public RecurrentStack withActivation(Activation function) {
    Set<Activation> allowed =
        switch (cell) {
          case RNN -> EnumSet.of(Activation.TANH, Activation.RELU, Activation.SIGMOID);
          case SRU -> EnumSet.of(Activation.TANH, Activation.IDENTITY);
          case GRU, LSTM -> EnumSet.of(Activation.TANH);
        };
    if (!allowed.contains(function)) {
      throw new InvalidDataException(
          "the activation is " + function + ", expected one of " + allowed + " for " + cell);
    }
    return changed(
        copy -> copy.activation = function == Activation.TANH ? "" : function.operator());
  }

  /** Adds the inputs {@code h0} (but for SRU) and {@code c0} (LSTM and SRU) in place of zeros. */
  public RecurrentStack withInitialStates() {
    return changed(copy -> copy.initialStates = true);
  }

  /** Adds the outputs {@code hn} (but for SRU) and {@code cn} (LSTM and SRU). */
  public RecurrentStack withFinalStates() {
    return changed(copy -> copy.finalStates = true);
  }

  /** Adds the output {@code cells}: the last SRU layer's cell state at every step, like ND4J's. */
  public RecurrentStack withCellSequence() {
    requireSru("cell sequence");
    return changed(copy -> copy.cellSequence = true);
  }

  /** Adds the input {@code mask}, float [N,D·H], to an SRU. */
  public RecurrentStack withMask(Mask kind) {
    requireSru("mask");
    return changed(copy -> copy.mask = kind);
  }

  private void requireSeeded(String setting) {
    if (!trained.isEmpty()) {
      throw new InvalidDataException("the given weights decide " + setting);
    }
  }

  private void requireSru(String feature) {
    if (cell != Cell.SRU) {
      throw new InvalidDataException("only SRU has a " + feature + ", and this is " + cell);
    }
  }

  /** Adds the layers to a network. */
  void writeTo(Draft network) {
    StackWriter writer =
        new StackWriter(network.graph(), parameters(network.width(), network.graph().random()));
    GraphBuilder builder = network.builder();
    if (initialStates) {
      writer.addInitialStates();
    }
    Wire none = builder.wire("");
    String width = Integer.toString(writer.width());
    ValueInfo maskInput = ValueInfo.tensor(writer.portName("mask"), ElementType.FLOAT, "N", width);
    Wire masks = mask == null ? none : builder.input(maskInput);
    boolean masksInput = mask != null && mask != Mask.CELL;
    if (masksInput && network.width() != writer.width()) {
      throw new InvalidDataException(
          "the input size is " + network.width() + ", expected the mask's " + writer.width());
    }
    Wire x = network.sequence("a recurrent stack");
    for (int layer = 0; layer < layers; layer++) {
      x = layer == 0 ? x : network.graph().dropout(x, dropout);
      x = masksInput ? x.mul(masks) : x;
      x = writer.addLayer(x, network.lengths(), mask == Mask.INPUT ? none : masks, activation);
    }
    network.advanceByStack(x, writer.width(), directions);
    if (finalStates) {
      writer.finalStates().forEach(network::addOutput);
    }
    if (cellSequence) {
      network.addSequenceOutput(writer.portName("cells"), writer.cellSequence());
    }
  }

  private List<LayerParameters> parameters(int inputSize, Random random) {
    List<LayerParameters> all = new ArrayList<>();
    for (int layer = 0; layer < layers; layer++) {
      int size = layer == 0 ? inputSize : directions * all.get(0).outputSize();
      LayerParameters next =
          trained.isEmpty()
              ? LayerParameters.random(random, cell, directions, size, hidden, projected, bias)
              : trained.get(layer);
      String expected = LayerParameters.describe(cell, directions, size, hidden, projected);
      if (!next.toString().equals(expected)) {
        throw new InvalidDataException(
            "layer " + layer + " has the weights of " + next + ", expected " + expected);
      }
      all.add(next);
    }
    return all;
  }
}
