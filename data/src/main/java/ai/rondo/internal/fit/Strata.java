package ai.rondo.internal.fit;

import ai.rondo.data.Dataset;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Groups samples with equal targets, and splits them so that each group gives the same share of its
 * own. With the same seed, fewer held-out samples are a part of more.
 */
final class Strata {
  /** Classes are stored in blocks if a label stays for this many samples on average. */
  private static final int SHORTEST_BLOCK = 4;

  /** A hash of each sample's target. */
  private final int[] keys;

  /** Whether every target is the label of a class. */
  private final boolean labels;

  Strata(int size, IntFunction<Tensor> target) {
    keys = new int[size];
    boolean all = true;
    for (int sample = 0; sample < size; sample++) {
      Tensor own = target.apply(sample);
      keys[sample] = Arrays.hashCode(own.toDoubleArray());
      all &= isLabel(own);
    }
    labels = all;
  }

  /** A label is one integer, or else zeros with at most one 1 among them. */
  private static boolean isLabel(Tensor target) {
    double[] values = target.toDoubleArray();
    return (values.length == 1 && !target.type().isFloatingPoint())
        || (Arrays.stream(values).allMatch(value -> value == 0 || value == 1)
            && Arrays.stream(values).sum() <= 1);
  }

  /** Returns whether the targets are classes whose samples are mostly stored together. */
  boolean areClassesInBlocks() {
    long changes = IntStream.range(1, keys.length).filter(i -> keys[i] != keys[i - 1]).count();
    return labels && (changes + 1) * SHORTEST_BLOCK <= keys.length;
  }

  /** Holds out a random part of each group. */
  Dataset.Split atRandom(int heldOut, long seed) {
    List<Integer> order = lastFirst();
    Random random = random(seed);
    Collections.shuffle(order, random);
    return split(order, heldOut, random);
  }

  /** Holds out the last samples of each group. */
  Dataset.Split atEnds(int heldOut, long seed) {
    return split(lastFirst(), heldOut, random(seed));
  }

  private List<Integer> lastFirst() {
    return new ArrayList<>(
        IntStream.range(0, keys.length).mapToObj(i -> keys.length - 1 - i).toList());
  }

  /** Neighbouring seeds would start java.util.Random on nearly the same number. */
  private static Random random(long seed) {
    return new Random(new SplittableRandom(seed).nextLong());
  }

  /**
   * A sample's turn is its place within its group, as a share of the group. Each group starts at a
   * random offset, so that a rare target is as likely to be held out as a common one. A class keeps
   * one sample to learn from.
   */
  private Dataset.Split split(List<Integer> order, int heldOut, Random random) {
    Map<Integer, List<Integer>> groups = new LinkedHashMap<>();
    order.forEach(
        sample -> groups.computeIfAbsent(keys[sample], first -> new ArrayList<>()).add(sample));
    double[] turns = new double[keys.length];
    for (List<Integer> members : groups.values()) {
      double offset = random.nextDouble();
      for (int i = 0; i < members.size(); i++) {
        boolean kept = labels && i + 1 == members.size();
        turns[members.get(i)] = kept ? 1 : (i + offset) / members.size();
      }
    }
    order.sort(Comparator.comparingDouble(sample -> turns[sample]));
    return new Dataset.Split(
        order.stream().skip(heldOut).sorted().toList(),
        order.stream().limit(heldOut).sorted().toList());
  }
}
