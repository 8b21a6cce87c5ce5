package ai.rondo.internal.schema;

import ai.rondo.graph.Attribute;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Parses one line of the schema table.
 *
 * <pre>
 * operator version | inputs       | outputs | attributes             | type variables
 * Gemm 13          | A:T B:T C?:T | Y:T     | alpha?:float=1.0 ...   | T=float,double
 * </pre>
 *
 * <p>{@code ?} marks what is optional, {@code *} what is variadic and {@code -} an empty section. A
 * parameter has a type variable or, if it shares its type with nothing, a list of types; {@code
 * any} is all of them, strings included, and {@code numbers} is all but strings. A sequence is
 * listed by its element types. An operator's lines go oldest first.
 */
final class SchemaParser {
  private SchemaParser() {}

  static Schema parse(String line) {
    List<String> sections = split(line, '|');
    List<String> head = words(sections.get(0));
    Map<String, Set<ElementType>> variables = new HashMap<>();
    for (String word : words(sections.get(4))) {
      List<String> sides = split(word, '=');
      variables.put(sides.get(0), types(sides.get(1)));
    }
    return new Schema(
        head.get(0),
        Integer.parseInt(head.get(1)),
        parameters(sections.get(1), variables),
        parameters(sections.get(2), variables),
        attributes(sections.get(3)));
  }

  /** Splits at a character and strips the parts. */
  static List<String> split(String text, char separator) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    for (int end = text.indexOf(separator); end >= 0; end = text.indexOf(separator, start)) {
      parts.add(text.substring(start, end).strip());
      start = end + 1;
    }
    parts.add(text.substring(start).strip());
    return parts;
  }

  private static List<String> words(String section) {
    return section.equals("-") ? List.of() : split(section, ' ');
  }

  private static List<Schema.Parameter> parameters(
      String section, Map<String, Set<ElementType>> variables) {
    List<Schema.Parameter> parameters = new ArrayList<>();
    for (String word : words(section)) {
      List<String> sides = split(word, ':');
      Schema.Arity arity = arity(sides.get(0));
      String name = withoutMark(sides.get(0));
      Set<ElementType> shared = variables.get(sides.get(1));
      parameters.add(
          shared == null
              ? new Schema.Parameter(name, arity, "", types(sides.get(1)))
              : new Schema.Parameter(name, arity, sides.get(1), shared));
    }
    return List.copyOf(parameters);
  }

  private static Schema.Arity arity(String name) {
    if (name.endsWith("?")) {
      return Schema.Arity.OPTIONAL;
    }
    return name.endsWith("*") ? Schema.Arity.VARIADIC : Schema.Arity.REQUIRED;
  }

  private static String withoutMark(String name) {
    return arity(name) == Schema.Arity.REQUIRED ? name : name.substring(0, name.length() - 1);
  }

  private static Set<ElementType> types(String list) {
    Set<ElementType> types = EnumSet.allOf(ElementType.class);
    if (list.equals("numbers")) {
      types.remove(ElementType.STRING);
    } else if (!list.equals("any")) {
      types.clear();
      for (String name : split(list, ',')) {
        types.add(ElementType.valueOf(name.toUpperCase(Locale.ROOT)));
      }
    }
    return Collections.unmodifiableSet(types);
  }

  private static Map<String, Schema.AttributeSpec> attributes(String section) {
    Map<String, Schema.AttributeSpec> attributes = new LinkedHashMap<>();
    for (String word : words(section)) {
      List<String> sides = split(word, '=');
      List<String> declaration = split(sides.get(0), ':');
      String name = declaration.get(0);
      String kind = declaration.get(1);
      attributes.put(
          withoutMark(name),
          new Schema.AttributeSpec(
              kind(kind),
              arity(name) == Schema.Arity.REQUIRED,
              sides.size() > 1 ? literal(kind, sides.get(1)) : null));
    }
    return Collections.unmodifiableMap(attributes);
  }

  private static Class<? extends Attribute> kind(String kind) {
    return switch (kind) {
      case "int" -> Attribute.Int.class;
      case "float" -> Attribute.Real.class;
      case "string" -> Attribute.Text.class;
      case "ints" -> Attribute.Ints.class;
      case "floats" -> Attribute.Reals.class;
      case "strings" -> Attribute.Texts.class;
      case "tensor" -> Attribute.Constant.class;
      case "graph" -> Attribute.Body.class;
      case "sparse_tensor", "type_proto" -> Attribute.Unsupported.class;
      default -> throw new IllegalArgumentException("unknown attribute kind " + kind);
    };
  }

  private static Attribute literal(String kind, String text) {
    return switch (kind) {
      case "int" -> Attribute.of(Long.parseLong(text));
      case "float" -> Attribute.of(Float.parseFloat(text));
      case "string" -> Attribute.of(text);
      case "strings" -> new Attribute.Texts(split(text, ','));
      case "ints" -> new Attribute.Ints(split(text, ',').stream().map(Long::valueOf).toList());
      default ->
          throw new IllegalArgumentException(
              "the table has no syntax for a default of kind " + kind);
    };
  }
}
