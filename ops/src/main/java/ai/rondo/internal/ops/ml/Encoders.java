package ai.rondo.internal.ops.ml;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.stream.LongStream;

/** CategoryMapper and LabelEncoder, which spell a {@link Lookup} out in their attributes. */
public final class Encoders {
  private static final List<String> KINDS = List.of("int64s", "floats", "strings", "tensor");

  private Encoders() {}

  public static Operator categoryMapper(NodeDefinition node) {
    Attributes attributes = node.attributes();
    return bothWays(
        attributes, table(attributes, "cats_", "strings"), table(attributes, "cats_", "int64s"));
  }

  public static Operator labelEncoder(NodeDefinition node) {
    Attributes attributes = node.attributes();
    if (node.version() == 1) {
      Tensor classes = table(attributes, "classes_", "strings");
      return bothWays(
          attributes,
          classes,
          Tensor.wrap(LongStream.range(0, classes.size()).toArray(), classes.size()));
    }
    Tensor values = onlyTable(node, "values_");
    // Converters write the defaults of every type, and only that of the values applies.
    attributes.acceptWithoutEffect("default_int64", "default_float", "default_string");
    return new Lookup(
        onlyTable(node, "keys_"),
        values,
        attributes.has("default_tensor")
            ? attributes.getTensor("default_tensor")
            : fallback(attributes, values.type()));
  }

  /** Maps strings to integers, and integers to strings. */
  private static Operator bothWays(Attributes attributes, Tensor strings, Tensor integers) {
    Lookup encode = new Lookup(strings, integers, fallback(attributes, ElementType.INT64));
    Lookup decode = new Lookup(integers, strings, fallback(attributes, ElementType.STRING));
    return call -> (call.input(0).type() == ElementType.STRING ? encode : decode).prepare(call);
  }

  private static Tensor fallback(Attributes attributes, ElementType type) {
    if (type == ElementType.STRING) {
      return Tensor.of(new String[] {attributes.getString("default_string")});
    }
    return type.isFloatingPoint()
        ? Tensor.of(new float[] {attributes.getFloat("default_float")}).cast(type)
        : Tensor.of(new long[] {attributes.getLong("default_int64")}).cast(type);
  }

  private static Tensor onlyTable(NodeDefinition node, String prefix) {
    List<String> given =
        KINDS.stream().filter(kind -> node.attributes().has(prefix + kind)).toList();
    if (given.size() != 1) {
      throw new InvalidModelException(
          "has %s attributes that start with %s, expected exactly one"
              .formatted(given.size(), prefix));
    }
    Tensor table = table(node.attributes(), prefix, given.get(0));
    if (Storage.of(table.type()) == Storage.BYTES) {
      throw new InvalidModelException(
          prefix + "tensor is " + table + ", expected strings, or numbers wider than a byte");
    }
    return table;
  }

  private static Tensor table(Attributes attributes, String prefix, String kind) {
    String name = prefix + kind;
    return switch (kind) {
      case "int64s" -> Tensor.wrap(attributes.getLongs(name), attributes.getLongs(name).length);
      case "floats" ->
          Tensor.wrap(attributes.getFloatArray(name), attributes.getFloats(name).size());
      case "strings" ->
          Tensor.of(
              attributes.getStrings(name).toArray(new String[0]),
              attributes.getStrings(name).size());
      default -> attributes.getTensor(name);
    };
  }
}
