package ai.rondo.internal.keras.saved;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.file.FileBytes;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the values of Keras's JSON, none of which can be trusted to have its proper type. */
public final class Json {
  private static final int MAX_LENGTH = 2 << 20;
  private static final int BRIEF_LENGTH = 120;

  private Json() {}

  /** Parses leniently, since Python writes NaN and Infinity bare. */
  static JsonObject parse(String what, String text) {
    FileBytes.checkSize(what, text.length(), MAX_LENGTH);
    try {
      return object(JsonParser.parseString(text));
    } catch (JsonParseException e) {
      throw new InvalidDataException(what + " is damaged: it is not JSON", e);
    }
  }

  public static JsonObject object(@Nullable JsonElement value) {
    if (value instanceof JsonObject object) {
      return object;
    }
    throw new InvalidDataException(
        "the model's description is damaged: it has " + brief(value) + " in place of an object");
  }

  /** Returns the items of a list or a tuple, and none for anything else. */
  public static List<JsonElement> list(@Nullable JsonElement value) {
    if (className(value).equals("__tuple__")) {
      JsonObject tuple = object(value);
      return list(tuple.has("items") ? tuple.get("items") : tuple.get("config"));
    }
    return value instanceof JsonArray array ? array.asList() : List.of();
  }

  /** Returns a text, and an empty one for anything else. */
  public static String text(@Nullable JsonElement value) {
    return value instanceof JsonPrimitive text && text.isString() ? text.getAsString() : "";
  }

  public static OptionalDouble number(@Nullable JsonElement value) {
    boolean isNumber = value instanceof JsonPrimitive primitive && primitive.isNumber();
    return value != null && (isNumber || text(value).matches("NaN|-?Infinity"))
        ? OptionalDouble.of(value.getAsDouble())
        : OptionalDouble.empty();
  }

  public static Optional<Integer> whole(@Nullable JsonElement value) {
    double number = number(value).orElse(Double.NaN);
    return number == (int) number ? Optional.of((int) number) : Optional.empty();
  }

  /** Returns the numbers in a value, at any depth, and none if it holds anything else. */
  public static double[] numbers(JsonElement value) {
    List<OptionalDouble> numbers = leaves(value).map(Json::number).toList();
    return numbers.stream().allMatch(OptionalDouble::isPresent)
        ? numbers.stream().mapToDouble(OptionalDouble::orElseThrow).toArray()
        : new double[0];
  }

  /** Returns the same, if they are all whole. */
  public static List<Integer> wholes(JsonElement value) {
    List<Optional<Integer>> numbers = leaves(value).map(Json::whole).toList();
    return numbers.contains(Optional.empty())
        ? List.of()
        : numbers.stream().map(Optional::orElseThrow).toList();
  }

  private static Stream<JsonElement> leaves(JsonElement value) {
    return list(value).isEmpty() ? Stream.of(value) : list(value).stream().flatMap(Json::leaves);
  }

  /** Returns the class of an object that Keras has saved, and an empty text for anything else. */
  public static String className(@Nullable JsonElement value) {
    return value instanceof JsonObject object ? text(object.get("class_name")) : "";
  }

  /** Returns whether a value is Python's None, False or 0, or a list of Nones. */
  public static boolean isOff(JsonElement value) {
    return value.isJsonNull()
        || value.equals(new JsonPrimitive(false))
        || number(value).orElse(1) == 0
        || (!list(value).isEmpty() && list(value).stream().allMatch(JsonElement::isJsonNull));
  }

  /** Returns the start of a value, for a message. */
  public static String brief(@Nullable JsonElement value) {
    String text = String.valueOf(value);
    return text.length() > BRIEF_LENGTH ? text.substring(0, BRIEF_LENGTH) + "..." : text;
  }
}
