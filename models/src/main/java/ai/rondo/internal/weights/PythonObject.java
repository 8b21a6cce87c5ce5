package ai.rondo.internal.weights;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The description of an object that a pickle asks for: the name of what would make it, and what it
 * would be given. A dict is one too.
 */
final class PythonObject {
  private final String maker;
  private final List<@Nullable Object> arguments;
  private final Map<String, @Nullable Object> items = new LinkedHashMap<>();
  private @Nullable Object state;

  PythonObject(String maker, List<@Nullable Object> arguments) {
    this.maker = maker;
    this.arguments = arguments;
  }

  /** Returns the full name of the class or function, such as {@code collections.OrderedDict}. */
  String maker() {
    return maker;
  }

  /** Returns an argument, or null if there are fewer. */
  @Nullable Object argument(int index) {
    return index < arguments.size() ? arguments.get(index) : null;
  }

  /** Returns what the object holds as a container. */
  Map<String, @Nullable Object> items() {
    return items;
  }

  /**
   * Adds an item. If its key is neither a string nor a small number, the item's position serves as
   * the key.
   */
  void put(@Nullable Object key, @Nullable Object value) {
    boolean plain = key instanceof String || key instanceof Integer || key instanceof Long;
    items.put(plain ? String.valueOf(key) : "#" + items.size(), value);
  }

  /** Sets what would become the object's attributes. */
  void setState(@Nullable Object attributes) {
    state = attributes;
  }

  boolean hasAttribute(String name) {
    return state instanceof PythonObject attributes && attributes.items.containsKey(name);
  }
}
