package ai.rondo.internal.pytorch;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.weights.WeightFile;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The layers before and after a recurrent module.
 *
 * @param embedding the table [vocabulary,size], if one was asked for
 * @param suggestion what would complete the network, if neither an embedding nor a head was asked
 *     for
 */
public record OuterLayers(
    @Nullable Tensor embedding, List<Head.Layer> head, Suggestion suggestion) {
  /**
   * Reads the layers that were asked for. If there are any, they must complete the network.
   *
   * @param inputSize the number of features that the recurrent module takes
   * @param outputSize the number that it gives
   * @param ignored the paths of weights that may be left over
   */
  public static OuterLayers read(
      StateDict recurrent,
      int inputSize,
      int outputSize,
      @Nullable String embedding,
      @Nullable String chain,
      List<String> ignored) {
    Tensor table = embedding == null ? null : table(recurrent, embedding, inputSize);
    List<String> weights = Leftovers.weights(recurrent, ignored);
    Suggestion whole = Suggestion.find(recurrent, weights, inputSize, outputSize, table != null);
    if (embedding == null && chain == null) {
      return new OuterLayers(null, List.of(), whole);
    }
    Head head = new Head(recurrent, outputSize);
    try {
      if (chain != null) {
        head.read(chain);
      }
    } catch (InvalidDataException e) {
      throw new InvalidDataException(lines(String.valueOf(e.getMessage()), whole), e);
    }
    List<String> left =
        weights.stream()
            .filter(key -> !recurrent.used().containsKey(key))
            .filter(key -> table == null || !isAlias(recurrent.file(), key, table, head.width()))
            .toList();
    if (!left.isEmpty()) {
      throw new InvalidDataException(
          lines("the model would lack these weights: " + Keys.listed(left), whole)
              + "\nOnly if the output that you want does not depend on them, leave them out with"
              + " StateDictImporter.withIgnored("
              + String.join(
                  ",",
                  Stream.concat(ignored.stream(), Leftovers.paths(recurrent, left).stream())
                      .toList())
              + ")\nA network that is more than an embedding, one recurrent module and a head must"
              + " be exported from PyTorch, with torch.onnx.export.");
    }
    return new OuterLayers(table, head.layers(), Suggestion.NONE);
  }

  private static String lines(String fault, Suggestion whole) {
    return fault + whole.advice().map(advice -> "\n" + advice).orElse("");
  }

  private static Tensor table(StateDict recurrent, String path, int inputSize) {
    StateDict keys =
        recurrent.sibling(
            path,
            "the embedding is \"" + path + "\", expected the path of one module with a weight");
    Tensor table = keys.takeMatrix(inputSize, "the recurrent module takes");
    keys.refuse("", "an nn.Embedding has only a weight");
    return table;
  }

  /**
   * Returns whether a key is only a second name for the embedding, as a wrapper for its dropout
   * gives it. One that fits after the head may be a tied decoder, which is a layer of its own.
   */
  private static boolean isAlias(WeightFile file, String key, Tensor table, int headWidth) {
    int[] shape = table.shape();
    return shape[1] != headWidth
        && file.shape(key).equals(List.of((long) shape[0], (long) shape[1]))
        && file.floats(key).equals(table);
  }
}
