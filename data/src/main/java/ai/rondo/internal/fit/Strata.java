package ai.rondo.internal.fit;

import ai.rondo.data.Dataset;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Splits independent samples at random, so that each class gives the same share of its own. */
final class Strata {
  private Strata() {}

  /**
   * Holds out some samples. With the same seed, fewer held-out samples are a part of more.
   *
   * @param target gives a sample's target. Equal targets are a class, unless most targets differ.
   */
  static Dataset.Split split(int size, IntFunction<Tensor> target, int heldOut, long seed) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, size).boxed().toList());
    // Neighbouring seeds would start java.util.Random on nearly the same number.
    Collections.shuffle(order, new Random(new SplittableRandom(seed).nextLong()));
    Map<Integer, List<Integer>> classes = new HashMap<>();
    boolean labels = true;
    for (int sample : heldOut == 0 ? List.<Integer>of() : order) {
      Tensor own = target.apply(sample);
      labels &= own.size() == 1 && !own.type().isFloatingPoint();
      classes
          .computeIfAbsent(Arrays.hashCode(own.toDoubleArray()), first -> new ArrayList<>())
          .add(sample);
    }
    if (labels || classes.size() <= size / 2) {
      // A sample's turn is its place within its class, and each class keeps one to learn from.
      double[] turns = new double[size];
      for (List<Integer> members : classes.values()) {
        for (int i = 0; i < members.size(); i++) {
          turns[members.get(i)] = i + 1 == members.size() ? 1 : (i + 0.5) / members.size();
        }
      }
      order.sort(Comparator.comparingDouble(sample -> turns[sample]));
    }
    int count = Math.min(heldOut, size);
    return new Dataset.Split(
        order.stream().skip(count).sorted().toList(),
        order.stream().limit(count).sorted().toList());
  }
}
