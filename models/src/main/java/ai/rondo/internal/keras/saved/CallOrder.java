package ai.rondo.internal.keras.saved;

import ai.rondo.internal.keras.saved.Operand.Source;
import ai.rondo.internal.keras.saved.Topology.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Puts the calls of a functional model in the very order in which Keras makes them. That matters
 * for MultiHeadAttention, which changes the masks that later calls see.
 */
final class CallOrder {
  /** A call whose sources are being visited. */
  private record Visit(Step step, Iterator<Source> sources) {}

  private final Config model;

  /** The steps, by their first result. An input has none. */
  private final Map<Source, Step> steps = new HashMap<>();

  private final Set<Source> inputs;

  CallOrder(Config model, Set<Source> inputs, List<Step> all) {
    this.model = model;
    this.inputs = inputs;
    all.forEach(step -> steps.put(step.result(), step));
  }

  /**
   * Sorts by the distance from the outputs, and then by when a walk back from them meets a call.
   */
  List<Step> sorted(List<Source> outputs) {
    List<Step> walk = sourcesFirst(outputs);
    if (walk.size() < steps.size()) {
      throw model.invalid("it has a call that leads to no output");
    }
    Map<Source, Integer> depths = new LinkedHashMap<>();
    Map<Layer, Integer> layerDepths = new HashMap<>();
    for (int i = walk.size() - 1; i >= 0; i--) {
      Step step = walk.get(i);
      int depth = layerDepths.merge(step.layer(), depths.getOrDefault(step.result(), 0), Math::max);
      depths.put(step.result(), depth);
      step.sources().forEach(source -> depths.merge(source.first(), depth + 1, Math::max));
    }
    return depths.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .flatMap(call -> Stream.ofNullable(steps.get(call.getKey())))
        .toList();
  }

  /** Walks depth-first, with a stack of its own since a model may be thousands of calls deep. */
  private List<Step> sourcesFirst(List<Source> outputs) {
    List<Step> walk = new ArrayList<>();
    Set<Source> finished = new HashSet<>(inputs);
    Set<Source> entered = new HashSet<>();
    Deque<Visit> path = new ArrayDeque<>();
    Iterator<Source> roots = outputs.iterator();
    while (roots.hasNext() || !path.isEmpty()) {
      Iterator<Source> sources = path.isEmpty() ? roots : path.element().sources;
      if (!sources.hasNext()) {
        Step step = path.pop().step;
        finished.add(step.result());
        walk.add(step);
        continue;
      }
      Source call = sources.next().first();
      if (!finished.contains(call)) {
        Step step = steps.get(call);
        if (step == null || !entered.add(call)) {
          throw model.invalid("its layers form a cycle, or read a call that is never made");
        }
        path.push(new Visit(step, step.sources().iterator()));
      }
    }
    return walk;
  }
}
