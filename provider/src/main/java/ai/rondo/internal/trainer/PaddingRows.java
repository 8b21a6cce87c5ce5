package ai.rondo.internal.trainer;

import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * The rows of an embedding that don't learn. PyTorch's {@code padding_idx} names one. Where the
 * file doesn't record that, the first all-zero row is the only trace of it.
 *
 * @param table the constant that a Gather node picks rows of
 * @param rows the numbers of those rows
 * @param everyZero whether the caller has asked for every all-zero row to stay so
 */
record PaddingRows(Ties.Copy table, List<Integer> rows, boolean everyZero) {
  /** Finds a constant's padding rows. It has none unless it is an embedding. */
  static PaddingRows of(Ties.Copy table, WeightUses uses, boolean everyZero) {
    Tensor value = table.value();
    int[] shape = value.shape();
    Optional<Node> gather =
        uses.direct(table.name()).stream()
            .map(WeightUses.Use::node)
            .filter(
                node ->
                    node.operator().equals("Gather")
                        && Nodes.integer(node, "axis", 0) == 0
                        && shape.length == 2)
            .findFirst();
    Optional<Integer> index = gather.flatMap(ExportRecord::paddingIndex);
    Set<Integer> rows = new TreeSet<>();
    index.filter(row -> row >= 0 && row < shape[0]).ifPresent(rows::add);
    if (gather.isPresent() && (everyZero || index.isEmpty()) && !Ties.isTrivial(value)) {
      Object elements = Parameter.elements(value);
      IntStream.range(0, shape[0])
          .filter(
              row ->
                  IntStream.range(row * shape[1], (row + 1) * shape[1])
                      .allMatch(i -> Storage.get(elements, i) == 0))
          .limit(everyZero ? shape[0] : 1)
          .forEach(rows::add);
    }
    return new PaddingRows(table, List.copyOf(rows), everyZero);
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
