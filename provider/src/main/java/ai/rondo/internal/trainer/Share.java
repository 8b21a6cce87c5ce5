package ai.rondo.internal.trainer;

import ai.rondo.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The gradients of one loss, summed over its weighted terms in one batch or several.
 *
 * @param weight the sum of the terms' weights, which is their number if none was given
 * @param sums the gradients, by parameter. Divided by the weight, they are those of the mean.
 */
public record Share(double weight, Map<String, Tensor> sums) {
  /** Returns the sums over this share's terms and another's together. */
  Share plus(Share other) {
    return new Share(weight + other.weight, added(sums, other.sums, 1));
  }

  /** Returns the share whose mean is the sum of the means of some others. */
  static Share sumOfMeans(List<Share> shares) {
    List<Share> counted = shares.stream().filter(share -> share.weight > 0).toList();
    Share total = counted.isEmpty() ? new Share(0, Map.of()) : counted.get(0);
    for (int i = 1; i < counted.size(); i++) {
      Share next = counted.get(i);
      total = new Share(total.weight, added(total.sums, next.sums, total.weight / next.weight));
    }
    return total;
  }

  /** Returns the L2 norm of all the mean's gradients together. */
  double norm() {
    double squares = 0;
    for (Tensor sum : sums.values()) {
      squares += Parameter.sumOfSquares(sum);
    }
    return Math.sqrt(squares) / weight;
  }

  private static Map<String, Tensor> added(
      Map<String, Tensor> first, Map<String, Tensor> second, double factor) {
    Map<String, Tensor> totals = new LinkedHashMap<>(first);
    second.forEach((name, sum) -> totals.merge(name, sum, (a, b) -> Parameter.sum(a, b, factor)));
    return totals;
  }
}
