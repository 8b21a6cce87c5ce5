package ai.rondo.internal.trainer;

import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * One parameter of a model.
 *
 * @param copies the constants that hold it, of which the first gives it its name and shape
 * @param modules the paths of the modules that use any of them
 * @param whyFixed why it is left as it is, unless it is trained
 * @param padding the rows of any of the constants that are not to learn
 */
public record Weight(
    List<Ties.Copy> copies,
    List<String> modules,
    Optional<String> whyFixed,
    List<PaddingRows> padding) {
  public boolean frozen() {
    return whyFixed.isPresent();
  }

  /** Returns the numbers of its padding rows. */
  public List<Integer> paddingRows() {
    return padding.stream().flatMap(table -> table.rows().stream()).distinct().toList();
  }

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

  /** Returns the parameter's gradient, from those of its constants that have one. */
  Tensor gradient(Map<String, Tensor> gradients) {
    Tensor total = null;
    for (Ties.Copy copy : copies) {
      Tensor gradient = gradients.get(copy.name());
      if (gradient == null) {
        continue;
      }
      Tensor part = copy.back(gradient, value());
      for (PaddingRows rows : padding) {
        // As in PyTorch, an output layer that is tied to the table still moves its padding row.
        part =
            rows.everyZero() || rows.table().name().equals(copy.name()) ? rows.cleared(part) : part;
      }
      total = total == null ? part : Parameter.sum(total, part, 1);
    }
    return Objects.requireNonNull(total);
  }
}
