package ai.rondo.internal.pytorch;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.weights.WeightFile;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A file in which each weight has the key under which its module uses it, wherever it is stored.
 *
 * <p>Weight dropout keeps the true {@code weight_hh_l0} as {@code weight_hh_l0_raw}, on the module
 * or on a wrapper around it. Anything under the plain key is a stale copy from the last training
 * step, with elements dropped. And safetensors stores tied weights once, with the other key in its
 * metadata.
 */
final class EffectiveWeights implements WeightFile {
  private static final String RAW = "_raw";
  private static final Pattern RAW_NAME = Pattern.compile("(weight|bias)\\w*" + RAW);

  private final WeightFile file;

  /** Where each weight is stored. */
  private final Map<String, String> sources = new LinkedHashMap<>();

  /** The {@code _raw} key that belongs to each stale copy. */
  private final Map<String, String> stale = new HashMap<>();

  EffectiveWeights(WeightFile file) {
    this.file = file;
    List<String> plain = file.names().stream().filter(key -> !isRaw(key)).toList();
    Set<String> modules = plain.stream().map(Keys::parent).collect(Collectors.toSet());
    Set<String> recurrent = Keys.prefixes(plain, Keys.MODULE);
    recurrent.addAll(Keys.prefixes(plain, Keys.CELL));
    Map<String, List<String>> recurrentChildren =
        recurrent.stream().collect(Collectors.groupingBy(own -> Keys.parent(Keys.withoutDot(own))));
    for (String key : file.names()) {
      if (isRaw(key)) {
        String name = Keys.lastPart(key.substring(0, key.length() - RAW.length()));
        String holder = Keys.parent(key);
        List<String> owners;
        if (modules.contains(holder + Keys.WRAPPED) && !recurrent.contains(holder)) {
          owners = List.of(holder + Keys.WRAPPED);
        } else if (name.matches("\\w+_(ih|hh|hr).*") && !recurrent.contains(holder)) {
          owners = recurrentChildren.getOrDefault(holder, List.of(holder));
        } else {
          owners = List.of(holder);
        }
        if (owners.size() > 1) {
          throw new UnsupportedModelException(
              "cannot import \""
                  + key
                  + "\": it may belong to any of "
                  + Keys.paths(owners)
                  + ". Store it under that module's own key, and save the state dict again");
        }
        String weight = owners.get(0) + name;
        sources.put(weight, key);
        if (file.names().contains(weight)) {
          stale.put(weight, key);
        }
      } else {
        sources.putIfAbsent(key, key);
      }
    }
    file.metadata()
        .forEach(
            (key, kept) -> {
              if (Keys.WEIGHT.matcher(key).find() && sources.containsKey(kept)) {
                sources.putIfAbsent(key, source(kept));
              }
            });
  }

  private static boolean isRaw(String key) {
    return RAW_NAME.matcher(Keys.lastPart(key)).matches();
  }

  private String source(String name) {
    return Objects.requireNonNull(sources.get(name));
  }

  @Override
  public Set<String> names() {
    return sources.keySet();
  }

  @Override
  public boolean isInSavedOrder() {
    return file.isInSavedOrder();
  }

  @Override
  public String container(String name) {
    return file.container(source(name));
  }

  @Override
  public List<Long> shape(String name) {
    return file.shape(source(name));
  }

  @Override
  public Tensor floats(String name) {
    String source = source(name);
    Tensor value = file.floats(source);
    // A network that holds a module both by itself and in a wrapper saves the stale copy twice.
    for (Map.Entry<String, String> copy : stale.entrySet()) {
      if (Keys.lastPart(copy.getKey()).equals(Keys.lastPart(source))
          && file.shape(copy.getKey()).equals(file.shape(source))
          && file.floats(copy.getKey()).equals(value)) {
        return file.floats(copy.getValue());
      }
    }
    return value;
  }

  @Override
  public void close() {
    file.close();
  }
}
