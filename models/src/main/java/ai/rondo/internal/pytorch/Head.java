package ai.rondo.internal.pytorch;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.network.NetworkGraph;
import ai.rondo.internal.network.Weight;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the layers after a recurrent module, from a chain such as {@code head.0,relu,head.3}. */
public final class Head {
  /** One layer of the chain. */
  public sealed interface Layer permits Linear, SameWidth {}

  /**
   * An nn.Linear.
   *
   * @param weight [outputs,inputs]
   * @param bias [outputs], if it has one
   */
  public record Linear(Tensor weight, @Nullable Tensor bias) implements Layer {}

  /** An activation or a normalisation. */
  public non-sealed interface SameWidth extends Layer {
    /** Writes the layer's nodes, for a value whose last axis holds the features. */
    Wire apply(NetworkGraph graph, Wire x);
  }

  /** What a suggested chain has in each place where the network may have an activation. */
  static final String PLACEHOLDER = "ACTIVATION";

  private static final String PRELU = "prelu:";
  private static final float USUAL_EPSILON = 1e-5f;
  private static final Pattern WITH_SETTING =
      Pattern.compile("(.+):((?:\\d+\\.?\\d*|\\.\\d+)(?:[eE]-\\d+)?)");

  private final StateDict recurrent;
  private final List<Layer> layers = new ArrayList<>();
  private int width;

  /** The latest linear layer, until an activation has been named after it. */
  private @Nullable String openLinear;

  /** Starts an empty head, after a recurrent module that gives so many features. */
  Head(StateDict recurrent, int width) {
    this.recurrent = recurrent;
    this.width = width;
  }

  List<Layer> layers() {
    return layers;
  }

  /** Returns the number of features after the last layer. */
  int width() {
    return width;
  }

  /** Appends the layers of a chain. */
  void read(String chain) {
    for (String item : chain.split(",", -1)) {
      add(item.strip());
    }
  }

  private void add(String item) {
    Matcher parts = WITH_SETTING.matcher(item);
    String name = parts.matches() ? parts.group(1) : item;
    Optional<Float> setting =
        parts.matches() ? Optional.of(Float.valueOf(parts.group(2))) : Optional.empty();
    Optional<SameWidth> activation =
        recurrent.hasSibling(name) ? Optional.empty() : Activations.named(name, setting);
    if (item.equals(PLACEHOLDER)) {
      throw new InvalidDataException(
          "the head still has the word "
              + PLACEHOLDER
              + ", expected what forward applies there: one of "
              + Activations.names());
    } else if (item.toLowerCase(Locale.ROOT).startsWith(PRELU)) {
      addActivation(prelu(module(item.substring(PRELU.length()))));
    } else if (activation.isPresent()) {
      addActivation(activation.get());
    } else if (recurrent.hasSibling(name) || !item.equalsIgnoreCase("dropout")) {
      addModule(module(name), setting);
    }
  }

  private StateDict module(String path) {
    return recurrent.sibling(
        path,
        "the head has \""
            + path
            + "\", expected an activation ("
            + Activations.names()
            + ") or the path of one module with a weight");
  }

  private void addActivation(SameWidth activation) {
    layers.add(activation);
    openLinear = null;
  }

  private void addModule(StateDict keys, Optional<Float> epsilon) {
    if (isNormalization(keys)) {
      float added = epsilon.orElse(USUAL_EPSILON);
      layers.add(keys.has("running_var") ? batchNorm(keys, added) : layerNorm(keys, added));
    } else if (keys.weightShape().size() == 1) {
      throw new InvalidDataException(
          "\""
              + keys.path()
              + "\" has only a vector, which does not tell its kind. If it is an nn.PReLU, write "
              + PRELU
              + keys.path()
              + ". RMSNorm and a LayerNorm without a bias cannot be imported");
    } else if (epsilon.isPresent()) {
      throw new InvalidDataException("the linear layer \"" + keys.path() + "\" takes no number");
    } else {
      addLinear(keys);
    }
  }

  /** Returns whether a module has the keys of a BatchNorm1d or a LayerNorm. */
  static boolean isNormalization(StateDict keys) {
    return keys.has("running_var") || (keys.weightShape().size() == 1 && keys.has("bias"));
  }

  private void addLinear(StateDict keys) {
    Tensor weight = keys.takeMatrix(width, "the layer before it gives");
    if (openLinear != null) {
      throw new InvalidDataException(
          "the head names no activation between \""
              + openLinear
              + "\" and \""
              + keys.path()
              + "\", and a state dict does not hold one. Name what forward applies there, such as"
              + " relu, or write none");
    }
    layers.add(new Linear(weight, keys.has("bias") ? keys.take("bias") : null));
    keys.refuse("", "an nn.Linear has only a weight and a bias");
    width = weight.shape()[0];
    openLinear = keys.path();
  }

  /** In evaluation, batch normalisation is a fixed scale and shift of each feature. */
  private SameWidth batchNorm(StateDict keys, float epsilon) {
    float[] mean = vector(keys, "running_mean").toFloatArray();
    float[] variance = vector(keys, "running_var").toFloatArray();
    float[] gain = keys.has("weight") ? vector(keys, "weight").toFloatArray() : null;
    float[] shift = keys.has("bias") ? vector(keys, "bias").toFloatArray() : new float[width];
    float[] scale = new float[width];
    for (int i = 0; i < width; i++) {
      double factor = (gain == null ? 1 : gain[i]) / Math.sqrt((double) variance[i] + epsilon);
      scale[i] = (float) factor;
      shift[i] = (float) (shift[i] - mean[i] * factor);
    }
    return (graph, x) -> {
      String name = graph.nextName("norm");
      return x.mul(graph.graph().constant(name + ".weight", Tensor.of(scale, scale.length)))
          .add(graph.graph().constant(name + ".bias", Tensor.of(shift, shift.length)));
    };
  }

  private SameWidth layerNorm(StateDict keys, float epsilon) {
    Tensor gain = vector(keys, "weight");
    Tensor bias = vector(keys, "bias");
    return (graph, x) -> {
      String name = graph.nextName("norm");
      return x.apply(
          "LayerNormalization",
          Map.of("epsilon", Attribute.of(epsilon)),
          graph.graph().constant(name + ".weight", gain),
          graph.graph().constant(name + ".bias", bias));
    };
  }

  private SameWidth prelu(StateDict keys) {
    Tensor slopes =
        keys.weightShape().equals(List.of(1L)) ? keys.take("weight") : vector(keys, "weight");
    return (graph, x) ->
        x.apply("PRelu", graph.graph().constant(graph.nextName("prelu") + ".weight", slopes));
  }

  /** Reads a tensor that has one number for each feature. */
  private Tensor vector(StateDict keys, String key) {
    return Weight.column(keys.prefix() + key, keys.take(key), width).values().reshape(width);
  }
}
