package ai.rondo.internal.pytorch;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * How PyTorch names tensors. A module's <i>path</i> is like {@code encoder.rnn}. Its <i>prefix</i>
 * is how its keys begin: the path and a dot, or nothing for the outermost module.
 */
final class Keys {
  /** How a key of a module for whole sequences begins. */
  static final Pattern MODULE =
      Pattern.compile(
          "(?<=^|\\.)(?:(?:parametrizations\\.)?(?:weight|bias)_(?:ih|hh|hr)_l\\d|rnn_lst\\.\\d)");

  /** How a key of a cell begins, which has no layer's number. */
  static final Pattern CELL =
      Pattern.compile("(?<=^|\\.)(?:parametrizations\\.)?weight_(?:ih|hh)(?!_l\\d)(?=$|[._])");

  /**
   * How the {@code weight} of any other layer is named, or the statistics of a BatchNorm without
   * one.
   */
  static final Pattern WEIGHT =
      Pattern.compile(
          "(?<=^|\\.)(?:(?:weight(?:_v|_orig)?|running_var)$|parametrizations\\.weight\\.)");

  /** How the weights of a quantised module are named. */
  static final Pattern PACKED = Pattern.compile("(?<=^|\\.)_(?:packed_|all_weight_values\\.)");

  /** The name under which a wrapper, such as DataParallel or WeightDrop, holds what it wraps. */
  static final String WRAPPED = "module.";

  private Keys() {}

  /** Returns the prefixes of the modules that have a key of some kind, sorted. */
  static Set<String> prefixes(Collection<String> keys, Pattern kind) {
    Set<String> prefixes = new TreeSet<>();
    for (String key : keys) {
      Matcher matcher = kind.matcher(key);
      if (matcher.find()) {
        prefixes.add(key.substring(0, matcher.start()));
      }
    }
    return prefixes;
  }

  /**
   * Returns the prefix that is a path, or else those that end with it. So a path may leave out what
   * a checkpoint or DataParallel puts in front, such as {@code state_dict.module}. The path of a
   * wrapper stands for the module that it wraps.
   */
  static List<String> matching(Set<String> prefixes, String path) {
    String exact = path.isEmpty() ? "" : withoutDot(path) + ".";
    List<String> found = ending(prefixes, exact);
    return found.isEmpty() ? ending(prefixes, exact + WRAPPED) : found;
  }

  private static List<String> ending(Set<String> prefixes, String end) {
    return prefixes.contains(end)
        ? List.of(end)
        : prefixes.stream().filter(prefix -> prefix.endsWith("." + end)).toList();
  }

  /** Returns the key at a path, or the keys within it. The path may leave out its first parts. */
  static List<String> under(Collection<String> keys, String path) {
    String prefix = withoutDot(path) + ".";
    List<String> exact = keys.stream().filter(key -> (key + ".").startsWith(prefix)).toList();
    return exact.isEmpty()
        ? keys.stream().filter(key -> (key + ".").contains("." + prefix)).toList()
        : exact;
  }

  /** Returns a key up to its last dot, inclusive. */
  static String parent(String key) {
    return key.substring(0, key.lastIndexOf('.') + 1);
  }

  /** Returns what follows the last dot of a key or a path. */
  static String lastPart(String key) {
    return key.substring(key.lastIndexOf('.') + 1);
  }

  static String withoutDot(String path) {
    return path.endsWith(".") ? path.substring(0, path.length() - 1) : path;
  }

  /** Lists the first few of some modules, for a message. */
  static String paths(Collection<String> prefixes) {
    return listed(prefixes.stream().map(Keys::withoutDot).toList());
  }

  /** Lists the first few of some keys, for a message. */
  static String listed(Collection<String> keys) {
    int most = 8;
    String shown =
        keys.stream().limit(most).map(key -> "\"" + key + "\"").collect(Collectors.joining(", "));
    if (keys.isEmpty()) {
      return "no keys";
    }
    return keys.size() > most ? shown + " and " + (keys.size() - most) + " more" : shown;
  }
}
