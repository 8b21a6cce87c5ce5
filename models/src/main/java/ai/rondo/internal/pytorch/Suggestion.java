package ai.rondo.internal.pytorch;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The embedding and the head that together would use every layer around a recurrent module. Both
 * are null if the layers don't form such a chain, or if they form more than one.
 */
public record Suggestion(@Nullable String embedding, @Nullable String head) {
  static final Suggestion NONE = new Suggestion(null, null);

  /** A network with more layers than this is not just a recurrent module and a head. */
  private static final int MAX_LAYERS = 32;

  private static final Pattern INPUT_NAME = Leftovers.words("emb[a-z]*|in|input|pre[a-z]*net");
  private static final Pattern OUTPUT_NAME =
      Leftovers.words("head|fc|linear|dense|mlp|out|output|classifier|regressor|decoder");

  /**
   * A module with weights.
   *
   * @param isMatrix whether it is a linear layer or an embedding, and not a normalisation
   * @param mayPrecede whether it is named like an input layer, or fits before the recurrent module
   *     while nothing shows that it comes after
   */
  private record Layer(
      StateDict keys, long inputs, long outputs, boolean isMatrix, boolean mayPrecede) {
    boolean fitsAsEmbedding(int size) {
      return isMatrix && inputs == size && !keys.has("bias");
    }
  }

  /**
   * Looks for the one arrangement of some weights.
   *
   * @param weights the network's keys outside the recurrent module, in the file's order
   * @param hasEmbedding whether the embedding is known already, and so is not among the weights
   */
  static Suggestion find(
      StateDict recurrent,
      List<String> weights,
      int inputSize,
      int outputSize,
      boolean hasEmbedding) {
    List<String> prefixes = new ArrayList<>(Keys.prefixes(weights, Keys.WEIGHT));
    // A weight outside these modules belongs to a layer of another kind, which a chain would skip.
    if (prefixes.size() > MAX_LAYERS
        || prefixes.contains("")
        || weights.stream().anyMatch(key -> prefixes.stream().noneMatch(key::startsWith))) {
      return NONE;
    }
    List<String> order = List.copyOf(recurrent.file().names());
    boolean ordered = recurrent.file().isInSavedOrder();
    prefixes.sort(
        ordered
            ? Comparator.comparingInt(prefix -> position(order, prefix))
            : Comparator.comparing(Suggestion::withPaddedNumbers));
    List<Layer> layers = new ArrayList<>();
    for (String prefix : prefixes) {
      StateDict keys = recurrent.at(prefix);
      List<Long> shape = keys.weightShape();
      boolean isInput = INPUT_NAME.matcher(Keys.lastPart(keys.path())).find();
      boolean early =
          ordered
              ? position(order, prefix) < position(order, recurrent.prefix())
              : !OUTPUT_NAME.matcher(prefix).find();
      if (shape.size() == 1 && Head.isNormalization(keys)) {
        long size = shape.get(0);
        layers.add(new Layer(keys, size, size, false, isInput || (early && size == inputSize)));
      } else if (shape.size() == 2) {
        boolean fits =
            shape.get(0) == inputSize || (shape.get(1) == inputSize && !keys.has("bias"));
        layers.add(new Layer(keys, shape.get(1), shape.get(0), true, isInput || (early && fits)));
      } else if (shape.size() != 1 || !isLaterInSequential(keys)) {
        // A lone vector in an nn.Sequential is a PReLU, for which the chain has a placeholder.
        return NONE;
      }
    }
    List<Suggestion> found = new ArrayList<>();
    arrange(null, layers, outputSize).ifPresent(found::add);
    for (Layer table : layers) {
      if (!hasEmbedding && table.fitsAsEmbedding(inputSize)) {
        List<Layer> rest = layers.stream().filter(layer -> !layer.equals(table)).toList();
        arrange(table.keys.path(), rest, outputSize).ifPresent(found::add);
      }
    }
    return found.size() == 1 ? found.get(0) : NONE;
  }

  private static int position(List<String> keys, String prefix) {
    return (int) keys.stream().takeWhile(key -> !key.startsWith(prefix)).count();
  }

  /** Makes {@code head.3} sort before {@code head.10}. */
  private static String withPaddedNumbers(String prefix) {
    return Pattern.compile("\\d+")
        .matcher(prefix)
        .replaceAll(
            digits -> "0".repeat(Math.max(0, 9 - digits.group().length())) + digits.group());
  }

  /** Chains all the layers, in their own order if their sizes allow it, and else by their sizes. */
  private static Optional<Suggestion> arrange(
      @Nullable String embedding, List<Layer> layers, int width) {
    if (layers.stream().anyMatch(Layer::mayPrecede)) {
      return Optional.empty();
    }
    List<Layer> keepingWidthFirst =
        layers.stream()
            .sorted(Comparator.comparing(layer -> layer.inputs != layer.outputs))
            .toList();
    return chain(layers, width)
        .or(() -> chain(keepingWidthFirst, width))
        .map(chain -> new Suggestion(embedding, chain.isEmpty() ? null : chain));
  }

  /**
   * Takes the first layer that fits, again and again. Returns nothing unless that takes them all.
   */
  private static Optional<String> chain(List<Layer> layers, long firstWidth) {
    List<Layer> rest = new ArrayList<>(layers);
    List<String> items = new ArrayList<>();
    for (long width = firstWidth; !rest.isEmpty(); ) {
      int next = rest.stream().map(Layer::inputs).toList().indexOf(width);
      if (next < 0) {
        return Optional.empty();
      }
      Layer layer = rest.remove(next);
      if (!items.isEmpty() || isLaterInSequential(layer.keys)) {
        items.add(Head.PLACEHOLDER);
      }
      items.add(layer.keys.path());
      width = layer.outputs;
    }
    return Optional.of(String.join(",", items));
  }

  /** Returns whether something comes before a module in its nn.Sequential, as in {@code head.1}. */
  private static boolean isLaterInSequential(StateDict module) {
    return Keys.lastPart(module.path()).matches("[1-9]\\d*");
  }

  /** Says how to follow the suggestion, if there is one. */
  public Optional<String> advice() {
    List<String> options =
        Stream.concat(
                Stream.ofNullable(embedding)
                    .map(path -> "StateDictImporter.withEmbedding(" + path + ")"),
                Stream.ofNullable(head).map(chain -> "StateDictImporter.withHead(" + chain + ")"))
            .toList();
    if (options.isEmpty()) {
      return Optional.empty();
    }
    String advice = "The other layers fit as " + String.join(" ", options);
    if (head != null && head.contains(Head.PLACEHOLDER)) {
      advice +=
          "\nCheck their order against forward, and replace each "
              + Head.PLACEHOLDER
              + " with what it applies there, such as relu, or with none.";
    }
    if (head != null) {
      advice +=
          "\n"
              + "Check that forward applies this head after the recurrent module, and add any"
              + " activation that it has at either end.";
    }
    return Optional.of(advice);
  }
}
