package ai.rondo.internal.pytorch;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.network.Weight;
import ai.rondo.internal.weights.WeightFile;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys of one module in a checkpoint, and which of the checkpoint's were used. */
public final class StateDict {
  /** How a key of a module that can be imported begins. */
  private static final Pattern MODULE_KEY =
      Pattern.compile(
          "(?<=^|\\.)(?:(?:parametrizations\\.)?(?:weight|bias)_(?:ih|hh|hr)_l\\d|rnn_lst\\.\\d)");

  /** How the matrix of an nn.Linear or nn.Embedding is named. */
  private static final Pattern WEIGHT_KEY =
      Pattern.compile("(?<=^|\\.)(?:weight(?:_v|_orig)?$|parametrizations\\.weight\\.)");

  /** How a key of a cell begins, which has no layer's number. */
  private static final Pattern CELL_KEY =
      Pattern.compile("(?<=^|\\.)(?:parametrizations\\.)?weight_(?:ih|hh)(?!_l\\d)(?=$|[._])");

  private final WeightFile file;
  private final String prefix;
  private final Set<String> unused;

  private StateDict(WeightFile file, String prefix, Set<String> unused) {
    this.file = file;
    this.prefix = prefix;
    this.unused = unused;
  }

  /**
   * Finds the recurrent module at a path or, given none, the only one that there is. Without a
   * path, a cell such as LSTMCell is chosen only if there is no module for whole sequences.
   */
  public static StateDict ofRecurrentModule(WeightFile file, @Nullable String wanted) {
    Set<String> prefixes = prefixes(file, MODULE_KEY);
    if (prefixes.isEmpty() || wanted != null) {
      prefixes.addAll(prefixes(file, CELL_KEY));
    }
    if (prefixes.isEmpty()) {
      throw new InvalidDataException(
          "there is no key such as weight_ih_l0 (nn.RNN, nn.GRU, nn.LSTM), weight_ih (their cells)"
              + " or rnn_lst.0.weight (sru) among "
              + listed(file.names()));
    }
    List<String> found = matching(prefixes, wanted == null ? "" : wanted);
    if (found.isEmpty()) {
      throw new InvalidDataException(
          "there is no recurrent module under the prefix \""
              + wanted
              + "\", expected one of "
              + paths(prefixes));
    }
    if (found.size() > 1) {
      throw new InvalidDataException(
          "there are several recurrent modules; choose one with StateDictImporter.withPrefix, among"
              + " "
              + paths(found));
    }
    return new StateDict(file, found.get(0), new TreeSet<>(file.names()));
  }

  /**
   * Finds another module of the same checkpoint that has a {@code weight}. Of several with that
   * path, as in a checkpoint with two copies of a network, it takes the nearest to this one.
   *
   * @param role what the module is to be, for messages
   */
  StateDict sibling(String role, String wanted) {
    Set<String> prefixes = prefixes(file, WEIGHT_KEY);
    List<String> found = matching(prefixes, wanted);
    int nearest = found.stream().mapToInt(this::sharedLength).max().orElse(0);
    found = found.stream().filter(other -> sharedLength(other) == nearest).toList();
    if (found.size() != 1) {
      throw new InvalidDataException(
          "the "
              + role
              + " is \""
              + wanted
              + "\", expected the path of one module with a weight, among "
              + paths(found.isEmpty() ? prefixes : found));
    }
    return new StateDict(file, found.get(0), unused);
  }

  /** Returns the paths of the modules that nothing has read whose matrix has so many columns. */
  List<String> unusedMatrices(int columns) {
    return prefixes(file, WEIGHT_KEY).stream()
        .filter(
            module ->
                Stream.of("weight", "weight_v", "parametrizations.weight.original1")
                    .map(key -> module + key)
                    .filter(unused::contains)
                    .map(file::shape)
                    .anyMatch(shape -> shape.size() == 2 && shape.get(1) == columns))
        .map(StateDict::withoutDot)
        .toList();
  }

  private static Set<String> prefixes(WeightFile file, Pattern key) {
    Set<String> prefixes = new TreeSet<>();
    for (String name : file.names()) {
      Matcher matcher = key.matcher(name);
      if (matcher.find()) {
        prefixes.add(name.substring(0, matcher.start()));
      }
    }
    return prefixes;
  }

  /**
   * Returns the prefix that is a path, or else those that end with it. So a path may leave out what
   * a checkpoint or DataParallel puts in front, such as {@code state_dict.module}.
   */
  private static List<String> matching(Set<String> prefixes, String path) {
    String exact = path.isEmpty() ? "" : withoutDot(path) + ".";
    return prefixes.contains(exact)
        ? List.of(exact)
        : prefixes.stream().filter(prefix -> prefix.endsWith("." + exact)).toList();
  }

  /** Returns the length of the path that this prefix and another share, in whole dotted parts. */
  private int sharedLength(String other) {
    int differs = Arrays.mismatch(prefix.toCharArray(), other.toCharArray());
    return differs < 0 ? prefix.length() : prefix.lastIndexOf('.', differs - 1) + 1;
  }

  private static String paths(Collection<String> prefixes) {
    return listed(prefixes.stream().map(StateDict::withoutDot).toList());
  }

  /** Returns the module's path in the checkpoint, which is empty at the top. */
  public String prefix() {
    return withoutDot(prefix);
  }

  /** Returns the checkpoint's keys that nothing has read. */
  public List<String> unused() {
    return List.copyOf(unused);
  }

  /** Refuses the module if it has unread keys that begin with a match of this expression. */
  void refuse(String expression, String reason) {
    Pattern pattern = Pattern.compile(Pattern.quote(prefix) + "(?:" + expression + ")");
    List<String> keys = unused.stream().filter(key -> pattern.matcher(key).lookingAt()).toList();
    if (!keys.isEmpty()) {
      throw new UnsupportedModelException("cannot import " + listed(keys) + ": " + reason);
    }
  }

  boolean has(String key) {
    return file.names().contains(prefix + key);
  }

  /** Returns whether any key of the module begins so. */
  boolean hasKeysUnder(String start) {
    return file.names().stream().anyMatch(key -> key.startsWith(prefix + start));
  }

  Tensor take(String key) {
    if (!has(key)) {
      throw new InvalidDataException("\"" + prefix + key + "\" is missing from the file");
    }
    unused.remove(prefix + key);
    return file.floats(prefix + key);
  }

  /** Returns whether a submodule has a matrix, in any spelling. */
  boolean hasWeight(String module, String name) {
    return spellings(module, name).stream().anyMatch(keys -> has(keys.get(0)))
        || has(module + name);
  }

  /** Reads a submodule's matrix, with its gains if it is normalised. */
  Weight takeWeight(String module, String name) {
    for (List<String> keys : spellings(module, name)) {
      if (has(keys.get(0)) || has(keys.get(1))) {
        return Weight.of(prefix + keys.get(0), take(keys.get(0)))
            .withGains(prefix + keys.get(1), take(keys.get(1)));
      }
    }
    return Weight.of(prefix + module + name, take(module + name));
  }

  /** Runs a step that reads one layer, and says in its errors which layer that was. */
  <T> T inLayer(String layer, Supplier<T> step) {
    try {
      return step.get();
    } catch (InvalidDataException e) {
      throw new InvalidDataException(prefix + layer + ": " + e.getMessage(), e);
    }
  }

  /** The keys of the directions and the gains, under both of PyTorch's weight_norm functions. */
  private static List<List<String>> spellings(String module, String name) {
    String parametrized = module + "parametrizations." + name;
    return List.of(
        List.of(parametrized + ".original1", parametrized + ".original0"),
        List.of(module + name + "_v", module + name + "_g"));
  }

  private static String withoutDot(String path) {
    return path.endsWith(".") ? path.substring(0, path.length() - 1) : path;
  }

  private static String listed(Collection<String> keys) {
    int most = 8;
    String shown =
        keys.stream().limit(most).map(key -> "\"" + key + "\"").collect(Collectors.joining(", "));
    if (keys.isEmpty()) {
      return "no keys";
    }
    return keys.size() > most ? shown + " and " + (keys.size() - most) + " more" : shown;
  }
}
