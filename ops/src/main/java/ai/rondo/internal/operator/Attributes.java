package ai.rondo.internal.operator;

import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node's attributes, with the schema's defaults. Remembers which were read. */
public final class Attributes {
  private final Map<String, Attribute> given;
  private final Map<String, Schema.AttributeSpec> specs;
  private final Set<String> read = new HashSet<>();

  public Attributes(Map<String, Attribute> given, Map<String, Schema.AttributeSpec> specs) {
    this.given = given;
    this.specs = specs;
  }

  /** Returns whether the attribute is given or has a default in this version of the operator. */
  public boolean has(String name) {
    return find(name) != null;
  }

  public long getLong(String name) {
    return get(name, Attribute.Int.class).value();
  }

  /** Returns an integer, or the fallback where this version has no such attribute or no default. */
  public long getLong(String name, long fallback) {
    return has(name) ? getLong(name) : fallback;
  }

  /** Returns an integer that must be at least {@code least}, and fit the length of an array. */
  public int getSize(String name, int least) {
    long value = getLong(name);
    if (value < least || value > Shapes.MAX_SIZE) {
      throw new InvalidModelException(
          name + " is " + value + ", expected " + least + " to " + Shapes.MAX_SIZE);
    }
    return (int) value;
  }

  /** Returns an attribute that must be 0 or 1; false if it is absent. */
  public boolean getFlag(String name) {
    long value = getLong(name, 0);
    if (value != 0 && value != 1) {
      throw new InvalidModelException(name + " is " + value + ", expected 0 or 1");
    }
    return value == 1;
  }

  public float getFloat(String name) {
    return get(name, Attribute.Real.class).value();
  }

  /** Returns a float, or the fallback where this version has no such attribute or no default. */
  public float getFloat(String name, float fallback) {
    return has(name) ? getFloat(name) : fallback;
  }

  public String getString(String name) {
    return get(name, Attribute.Text.class).value();
  }

  /** Returns a string attribute that must be one of the choices. */
  public String getChoice(String name, String... choices) {
    String value = getString(name);
    if (!Arrays.asList(choices).contains(value)) {
      throw new InvalidModelException(
          name + " is \"" + value + "\", expected one of " + String.join(", ", choices));
    }
    return value;
  }

  /** Returns the constant that a string attribute names in lower case. */
  public <E extends Enum<E>> E getChoice(String name, List<E> choices) {
    String[] names = new String[choices.size()];
    for (int i = 0; i < names.length; i++) {
      names[i] = choices.get(i).name().toLowerCase(Locale.ROOT);
    }
    return choices.get(Arrays.asList(names).indexOf(getChoice(name, names)));
  }

  /** Returns a list of integers; empty if it is absent. */
  public long[] getLongs(String name) {
    List<Long> values = has(name) ? get(name, Attribute.Ints.class).values() : List.of();
    long[] array = new long[values.size()];
    for (int i = 0; i < array.length; i++) {
      array[i] = values.get(i);
    }
    return array;
  }

  /** Returns a list of floats; empty if it is absent. */
  public List<Float> getFloats(String name) {
    return has(name) ? get(name, Attribute.Reals.class).values() : List.of();
  }

  /** Returns a list of floats as an array; empty if it is absent. */
  public float[] getFloatArray(String name) {
    List<Float> values = getFloats(name);
    float[] array = new float[values.size()];
    for (int i = 0; i < array.length; i++) {
      array[i] = values.get(i);
    }
    return array;
  }

  /** Returns a list of strings; empty if it is absent. */
  public List<String> getStrings(String name) {
    return has(name) ? get(name, Attribute.Texts.class).values() : List.of();
  }

  public Tensor getTensor(String name) {
    return get(name, Attribute.Constant.class).value();
  }

  /** Returns a subgraph, for its signature; {@link Call#subgraph} runs it. */
  public Graph getGraph(String name) {
    return get(name, Attribute.Body.class).value();
  }

  /** Accepts attributes that cannot affect the result here, such as Cast's {@code saturate}. */
  public void acceptWithoutEffect(String... names) {
    read.addAll(Arrays.asList(names));
  }

  /** Returns the attributes that were given but never read. */
  public List<String> unread() {
    List<String> names = new ArrayList<>(given.keySet());
    names.removeAll(read);
    return names;
  }

  private <T extends Attribute> T get(String name, Class<T> kind) {
    Attribute value = find(name);
    if (!kind.isInstance(value)) {
      throw new InvalidModelException(
          "attribute " + name + (value == null ? " is missing" : " has the wrong type"));
    }
    read.add(name);
    return kind.cast(value);
  }

  private @Nullable Attribute find(String name) {
    Attribute value = given.get(name);
    Schema.AttributeSpec spec = specs.get(name);
    return value != null || spec == null ? value : spec.defaultValue();
  }
}
