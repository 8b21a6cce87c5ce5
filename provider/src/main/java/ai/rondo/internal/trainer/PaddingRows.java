package ai.rondo.internal.trainer;

import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The all-zero rows of an embedding. PyTorch's {@code padding_idx} keeps such a row from learning,
 * and leaves no other trace in the exported file.
 *
 * @param table the constant that a Gather node picks rows of
 * @param rows the numbers of its zero rows
 */
record PaddingRows(Ties.Copy table, List<Integer> rows) {
  /** Finds a constant's padding rows. It has none unless it is an embedding. */
  static PaddingRows of(Ties.Copy table, WeightUses uses) {
    Tensor value = table.value();
    int[] shape = value.shape();
    boolean embedding =
        shape.length == 2
            && !Ties.isTrivial(value)
            && uses.direct(table.name()).stream()
                .anyMatch(
                    use ->
                        use.node().operator().equals("Gather")
                            && Nodes.integer(use.node(), "axis", 0) == 0);
    Object elements = Parameter.elements(value);
    return new PaddingRows(
        table,
        IntStream.range(0, embedding ? shape[0] : 0)
            .filter(
                row ->
                    IntStream.range(row * shape[1], (row + 1) * shape[1])
                        .allMatch(i -> Storage.get(elements, i) == 0))
            .boxed()
            .toList());
  }

  /** Returns the gradient of the weight that the table is a copy of, with zeros for these rows. */
  Tensor cleared(Tensor gradient) {
    Tensor copy = table.from(Parameter.sum(gradient, gradient, 0));
    int width = copy.shape()[1];
    for (int row : rows) {
      for (int i = row * width; i < (row + 1) * width; i++) {
        Storage.set(Parameter.elements(copy), i, 0);
      }
    }
    return table.back(copy, gradient);
  }
}
