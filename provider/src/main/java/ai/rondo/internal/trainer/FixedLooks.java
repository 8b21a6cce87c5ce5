package ai.rondo.internal.trainer;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the constants that are used as weights are, but look as if they were computed and never
 * learned. No file says which they are, so these are guesses, to warn with.
 */
final class FixedLooks {
  /**
   * A line is a row or a column of a matrix. One shorter than this may have a pattern by chance.
   */
  private static final int LEAST_LINE = 7;

  /** How far a symmetric line may be off, as a share of its largest element. */
  private static final double TOLERANCE = 1e-3;

  /** What rounding leaves in a line that should be zero, as a share of the largest of all. */
  private static final double ROUNDING = 1e-9;

  private static final Set<String> SCALING = Set.of("Add", "Div", "Mul", "Sub");

  private FixedLooks() {}

  /** Returns, for each of a normalized graph's weights that looks fixed, what it looks like. */
  static Map<String, String> in(Graph graph, Map<String, Tensor> weights, WeightUses uses) {
    Map<String, String> looks = new HashMap<>();
    IdentityHashMap<Node, List<String>> used = new IdentityHashMap<>();
    weights.forEach(
        (name, value) -> {
          patternOf(value).ifPresent(look -> looks.put(name, look));
          for (WeightUses.Use use : uses.of(name)) {
            used.computeIfAbsent(use.node(), node -> new ArrayList<>()).add(name);
          }
        });
    // These values are computed from the model's inputs without any learned weight.
    Set<String> raw = new HashSet<>(Graphs.names(Inputs.required(graph)));
    Set<String> learned = new HashSet<>();
    for (Node node : Graphs.allNodes(graph)) {
      List<String> own = used.getOrDefault(node, List.of());
      List<String> reads = Nodes.readsShapeOnly(node) ? List.of() : Graphs.reads(node);
      boolean fromRaw = Collections.disjoint(learned, reads) && !Collections.disjoint(raw, reads);
      if (fromRaw && SCALING.contains(node.operator())) {
        own.forEach(name -> looks.putIfAbsent(name, "the mean or scale of an input"));
      }
      if (!Collections.disjoint(learned, reads)
          || !looks.keySet().containsAll(own)
          || !Graphs.subgraphs(node).isEmpty()) {
        learned.addAll(node.outputs());
      } else if (fromRaw) {
        raw.addAll(node.outputs());
      }
    }
    return looks;
  }

  private static Optional<String> patternOf(Tensor value) {
    Tensor plain = Ties.squeezed(value);
    int rank = plain.shape().length;
    if (rank == 0 || Ties.isTrivial(plain)) {
      return Optional.empty();
    }
    for (Tensor lines : rank == 2 ? List.of(plain, Ties.transpose(plain)) : List.of(plain)) {
      int length = lines.shape()[rank - 1];
      if (length < LEAST_LINE) {
        continue;
      }
      double[] all = lines.toDoubleArray();
      double noise = ROUNDING * largest(all);
      boolean symmetric = true;
      boolean banded = rank == 2;
      for (int at = 0; at < all.length && (symmetric || banded); at += length) {
        double[] line = Arrays.copyOfRange(all, at, at + length);
        symmetric &= isSymmetric(line, noise);
        banded &= isBand(line);
      }
      if (symmetric || banded) {
        return Optional.of(banded ? "a filter bank" : rank == 1 ? "a window" : "a Fourier basis");
      }
    }
    return Optional.empty();
  }

  /**
   * Returns whether a line is even or odd about its middle, as windows and windowed sinusoids are.
   * A periodic one leaves its first element out of that.
   */
  private static boolean isSymmetric(double[] line, double noise) {
    double bound = TOLERANCE * largest(line) + noise;
    for (int first = 0; first <= 1; first++) {
      for (int sign = -1; sign <= 1; sign += 2) {
        int low = first;
        int high = line.length - 1;
        while (low < high && Math.abs(line[low] - sign * line[high]) <= bound) {
          low++;
          high--;
        }
        if (low >= high) {
          return true;
        }
      }
    }
    return false;
  }

  private static double largest(double[] values) {
    return Arrays.stream(values).map(Math::abs).max().orElse(0);
  }

  /** Returns whether a line is zero but for positive numbers within one stretch of half of it. */
  private static boolean isBand(double[] line) {
    int first = -1;
    for (int i = 0; i < line.length; i++) {
      first = first < 0 && line[i] != 0 ? i : first;
      if (line[i] < 0 || (line[i] != 0 && i - first >= line.length / 2)) {
        return false;
      }
    }
    return true;
  }
}
