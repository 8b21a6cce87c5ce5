package ai.rondo.internal.fit;

import ai.rondo.data.Batch;
import ai.rondo.data.Dataset;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Target;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** Samples that lie along one axis of each of several arrays. A scalar is the same for all. */
public final class ArrayDataset implements Dataset {
  private final BatchLayout layout;
  private final Map<String, Tensor> inputs = new LinkedHashMap<>();
  private final Map<String, Integer> axes = new HashMap<>();
  private final Map<String, TargetArrays> targets = new LinkedHashMap<>();
  private final int size;

  /** Whether the samples are windows of a series. */
  private final boolean overlapping;

  /**
   * Pairs inputs with targets.
   *
   * @param targets each under the layout of the value that it is for
   * @param notes is told how each array is read
   */
  public ArrayDataset(
      Map<String, Tensor> inputs, Map<BatchLayout, Target> targets, Consumer<String> notes) {
    layout =
        targets.keySet().stream()
            .findFirst()
            .orElseThrow(
                () -> new InvalidDataException("there is no target, expected at least one"));
    inputs.forEach((name, array) -> this.inputs.put(name, layout.converted(name, array)));
    targets.forEach(
        (own, target) -> {
          String name = own.output().name();
          String title = targets.size() == 1 ? "the target" : "the target of \"" + name + "\"";
          this.targets.put(name, new TargetArrays(own, target, title));
        });
    size = this.targets.values().iterator().next().size();
    for (TargetArrays target : this.targets.values()) {
      checkCount(target.describe(), target.size(), notes);
    }
    inputs.forEach(
        (name, array) -> {
          ValueInfo input = layout.input(name);
          if (array.size() == 1 && size != 1) {
            return;
          }
          int axis = layout.axis(input, array.shape());
          int count = array.shape().length == 0 ? 1 : array.shape()[axis];
          String found =
              "input \"" + name + "\" " + array + " has " + count + " samples along axis " + axis;
          checkCount(found, count, notes);
          axes.put(name, axis);
        });
    layout.noteZeros(inputs.keySet(), notes);
    overlapping =
        inputs.entrySet().stream()
            .anyMatch(
                array ->
                    axes.containsKey(array.getKey())
                        && Overlap.neighbours(array.getValue(), axes.get(array.getKey())) > 0);
    if (overlapping) {
      notes.accept(
          "the samples overlap as windows of a series do, so they are not split at random");
    }
  }

  private void checkCount(String found, int count, Consumer<String> notes) {
    if (count != size) {
      throw new InvalidDataException(
          found
              + ", expected the target's "
              + size
              + "; Datasets.withBatchAxis names another axis");
    }
    notes.accept(found);
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public Split split(int heldOut, long seed) {
    if (heldOut == 0) {
      return split(0);
    }
    TargetArrays first = targets.values().iterator().next();
    Strata strata = new Strata(size, sample -> first.of(new int[] {sample}).values());
    if (!overlapping) {
      return strata.atRandom(heldOut, seed);
    }
    int gap = targets.values().stream().mapToInt(TargetArrays::neighbours).max().orElse(0);
    if (gap == 0 && strata.areClassesInBlocks()) {
      return strata.atEnds(heldOut, seed);
    }
    // Training leaves out the samples whose targets reach into the held-out ones.
    return new Split(split(heldOut + gap).training(), split(heldOut).validation());
  }

  @Override
  public Batch batch(int[] samples) {
    Map<String, Tensor> cut = new HashMap<>(inputs);
    axes.forEach(
        (name, axis) ->
            cut.computeIfPresent(name, (key, array) -> Slices.take(array, axis, samples)));
    Map<String, Tensor> fed = layout.completed(cut);
    Map<String, Target> wanted = new LinkedHashMap<>();
    targets.forEach((name, target) -> wanted.put(name, target.of(samples)));
    // A lone target goes to whichever value the trainer is for.
    return wanted.size() == 1
        ? new Batch(fed, wanted.values().iterator().next())
        : new Batch(fed, wanted);
  }

  @Override
  public OptionalInt fixedBatchSize() {
    return inputs.entrySet().stream()
        .filter(array -> array.getValue().size() > 1)
        .flatMapToInt(
            array ->
                layout.fixedBatch(layout.input(array.getKey()), array.getValue().shape()).stream())
        .findFirst();
  }
}
