package ai.rondo.internal.trainer;

import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * One parameter of a model, and the constants that hold it.
 *
 * @param name the constant that stands for it
 * @param value that constant's value in the model
 * @param copies the other constants
 * @param modules the paths of the modules that use any of them
 * @param frozen whether it is left as it is
 * @param keptZero the rows of any of the constants that are not to learn
 */
public record Weight(
    String name,
    Tensor value,
    List<Ties.Copy> copies,
    List<String> modules,
    boolean frozen,
    List<PaddingRows> keptZero) {
  /** Returns the names of the other constants. */
  public List<String> copyNames() {
    return copies.stream().map(Ties.Copy::name).toList();
  }

  /** Returns the names of all its constants. */
  List<String> constants() {
    return Stream.concat(Stream.of(name), copyNames().stream()).toList();
  }

  /** Gives each of its constants the value that goes with one of the parameter. */
  void spread(Tensor current, Map<String, Tensor> constants) {
    constants.put(name, current);
    copies.forEach(copy -> constants.put(copy.name(), copy.from(current)));
  }

  /** Returns the parameter's gradient, from those of its constants. */
  Tensor gradient(Map<String, Tensor> gradients) {
    Tensor total = Objects.requireNonNull(gradients.get(name));
    for (Ties.Copy copy : copies) {
      Tensor part = Objects.requireNonNull(gradients.get(copy.name()));
      total = Parameter.sum(total, copy.back(part, value), 1);
    }
    for (PaddingRows padding : keptZero) {
      Ties.Copy table =
          copies.stream()
              .filter(copy -> copy.name().equals(padding.table()))
              .findFirst()
              .orElse(null);
      total =
          table == null
              ? padding.cleared(total)
              : table.back(padding.cleared(table.from(total)), value);
    }
    return total;
  }
}
