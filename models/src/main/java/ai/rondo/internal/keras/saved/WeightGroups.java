package ai.rondo.internal.keras.saved;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Finds each layer's weights in a .keras file, which has a group for it, named after its class. */
final class WeightGroups {
  /** The parts of MultiHeadAttention, in the order in which Keras makes them. */
  private static final List<String> PROJECTIONS =
      List.of("query_dense", "key_dense", "value_dense", "output_dense");

  /** The paths in the file, by their spelling in the latest Keras. */
  private final NavigableMap<String, String> paths = new TreeMap<>();

  /** The groups that were found so far, by the class and name of their layer. */
  private final Map<String, List<String>> groups = new HashMap<>();

  WeightGroups(Collection<String> arrays) {
    for (String path : arrays) {
      paths.put(
          path.replace("_layer_checkpoint_dependencies/", "layers/").replace("/_", "/"), path);
    }
  }

  /** Gives a layer, and those inside it, the weights under a group, which ends in a slash. */
  void assign(Layer layer, String group) {
    List<Layer> parts = layer.parts();
    switch (layer.settings().isModel() ? "Model" : layer.type()) {
      case "Model" -> assignByClass(parts, group + "layers/");
      case "StackedRNNCells" -> assignByClass(parts, group + "cells/");
      case "TimeDistributed" -> assign(parts.get(0), group + "layer/");
      case "RNN" -> assign(parts.get(0), group + "cell/");
      case "Bidirectional" -> {
        assign(parts.get(0), group + "forward_layer/");
        assign(parts.get(1), group + "backward_layer/");
      }
      default ->
          layer.setWeights(
              under(group).entrySet().stream()
                  .sorted(Comparator.comparing(path -> projection(path.getKey(), group)))
                  .map(Map.Entry::getValue)
                  .toList());
    }
  }

  private static int projection(String path, String group) {
    return PROJECTIONS.indexOf(path.substring(group.length()).replaceFirst("(?s)/.*", ""));
  }

  /** The layers of a class are numbered from the second on: gru, gru_1, gru_2. */
  private void assignByClass(List<Layer> layers, String parent) {
    Map<String, Integer> counts = new HashMap<>();
    for (Layer layer : layers) {
      String type =
          layer
              .type()
              .replaceAll("(.)([A-Z][a-z]+)", "$1_$2")
              .replaceAll("([a-z])([A-Z])", "$1_$2")
              .toLowerCase(Locale.ROOT);
      int earlier = counts.merge(type, 1, Integer::sum) - 1;
      assign(
          layer, ownOrShared(layer, parent + (earlier == 0 ? type : type + "_" + earlier) + "/"));
    }
  }

  /** A layer that several nested models share has its weights only in the first of them. */
  private String ownOrShared(Layer layer, String group) {
    List<String> namesakes = groups.computeIfAbsent(layer.toString(), unused -> new ArrayList<>());
    if (!under(group).isEmpty()) {
      if (!namesakes.contains(group)) {
        namesakes.add(group);
      }
      return group;
    }
    if (namesakes.size() > 1) {
      throw layer
          .settings()
          .unsupported(
              "it shares its weights with one of several layers of that name; give each layer a"
                  + " name of its own");
    }
    return namesakes.isEmpty() ? group : namesakes.get(0);
  }

  private Map<String, String> under(String group) {
    return paths.subMap(group, group + Character.MAX_VALUE);
  }
}
