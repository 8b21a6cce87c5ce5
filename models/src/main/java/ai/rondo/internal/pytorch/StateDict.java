package ai.rondo.internal.pytorch;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.network.Weight;
import ai.rondo.internal.weights.WeightFile;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys of one module in a checkpoint, and which of the checkpoint's were used. */
public final class StateDict {
  private final WeightFile file;
  private final String prefix;

  /** The tensors that any module of the checkpoint has read, by key. */
  private final Map<String, Tensor> used;

  private StateDict(WeightFile file, String prefix, Map<String, Tensor> used) {
    this.file = file;
    this.prefix = prefix;
    this.used = used;
  }

  /**
   * Finds the recurrent module at a path or, given none, the only one that there is. Without a
   * path, a cell such as LSTMCell is chosen only if there is no module for whole sequences.
   */
  public static StateDict ofRecurrentModule(WeightFile stored, @Nullable String wanted) {
    WeightFile file = new EffectiveWeights(stored);
    Set<String> prefixes = Keys.prefixes(file.names(), Keys.MODULE);
    if (prefixes.isEmpty() || wanted != null) {
      prefixes.addAll(Keys.prefixes(file.names(), Keys.CELL));
    }
    if (prefixes.isEmpty()) {
      refuseQuantized(file.names());
      throw new InvalidDataException(
          "there is no key such as weight_ih_l0 (nn.RNN, nn.GRU, nn.LSTM), weight_ih (their cells)"
              + " or rnn_lst.0.weight (sru) among "
              + Keys.listed(file.names()));
    }
    List<String> found = Keys.matching(prefixes, wanted == null ? "" : wanted);
    if (found.isEmpty()) {
      throw new InvalidDataException(
          "there is no recurrent module under the prefix \""
              + wanted
              + "\", expected one of "
              + Keys.paths(prefixes));
    }
    if (found.size() > 1) {
      throw new InvalidDataException(
          "there are several recurrent modules; choose one with StateDictImporter.withPrefix, among"
              + " "
              + Keys.paths(found));
    }
    return new StateDict(file, found.get(0), new HashMap<>());
  }

  /** Returns whether a path is that of a module with a {@code weight}. */
  boolean hasSibling(String path) {
    return !Keys.matching(Keys.prefixes(file.names(), Keys.WEIGHT), path).isEmpty();
  }

  /**
   * Finds another module of the same checkpoint that has a {@code weight}. Of several with that
   * path, as in a checkpoint with two copies of a network, it takes the nearest to this one.
   *
   * @param expectation how a message begins if there is none, up to the list of modules
   */
  StateDict sibling(String wanted, String expectation) {
    Set<String> prefixes = Keys.prefixes(file.names(), Keys.WEIGHT);
    List<String> found = Keys.matching(prefixes, wanted);
    int nearest = found.stream().mapToInt(this::sharedLength).max().orElse(0);
    found = found.stream().filter(other -> sharedLength(other) == nearest).toList();
    if (found.size() != 1) {
      refuseQuantized(Keys.under(file.names(), wanted));
      throw new InvalidDataException(
          expectation + ", among " + Keys.paths(found.isEmpty() ? prefixes : found));
    }
    return at(found.get(0));
  }

  /** Returns the module of the same checkpoint whose keys begin with this prefix. */
  StateDict at(String otherPrefix) {
    return new StateDict(file, otherPrefix, used);
  }

  private static void refuseQuantized(Collection<String> keys) {
    List<String> packed = keys.stream().filter(Keys.PACKED.asPredicate()).toList();
    if (!packed.isEmpty()) {
      throw new UnsupportedModelException(
          "cannot import "
              + Keys.listed(packed)
              + ": these weights are quantised. Import the network as it was before, and quantise"
              + " it with Conversions.quantize");
    }
  }

  /** Returns the length of the path that this prefix and another share, in whole dotted parts. */
  private int sharedLength(String other) {
    int differs = Arrays.mismatch(prefix.toCharArray(), other.toCharArray());
    return differs < 0 ? prefix.length() : prefix.lastIndexOf('.', differs - 1) + 1;
  }

  WeightFile file() {
    return file;
  }

  /** Returns how the module's keys begin: its path and a dot, or nothing at the top. */
  String prefix() {
    return prefix;
  }

  /** Returns the module's path in the checkpoint, which is empty at the top. */
  public String path() {
    return Keys.withoutDot(prefix);
  }

  /** Returns the checkpoint's tensors that have been read, by key. */
  Map<String, Tensor> used() {
    return used;
  }

  /** Returns the checkpoint's keys that nothing has read, sorted. */
  public List<String> unused() {
    return file.names().stream().filter(key -> !used.containsKey(key)).sorted().toList();
  }

  /** Refuses the module if it has unread keys that begin with a match of this expression. */
  void refuse(String expression, String reason) {
    Pattern pattern = Pattern.compile(Pattern.quote(prefix) + "(?:" + expression + ")");
    List<String> keys = unused().stream().filter(key -> pattern.matcher(key).lookingAt()).toList();
    if (!keys.isEmpty()) {
      throw new UnsupportedModelException("cannot import " + Keys.listed(keys) + ": " + reason);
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
    return used.computeIfAbsent(prefix + key, file::floats);
  }

  /** Returns whether a submodule has a matrix, in any spelling. */
  boolean hasWeight(String module, String name) {
    return spellings(module, name).stream().anyMatch(keys -> has(keys.get(0)))
        || has(module + name);
  }

  /** Returns the shape of the module's {@code weight} or running variance, or else no sizes. */
  List<Long> weightShape() {
    return Stream.concat(
            spellings("", "weight").stream().map(keys -> keys.get(0)),
            Stream.of("weight", "running_var"))
        .filter(this::has)
        .findFirst()
        .map(key -> file.shape(prefix + key))
        .orElse(List.of());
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

  /**
   * Reads the weight of an nn.Linear or nn.Embedding, with any normalisation multiplied out.
   *
   * @param reason who takes or gives as many features as it must have columns, for messages
   */
  Tensor takeMatrix(int columns, String reason) {
    refuse(
        "weight_(orig|mask|u)$|parametrizations\\.weight\\.(original$|\\d)",
        RecurrentModules.REPARAMETRISED);
    Weight weight = takeWeight("", "weight");
    if (weight.columns() != columns) {
      throw new InvalidDataException(
          "the weight of \""
              + path()
              + "\" is "
              + weight.values()
              + ", expected "
              + columns
              + " columns, as "
              + reason
              + " that many features");
    }
    return weight.plain();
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
}
