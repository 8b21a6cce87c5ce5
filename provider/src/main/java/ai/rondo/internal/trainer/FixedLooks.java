package ai.rondo.internal.trainer;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.schema.Description;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Finds the constants that are used as weights are, but look as if they were computed and never
 * learned. This decides where the file doesn't say which tensors are buffers.
 */
final class FixedLooks {
  /**
   * A line is a row or a column of a matrix. One shorter than this may have a pattern by chance.
   */
  private static final int LEAST_LINE = 7;

  /** How far a symmetric line may be off, as a share of the spread of all elements. */
  private static final double TOLERANCE = 1e-3;

  private static final Set<String> SCALING = Set.of("Add", "Div", "Mul", "Sub");

  /** What follows these has lost the input's scale, and a gain or bias there is a layer norm's. */
  private static final Set<String> NORMALIZING =
      Set.of(
          "GlobalAveragePool", "InstanceNormalization", "MeanVarianceNormalization", "ReduceMean");

  /** The usual names of what is learned, even where it is applied straight to an input. */
  private static final Pattern LEARNED_NAME =
      Pattern.compile("(?i)weight|bias|gain|gamma|beta|alpha|emb|token|^pos|^pe$");

  /** A number this far below 0 is added to a score to mask it. */
  private static final double MASKING = -1e4;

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
    // For each value that no learned weight has touched, the constants that have scaled it.
    Map<String, Set<String>> raw = new HashMap<>();
    Graphs.names(Inputs.required(graph)).forEach(input -> raw.put(input, Set.of()));
    Set<String> learned = new HashSet<>();
    for (Node node : Graphs.allNodes(graph)) {
      List<String> own = new ArrayList<>(used.getOrDefault(node, List.of()));
      own.removeIf(looks::containsKey);
      List<String> reads = Nodes.readsShapeOnly(node) ? List.of() : Graphs.reads(node);
      Set<String> scales = new HashSet<>();
      reads.forEach(read -> scales.addAll(raw.getOrDefault(read, Set.of())));
      boolean fromRaw =
          Collections.disjoint(learned, reads) && reads.stream().anyMatch(raw::containsKey);
      boolean layer =
          !Graphs.subgraphs(node).isEmpty()
              || (!own.isEmpty() && !(fromRaw && SCALING.contains(node.operator())));
      if (layer) {
        // A scaled input that goes around all layers, as in a skip connection, is not normalised.
        scales.forEach(name -> looks.put(name, "the mean or scale of an input"));
      }
      boolean normalizes = NORMALIZING.contains(node.operator());
      if (layer || normalizes || !Collections.disjoint(learned, reads)) {
        learned.addAll(node.outputs());
      }
      // A scaled input may be joined with an embedding on its way to the first layer.
      if (!layer
          && (fromRaw || node.operator().equals("Concat") || Description.of(node).rearranges())
          && reads.stream().anyMatch(raw::containsKey)) {
        own.stream().filter(name -> !isNamedAsLearned(name, node)).forEach(scales::add);
        node.outputs().forEach(output -> raw.put(output, scales));
      }
    }
    return looks;
  }

  private static boolean isNamedAsLearned(String constant, Node user) {
    return LEARNED_NAME.matcher(ModulePaths.lastPart(constant)).find()
        || user.name().matches("(?i).*(layer|batch)_?norm.*");
  }

  private static Optional<String> patternOf(Tensor value) {
    Tensor plain = Ties.squeezed(value);
    int rank = plain.shape().length;
    if (Ties.isTrivial(plain)) {
      return Optional.of("a mask")
          .filter(
              look -> rank > 0 && Arrays.stream(plain.toDoubleArray()).anyMatch(x -> x <= MASKING));
    }
    if (rank == 2 && isPositionTable(plain)) {
      return Optional.of("a table of sinusoidal positions");
    }
    for (Tensor lines : rank == 2 ? List.of(plain, Ties.transpose(plain)) : List.of(plain)) {
      int length = lines.shape()[rank - 1];
      if (length < LEAST_LINE) {
        continue;
      }
      double[] all = lines.toDoubleArray();
      // A gain that has barely left 1 is symmetric within its size, but not within its spread.
      DoubleSummaryStatistics range = Arrays.stream(all).summaryStatistics();
      double bound = TOLERANCE * (range.getMax() - range.getMin());
      boolean symmetric = true;
      boolean banded = rank == 2;
      for (int at = 0; at < all.length && (symmetric || banded); at += length) {
        double[] line = Arrays.copyOfRange(all, at, at + length);
        symmetric &= isSymmetric(line, bound);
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
  private static boolean isSymmetric(double[] line, double bound) {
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

  /**
   * Returns whether the first row holds sin 0 and cos 0 equally often, and all rows are as long.
   */
  private static boolean isPositionTable(Tensor table) {
    int width = table.shape()[1];
    double[] all = table.toDoubleArray();
    for (int at = 0; at < all.length; at += width) {
      double squares = Arrays.stream(all, at, at + width).map(x -> x * x).sum();
      if (Math.abs(2 * squares - width) > TOLERANCE * width) {
        return false;
      }
    }
    return Arrays.stream(all, 0, width).allMatch(x -> x == 0 || x == 1);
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
