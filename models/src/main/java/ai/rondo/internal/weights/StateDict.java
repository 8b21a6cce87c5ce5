package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.network.Weight;
import ai.rondo.tensor.Tensor;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The keys of one recurrent module in a checkpoint, and which of the checkpoint's were used. */
public final class StateDict {
  /** How a key of a module that can be imported begins. */
  private static final Pattern MODULE_KEY =
      Pattern.compile(
          "(?<=^|\\.)(?:(?:parametrizations\\.)?(?:weight|bias)_(?:ih|hh|hr)_l\\d|rnn_lst\\.\\d)");

  private final Safetensors file;
  private final String prefix;
  private final Set<String> unused;

  /** Finds the module under a prefix or, given none, the only one that there is. */
  public StateDict(Safetensors file, @Nullable String wanted) {
    this.file = file;
    this.unused = new TreeSet<>(file.names());
    Set<String> prefixes = new TreeSet<>();
    for (String key : unused) {
      Matcher matcher = MODULE_KEY.matcher(key);
      if (matcher.find()) {
        prefixes.add(key.substring(0, matcher.start()));
      }
    }
    if (prefixes.isEmpty()) {
      throw new InvalidDataException(
          "there is no key such as weight_ih_l0 (nn.RNN, nn.GRU, nn.LSTM) or rnn_lst.0.weight (sru)"
              + " among "
              + listed(unused));
    }
    String choices = listed(prefixes.stream().map(StateDict::withoutDot).toList());
    if (wanted == null && prefixes.size() > 1 && !prefixes.contains("")) {
      throw new InvalidDataException(
          "there are several recurrent modules; choose a prefix among " + choices);
    }
    if (wanted == null) {
      prefix = prefixes.iterator().next();
    } else {
      prefix = wanted.isEmpty() ? "" : withoutDot(wanted) + ".";
    }
    if (!prefixes.contains(prefix)) {
      throw new InvalidDataException(
          "there is no recurrent module under the prefix \""
              + wanted
              + "\", expected one of "
              + choices);
    }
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
