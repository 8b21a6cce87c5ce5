package ai.rondo.internal.schema;

import ai.rondo.graph.Node;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What an operator means to code that analyses a graph: one line of {@code descriptions.txt}.
 *
 * <pre>
 * LSTM recurrent weights=1,2,3,7 lengths=4 states=h,c
 * </pre>
 *
 * <p>The operator's name is followed by its {@link AxisRule}, by that rule's traits, and by any of
 * {@code rearranges}, {@code flat} and {@code weights}, which the methods here explain.
 *
 * @param rule what the operator does to each axis
 * @param traits the values of each trait; a trait that is a bare word has none
 */
public record Description(AxisRule rule, Map<String, List<String>> traits) {
  /** The description of an operator that has no line. */
  public static final Description UNKNOWN = new Description(AxisRule.OPAQUE, Map.of());

  private static final Map<String, Description> TABLE = read();

  /** Returns the description of a node's operator. */
  public static Description of(Node node) {
    return TABLE.getOrDefault(node.operator(), UNKNOWN);
  }

  /** Returns every description, by operator. */
  public static Map<String, Description> all() {
    return Collections.unmodifiableMap(TABLE);
  }

  /** Returns whether the outputs hold only elements of the first input: picked, moved or cast. */
  public boolean rearranges() {
    return has("rearranges");
  }

  /** Returns whether the operator is constant wherever it is continuous, so has no gradient. */
  public boolean isFlat() {
    return has("flat");
  }

  /** Returns the positions of the inputs that hold a layer's weights. */
  public List<Integer> weights() {
    return numbers("weights");
  }

  /** Returns whether the line has a trait. */
  public boolean has(String trait) {
    return traits.containsKey(trait);
  }

  /** Returns a trait's values, which are none if the line lacks it. */
  public List<String> words(String trait) {
    return traits.getOrDefault(trait, List.of());
  }

  /** Returns a trait's values as numbers. */
  public List<Integer> numbers(String trait) {
    return words(trait).stream().map(Integer::valueOf).toList();
  }

  /** Returns a trait's one number, or the fallback. */
  public int number(String trait, int fallback) {
    return has(trait) ? numbers(trait).get(0) : fallback;
  }

  private static Map<String, Description> read() {
    Map<String, Description> table = new HashMap<>();
    for (String line : Schemas.lines("descriptions.txt")) {
      List<String> words = SchemaParser.split(line, ' ');
      Map<String, List<String>> traits = new HashMap<>();
      for (String trait : words.subList(2, words.size())) {
        List<String> sides = SchemaParser.split(trait, '=');
        traits.put(
            sides.get(0), sides.size() == 1 ? List.of() : SchemaParser.split(sides.get(1), ','));
      }
      table.put(
          words.get(0),
          new Description(AxisRule.valueOf(words.get(1).toUpperCase(Locale.ROOT)), traits));
    }
    return table;
  }
}
