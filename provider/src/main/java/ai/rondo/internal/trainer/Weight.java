package ai.rondo.internal.trainer;

import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One parameter of a model.
 *
 * @param copies the constants that hold it, of which the first gives it its name and shape
 * @param modules the paths of the modules that use any of them
 * @param frozen whether it is left as it is
 * @param keptZero the rows of any of the constants that are not to learn
 */
public record Weight(
    List<Ties.Copy> copies, List<String> modules, boolean frozen, List<PaddingRows> keptZero) {
  public String name() {
    return copies.get(0).name();
  }

  /** Returns its value in the model. */
  public Tensor value() {
    return copies.get(0).value();
  }

  /** Returns the names of all its constants. */
  public List<String> names() {
    return copies.stream().map(Ties.Copy::name).toList();
  }

  /** Returns the parameter's gradient, from those of its constants. */
  Tensor gradient(Map<String, Tensor> gradients) {
    Tensor total =
        copies.stream()
            .map(copy -> copy.back(Objects.requireNonNull(gradients.get(copy.name())), value()))
            .reduce((sum, part) -> Parameter.sum(sum, part, 1))
            .orElseThrow();
    for (PaddingRows padding : keptZero) {
      total = padding.cleared(total);
    }
    return total;
  }
}
