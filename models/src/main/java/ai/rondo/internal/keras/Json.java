package ai.rondo.internal.keras;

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
import org.jspecify.annotations.Nullable;

/** Reads the values of Keras's JSON, none of which can be trusted to have its proper type. */
final class Json {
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

  static JsonObject object(@Nullable JsonElement value) {
    if (value instanceof JsonObject object) {
      return object;
    }
    throw new InvalidDataException(
        "the model's description is damaged: it has " + brief(value) + " in place of an object");
  }

  /** Returns the items of a list or a tuple, and none for anything else. */
  static List<JsonElement> list(@Nullable JsonElement value) {
    if (value instanceof JsonObject tuple && text(tuple.get("class_name")).equals("__tuple__")) {
      return list(tuple.has("items") ? tuple.get("items") : tuple.get("config"));
    }
    return value instanceof JsonArray array ? array.asList() : List.of();
  }

  /** Returns a text, and an empty one for anything else. */
  static String text(@Nullable JsonElement value) {
    return value instanceof JsonPrimitive text && text.isString() ? text.getAsString() : "";
  }

  static OptionalDouble number(@Nullable JsonElement value) {
    boolean isNumber = value instanceof JsonPrimitive primitive && primitive.isNumber();
    return value != null && (isNumber || text(value).matches("NaN|-?Infinity"))
        ? OptionalDouble.of(value.getAsDouble())
        : OptionalDouble.empty();
  }

  static Optional<Integer> whole(@Nullable JsonElement value) {
    double number = number(value).orElse(Double.NaN);
    return number == (int) number ? Optional.of((int) number) : Optional.empty();
  }

  /** Returns whether a value is Python's None, False or 0. */
  static boolean isOff(JsonElement value) {
    return value.isJsonNull()
        || value.equals(new JsonPrimitive(false))
        || number(value).orElse(1) == 0;
  }

  /** Returns the start of a value, for a message. */
  static String brief(@Nullable JsonElement value) {
    String text = String.valueOf(value);
    return text.length() > BRIEF_LENGTH ? text.substring(0, BRIEF_LENGTH) + "..." : text;
  }
}
