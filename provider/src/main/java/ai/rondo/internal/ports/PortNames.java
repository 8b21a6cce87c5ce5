package ai.rondo.internal.ports;

import ai.rondo.graph.Dimension;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** What the names of inputs, outputs and their dimensions suggest. */
final class PortNames {
  private static final List<String> BEFORE =
      List.of("input", "in", "previous", "prev", "past", "old", "initial", "init", "0", "x");
  private static final List<String> AFTER =
      List.of("output", "out", "next", "new", "present", "updated", "final", "last", "n", "y");
  private static final Pattern STATE =
      Pattern.compile(".*(state|cache|hidden|cell|memory|past|prev|buffer).*|(in)?[hc](in|x)?\\d*");

  private static final Pattern BATCH = Pattern.compile("(?i)b|n|bs|.*batch.*");
  private static final Pattern MADE_UP =
      Pattern.compile(
          "|\\?|None|unk__\\d+|.*DynamicDimension.*|s\\d+|.*_dim_\\d+|.*_dynamic_axes_\\d+");

  private PortNames() {}

  /** Returns whether a dimension is named as batches usually are. */
  static boolean suggestsBatch(Dimension dimension) {
    return BATCH.matcher(dimension.symbol()).matches();
  }

  /** Returns whether a dimension is open, and has no name or one that an exporter made up. */
  static boolean isAnonymous(Dimension dimension) {
    return !dimension.isFixed() && MADE_UP.matcher(dimension.symbol()).matches();
  }

  static boolean suggestsState(String input) {
    return STATE.matcher(plain(input)).matches();
  }

  /**
   * Returns whether two names differ only by a word for before or after, as h0 and hn do, or r1i
   * and r1o.
   */
  static boolean match(String output, String input) {
    return !Collections.disjoint(stems(output, AFTER), stems(input, BEFORE))
        || (input.matches(".*[\\d_]i") && output.equals(input.replaceFirst("i$", "o")));
  }

  /** Returns a name as it is, and without any one of some words. Bare numbers say nothing. */
  private static Set<String> stems(String name, List<String> words) {
    String plain = plain(name);
    Set<String> stems = new HashSet<>(Set.of(plain));
    for (String word : words) {
      for (int at = plain.indexOf(word); at >= 0; at = plain.indexOf(word, at + 1)) {
        stems.add(plain.substring(0, at) + plain.substring(at + word.length()));
      }
    }
    stems.removeIf(stem -> stem.matches("\\d*"));
    return stems;
  }

  private static String plain(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\d]", "");
  }
}
