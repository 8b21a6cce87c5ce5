package ai.rondo.internal.keras;

import ai.rondo.graph.Wire;
import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.keras.saved.Json;
import ai.rondo.internal.keras.saved.Operand;
import ai.rondo.tensor.ElementType;
import com.google.gson.JsonElement;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The operations that a functional model records beside its layers: {@code x + y}, {@code x[:, -1]}
 * and the like, and those with which Keras 3 spells out its masks. None of them hands on a mask.
 */
final class Operations {
  private static final Map<String, Function<Call, Signal>> RULES =
      Map.ofEntries(
          Map.entry("Add", call -> arithmetic(call, "Add")),
          Map.entry("Subtract", call -> arithmetic(call, "Sub")),
          Map.entry("Multiply", call -> arithmetic(call, "Mul")),
          Map.entry("TrueDivide", call -> arithmetic(call, "Div")),
          Map.entry("Sum", call -> reduction(call, "ReduceSum")),
          Map.entry("Mean", call -> reduction(call, "ReduceMean")),
          Map.entry("Max", call -> reduction(call, "ReduceMax")),
          Map.entry("GetItem", Indexing::apply),
          Map.entry("Concatenate", Operations::concatenate),
          Map.entry(
              "ExpandDims", call -> call.tensor().expanded(axis(call, call.tensor().rank() + 1))),
          Map.entry("NotEqual", Operations::notEqual),
          Map.entry("Any", call -> Masks.any(call, overFeatures(call))),
          Map.entry("All", call -> Masks.all(call, overFeatures(call))),
          Map.entry("LogicalOr", call -> logic(call, "Or")),
          Map.entry("LogicalAnd", call -> logic(call, "And")),
          Map.entry("OnesLike", call -> alike(call, true)),
          Map.entry("ZerosLike", call -> alike(call, false)),
          Map.entry("BroadcastTo", Operations::broadcast),
          Map.entry("ConvertToTensor", call -> call.tensor().with(call.tensor().wire())));

  /** The names that Keras 3 has for TensorFlow's functions in Keras 2. */
  private static final Map<String, String> FUNCTIONS =
      Map.ofEntries(
          Map.entry("__operators__.add", "Add"),
          Map.entry("math.add", "Add"),
          Map.entry("math.subtract", "Subtract"),
          Map.entry("math.multiply", "Multiply"),
          Map.entry("math.truediv", "TrueDivide"),
          Map.entry("math.reduce_sum", "Sum"),
          Map.entry("math.reduce_mean", "Mean"),
          Map.entry("math.reduce_max", "Max"),
          Map.entry("__operators__.getitem", "GetItem"),
          Map.entry("concat", "Concatenate"),
          Map.entry("expand_dims", "ExpandDims"));

  private static final Pattern OF_MASKS =
      Pattern.compile("NotEqual|Any|All|Logical\\w+|\\w+Like|BroadcastTo|ConvertToTensor");

  private Operations() {}

  /** Returns the rule of an operation. A layer of the same name has the setting "trainable". */
  static @Nullable Function<Call, Signal> find(Config layer) {
    if (layer.type().matches("(TF|Slicing)OpLambda")) {
      return RULES.get(FUNCTIONS.getOrDefault(Json.text(layer.get("function")), ""));
    }
    return layer.has("trainable") ? null : RULES.get(layer.type());
  }

  static boolean isOfMask(Config layer) {
    return OF_MASKS.matcher(layer.type()).matches();
  }

  /** Keras 3 saves a parameter as a setting, and Keras 2 as a keyword. */
  private static JsonElement parameter(Call call, String name) {
    call.argument("name");
    return call.settings.has(name) ? call.settings.get(name) : call.argument(name).json();
  }

  private static int axis(Call call, int rank) {
    return call.axis(Json.whole(parameter(call, "axis")).orElse(0), rank);
  }

  private static Signal arithmetic(Call call, String operator) {
    call.argument("name");
    Call.Argument first = call.argument("0");
    Call.Argument second = call.argument("1", "y");
    Signal a = first.at(0);
    Signal b = second.at(0);
    if (a != null && b != null) {
      return Merges.binary(call, operator, call.floats(a), call.floats(b));
    }
    if (a == null && b == null) {
      throw call.settings.invalid("it has no tensor");
    }
    Signal x = call.floats(a != null ? a : Objects.requireNonNull(b));
    Wire number = call.network.number(number(call, (a != null ? second : first).json()));
    return x.with(a != null ? x.wire().apply(operator, number) : number.apply(operator, x.wire()));
  }

  private static double number(Call call, JsonElement value) {
    List<JsonElement> items = Json.list(value);
    boolean wrapped = items.size() >= 3 && Json.text(items.get(0)).equals(Operand.CONSTANT);
    return Json.number(wrapped ? items.get(2) : value)
        .orElseThrow(() -> call.settings.unsupported("it has the operand " + Json.brief(value)));
  }

  private static Signal reduction(Call call, String operator) {
    List<Integer> axes = call.axes("axis", parameter(call, "axis"), call.input().rank());
    return call.input()
        .reduced(call.network, operator, axes, !Json.isOff(parameter(call, "keepdims")));
  }

  private static Signal concatenate(Call call) {
    List<Signal> parts = call.tensors();
    return Merges.join(call, axis(call, parts.get(0).rank()), parts);
  }

  private static Signal notEqual(Call call) {
    Signal x = call.tensor();
    double value = number(call, call.argument("1").json());
    boolean whole = x.type() == ElementType.INT64 && value == Math.rint(value);
    return Masks.notEqual(call, whole ? x : call.floats(x), value);
  }

  private static Signal overFeatures(Call call) {
    Signal x = call.tensor();
    if (!call.axes("axis", x).equals(List.of(x.last()))) {
      throw call.settings.refusal("axis");
    }
    return x;
  }

  private static Signal logic(Call call, String operator) {
    List<Signal> masks =
        Stream.concat(Stream.of(call.tensor()), call.argument("1").given().stream())
            .map(mask -> call.network.cast(mask, ElementType.BOOL))
            .toList();
    if (masks.size() != 2) {
      throw call.settings.unsupported("it has a constant operand");
    }
    Signal joined = Masks.join(call, operator, masks);
    return joined.with(joined.wire());
  }

  /** Keras repeats a mask for each feature, only to reduce them again, so one feature is enough. */
  private static Signal alike(Call call, boolean value) {
    if (!Json.text(parameter(call, "dtype")).equals("bool") || call.tensor().rank() < 2) {
      throw call.settings.refusal("dtype");
    }
    Signal x = call.tensor();
    return Masks.full(call, ShapeLayers.slice(call, x, x.last(), 0, 1, 1), value);
  }

  private static Signal broadcast(Call call) {
    Signal x = call.tensor();
    call.settings.get("shape");
    if (x.type() != ElementType.BOOL || !x.dim(x.last()).equals(Dim.of(1))) {
      throw call.settings.unsupported("its input is not a mask");
    }
    return x.with(x.wire());
  }
}
