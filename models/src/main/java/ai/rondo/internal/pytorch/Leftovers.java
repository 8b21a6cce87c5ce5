package ai.rondo.internal.pytorch;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.weights.WeightFile;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells a network's unread weights from the other tensors that a checkpoint holds. */
final class Leftovers {
  /** An optimiser's state, the batches that a BatchNorm has counted, and a loss's class weights. */
  private static final Pattern TRAINING_STATE =
      Pattern.compile(
          "\\bstate\\.\\d+\\.\\w+$|\\bnum_batches_tracked$"
              + "|\\b(criterion|loss(_fn|_func|_function)?)\\.(pos_)?weight$");

  /** The usual names of a single number that records how far training has come. */
  private static final Pattern PROGRESS =
      words("epochs?|steps?|iter(?:ation)?s?|loss|acc(?:uracy)?|lr");

  /** The usual names of a second copy of a network. */
  private static final Pattern COPY = words("ema|swa|avg|averaged?|shadow|best");

  private Leftovers() {}

  /** Returns a pattern that finds one of some words in a key, between dots and underscores. */
  static Pattern words(String alternatives) {
    return Pattern.compile("(?i)(?<![a-z])(?:" + alternatives + ")(?![a-z])");
  }

  /**
   * Returns the unread weights of the network that a recurrent module is in, in the file's order.
   *
   * @param ignored paths at which the user says that there is no part of the network
   */
  static List<String> weights(StateDict recurrent, List<String> ignored) {
    WeightFile file = recurrent.file();
    List<String> unused = recurrent.unused();
    Set<String> others = new HashSet<>(recurrent.used().keySet());
    for (String path : ignored) {
      List<String> keys = Keys.under(unused, path);
      if (keys.isEmpty()) {
        throw new InvalidDataException(
            "there is nothing to ignore at \"" + path + "\", among " + Keys.listed(unused));
      }
      others.addAll(keys);
    }
    others.addAll(copies(recurrent));
    // A state dict is a dict with a layer in it. What lies beside one, such as the best loss or the
    // state of a random generator, is not part of the network.
    Set<String> stateDicts =
        file.names().stream()
            .filter(Leftovers::isOfLayer)
            .map(file::container)
            .collect(Collectors.toSet());
    return file.names().stream()
        .filter(key -> !others.contains(key) && prefixes(key).anyMatch(stateDicts::contains))
        .filter(key -> !TRAINING_STATE.matcher(key).find() && !isCounter(file, key))
        .toList();
  }

  /**
   * Returns the keys of other copies of the network, such as {@code model_ema.fc.weight} beside
   * {@code model.fc.weight}. Equal shapes don't tell a copy from a second layer, so one of the two
   * must be named like a copy.
   */
  private static Set<String> copies(StateDict recurrent) {
    Set<String> keys = recurrent.file().names();
    Set<String> modules = Keys.prefixes(keys, Keys.MODULE);
    modules.addAll(Keys.prefixes(keys, Keys.CELL));
    Set<String> copies = new HashSet<>();
    for (String module : modules) {
      String own = recurrent.prefix();
      String other = module;
      while (!own.isEmpty() && !other.isEmpty() && lastPart(own).equals(lastPart(other))) {
        own = Keys.parent(Keys.withoutDot(own));
        other = Keys.parent(Keys.withoutDot(other));
      }
      if (!copyName(own).equals(copyName(other))) {
        for (String key : keys) {
          if (key.startsWith(other) && keys.contains(own + key.substring(other.length()))) {
            copies.add(key);
          }
        }
      }
    }
    return copies;
  }

  private static List<String> copyName(String prefix) {
    return COPY.matcher(prefix).results().map(MatchResult::group).toList();
  }

  private static String lastPart(String prefix) {
    return Keys.lastPart(Keys.withoutDot(prefix));
  }

  private static boolean isOfLayer(String key) {
    return Stream.of(Keys.MODULE, Keys.CELL, Keys.WEIGHT, Keys.PACKED)
        .anyMatch(kind -> kind.matcher(key).find());
  }

  /** Returns whether a tensor is a single number that is named like a counter or is no float. */
  private static boolean isCounter(WeightFile file, String key) {
    try {
      if (isOfLayer(key) || file.shape(key).stream().anyMatch(size -> size > 1)) {
        return false;
      }
      file.floats(key);
      return !key.contains(".") && PROGRESS.matcher(key).find();
    } catch (UnsupportedModelException | InvalidDataException notFloat) {
      return true;
    }
  }

  /** Returns the shortest paths that cover some keys, and none that has been read. */
  static List<String> paths(StateDict recurrent, List<String> keys) {
    Set<String> inUse =
        recurrent.used().keySet().stream().flatMap(Leftovers::prefixes).collect(Collectors.toSet());
    return keys.stream()
        .map(key -> prefixes(key).filter(prefix -> !inUse.contains(prefix)).findFirst().orElse(key))
        .map(Keys::withoutDot)
        .distinct()
        .toList();
  }

  /** Returns the prefixes of the modules that a key lies in, from the outermost on. */
  private static Stream<String> prefixes(String key) {
    return IntStream.rangeClosed(0, key.length())
        .filter(end -> end == 0 || key.charAt(end - 1) == '.')
        .mapToObj(end -> key.substring(0, end));
  }
}
