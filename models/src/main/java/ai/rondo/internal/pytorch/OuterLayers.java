package ai.rondo.internal.pytorch;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.network.Weight;
import ai.rondo.tensor.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the nn.Embedding before a recurrent module, and the nn.Linear after it. */
public final class OuterLayers {
  /**
   * An nn.Linear.
   *
   * @param weight [outputs,inputs]
   * @param bias [outputs], if it has one
   */
  public record Linear(Tensor weight, @Nullable Tensor bias) {}

  private final StateDict recurrent;
  private final int inputSize;
  private final int outputSize;

  /** Starts from a recurrent module, and the number of features that it takes and gives. */
  public OuterLayers(StateDict recurrent, int inputSize, int outputSize) {
    this.recurrent = recurrent;
    this.inputSize = inputSize;
    this.outputSize = outputSize;
  }

  /** Returns the table [vocabulary,size] of the embedding at a path. */
  public Tensor embedding(String path) {
    StateDict keys = recurrent.sibling("embedding", path);
    Tensor table = matrix(keys, inputSize, "takes");
    keys.refuse("", "an nn.Embedding has only a weight");
    return table;
  }

  /** Returns the linear layer at a path. */
  public Linear head(String path) {
    StateDict keys = recurrent.sibling("head", path);
    Linear head =
        new Linear(matrix(keys, outputSize, "gives"), keys.has("bias") ? keys.take("bias") : null);
    keys.refuse("", "an nn.Linear has only a weight and a bias");
    return head;
  }

  /** Returns the paths of unread modules that would fit as the embedding. */
  public List<String> likelyEmbeddings() {
    return recurrent.unusedMatrices(inputSize).stream()
        .filter(path -> !recurrent.unused().contains(path + ".bias"))
        .toList();
  }

  /** Returns the paths of unread modules that would fit as the head. */
  public List<String> likelyHeads() {
    return recurrent.unusedMatrices(outputSize);
  }

  private static Tensor matrix(StateDict keys, int columns, String verb) {
    keys.refuse(
        "weight_(orig|mask|u)$|parametrizations\\.weight\\.(original$|\\d)",
        RecurrentModules.REPARAMETRISED);
    Weight weight = keys.takeWeight("", "weight");
    if (weight.columns() != columns) {
      throw new InvalidDataException(
          "the weight of \""
              + keys.prefix()
              + "\" is "
              + weight.values()
              + ", expected "
              + columns
              + " columns, as the recurrent module "
              + verb
              + " that many features");
    }
    return weight.plain();
  }
}
