package ai.rondo.internal.keras;

import ai.rondo.graph.Wire;
import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.keras.saved.Json;
import ai.rondo.internal.keras.saved.Layer;
import ai.rondo.internal.keras.saved.Saver;
import ai.rondo.internal.keras.saved.Variables;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonPrimitive;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call of a layer, as its rule sees it: the settings, the arguments and the weights. An
 * argument that is switched on, but that the rule never asks for, is refused.
 */
final class Call {
  /**
   * One argument.
   *
   * @param tensors those in it, with null for a None
   */
  record Argument(JsonElement json, List<@Nullable Signal> tensors) {
    static final Argument NONE = new Argument(JsonNull.INSTANCE, List.of());

    List<Signal> given() {
      return tensors.stream().<Signal>flatMap(Stream::ofNullable).toList();
    }

    @Nullable Signal at(int index) {
      return index < tensors.size() ? tensors.get(index) : null;
    }
  }

  final Network network;
  final Layer layer;
  final Config settings;
  final Variables weights;

  /** By keyword, or by position as a number. */
  private final Map<String, Argument> arguments;

  private final Set<String> read = new HashSet<>();

  Call(Network network, Layer layer, Map<String, Argument> arguments) {
    this.network = network;
    this.layer = layer;
    this.settings = layer.settings();
    this.weights = network.variables(layer);
    this.arguments = arguments;
  }

  /** Returns a call with one tensor and nothing else. */
  static Call of(Network network, Layer layer, Signal input) {
    Argument only = new Argument(JsonNull.INSTANCE, Collections.singletonList(input));
    return new Call(network, layer, Map.of("0", only));
  }

  Saver saver() {
    return network.saver();
  }

  /** Returns the argument that is given by any of these positions or keywords. */
  Argument argument(String... names) {
    read.addAll(List.of(names));
    return Stream.of(names)
        .map(arguments::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(Argument.NONE);
  }

  boolean flag(String keyword) {
    return !Json.isOff(argument(keyword).json);
  }

  /** Returns the tensors of the first argument, of which there is at least one. */
  List<Signal> tensors() {
    List<Signal> tensors = argument("0").given();
    if (tensors.isEmpty()) {
      throw settings.unsupported("its input is " + Json.brief(argument("0").json));
    }
    return tensors;
  }

  /** Returns the only tensor of the first argument, of any type. */
  Signal tensor() {
    return tensors(1, 1).get(0);
  }

  List<Signal> tensors(int least, int most) {
    int count = tensors().size();
    if (count < least || count > most) {
      String expected = least == most ? Integer.toString(least) : least + " to " + most;
      throw settings.invalid("it has " + count + " inputs, expected " + expected);
    }
    return tensors();
  }

  /** Returns the only input, as float. */
  Signal input() {
    return floats(tensor());
  }

  Signal floats(Signal x) {
    return network.cast(x, ElementType.FLOAT);
  }

  /** Returns an input as float, and refuses it unless it has this many axes. */
  Signal floats(Signal x, int rank) {
    if (x.rank() != rank) {
      throw settings.unsupported("its input is " + x.shape() + ", expected " + rank + " axes");
    }
    return floats(x);
  }

  @Nullable Signal mask() {
    return mask(0);
  }

  /**
   * Returns the mask that is passed by name for an input, or else the input's own. A list of Nones
   * switches masks off, and in Keras 2 so does a plain None.
   */
  @Nullable Signal mask(int input) {
    Argument named = argument("mask");
    boolean passed = saver().isKeras3() ? !named.json.isJsonNull() : arguments.containsKey("mask");
    return passed ? named.at(input) : tensors().get(input).mask();
  }

  /**
   * Returns the mask for the output of a layer that keeps it. Keras 3.11 began to use the named.
   */
  @Nullable Signal handedOnMask() {
    Signal mask = mask();
    return saver().isKeras3() && !saver().isAtLeast(3, 11) ? tensors().get(0).mask() : mask;
  }

  /**
   * Returns a mask as bool, and refuses it unless it has the first {@code rank} axes of a value.
   */
  Signal fitted(Signal mask, Signal value, int rank) {
    if (mask.rank() != rank) {
      throw settings.unsupported(
          "its input " + value.shape() + " has a mask of the shape " + mask.shape());
    }
    for (int axis = 1; axis < rank; axis++) {
      network.lengths().same(settings, value.dim(axis), mask.dim(axis));
    }
    return network.cast(mask, ElementType.BOOL);
  }

  /** Returns the size of an axis, which the layer cannot do without. */
  int size(Signal x, int axis) {
    return network.lengths().fix(settings, x.dim(axis));
  }

  /** Returns the axes that a setting names, counted from 0. None of them may be the batch. */
  List<Integer> axes(String key, Signal x) {
    return axes(key, settings.get(key), x.rank());
  }

  List<Integer> axes(String key, JsonElement value, int rank) {
    List<Integer> axes =
        Json.wholes(value).stream().map(axis -> axis < 0 ? axis + rank : axis).toList();
    if (axes.isEmpty()
        || axes.stream().filter(axis -> axis > 0 && axis < rank).distinct().count() < axes.size()) {
      throw settings.unsupported(key + "=" + Json.brief(value) + " is not supported");
    }
    return axes;
  }

  int axis(String key, Signal x) {
    if (axes(key, x).size() > 1) {
      throw settings.refusal(key);
    }
    return axes(key, x).get(0);
  }

  int axis(int given, int rank) {
    return axes("axis", new JsonPrimitive(given), rank).get(0);
  }

  /** Returns the weights of the layer, or of a cell or direction inside it. */
  Variables weightsOf(Layer part) {
    return part.equals(layer) ? weights : network.variables(part);
  }

  /** Adds the layer's next weight as it is. */
  Wire weight(String name, long... shape) {
    Tensor values = weights.next(name, shape);
    return network.constant(layer, name, () -> values);
  }

  /** Refuses what the rule has not honoured. */
  void finish() {
    arguments.forEach(
        (name, value) -> {
          if (!read.contains(name) && !(value.given().isEmpty() && Json.isOff(value.json))) {
            String what = name.matches("\\d+") ? "the argument " : name + "=";
            throw settings.unsupported("it is called with " + what + Json.brief(value.json));
          }
        });
    weights.finish();
    network.finish(settings);
  }
}
