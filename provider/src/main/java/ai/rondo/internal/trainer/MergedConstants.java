package ai.rondo.internal.trainer;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.ConstantNodes;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Undoes what an exporter did to a module's tensors to save space or time. PyTorch's exporters
 * store equal tensors once, such as the zero biases of two layers, or the weights of a layer and
 * its clone. The older one leaves an Identity node for each of the others, and the newer one lets
 * several layers read one name. The newer one also folds a tensor's broadcast to the batch.
 */
final class MergedConstants {
  /** The start of the name of a fixed number that was stored as one with an equal parameter. */
  static final String LITERAL = "rondo.literal";

  private final Graph graph;
  private final GraphIndex index;
  private final Names names = new Names();
  private final Set<String> taken = new HashSet<>();
  private final List<Node> nodes = new ArrayList<>();
  private final Map<String, Tensor> initializers;
  private final Map<String, Integer> reads = new HashMap<>();

  /** For each merged constant, the constant that each of its owners reads in its place. */
  private final Map<String, Map<String, String>> byOwner = new HashMap<>();

  /** How many recurrent nodes of a call have read a constant so far. */
  private final Map<List<String>, Integer> layers = new HashMap<>();

  private MergedConstants(Model model) {
    graph = model.graph();
    index = new GraphIndex(model);
    initializers = new LinkedHashMap<>(graph.initializers());
    names.reserveAll(graph);
    taken.addAll(Graphs.definitions(graph));
    Graphs.allNodes(graph).forEach(node -> taken.addAll(node.outputs()));
  }

  /**
   * Returns a model's constants, with a Constant node for each tensor that was merged into another.
   *
   * @param informed whether to go by what PyTorch wrote down. Without that, only the weights that
   *     hold an initial value such as all zeros are parted.
   */
  static ModelConstants parted(Model model, boolean informed) {
    ModelConstants constants = new ModelConstants(model);
    Graph graph = model.graph();
    Set<String> defaults = new HashSet<>(constants.learned());
    defaults.removeIf(
        name ->
            !graph.initializers().containsKey(name)
                || !Ties.isTrivial(graph.initializers().get(name)));
    MergedConstants merged = new MergedConstants(model);
    ExportRecord record = new ExportRecord(graph);
    if (informed && !record.isEmpty()) {
      merged.partByCall(record, constants.values().keySet());
    } else {
      merged.partByModule(defaults, informed && ModulePaths.isPyTorch(model));
    }
    return merged.nodes.equals(graph.nodes())
        ? constants
        : new ModelConstants(
            model.withGraph(graph.withNodes(merged.nodes).withInitializers(merged.initializers)));
  }

  private void partByModule(Set<String> defaults, boolean pyTorch) {
    WeightUses uses = new WeightUses(graph);
    for (Node node : graph.nodes()) {
      String name = node.input(0);
      Tensor value = initializers.get(name);
      // The last node that reads the original constant keeps it, so that it is never left unused.
      if (value != null
          && node.operator().equals("Identity")
          && (pyTorch
              ? value.type().isFloatingPoint() && isOtherTensor(node, defaults, uses)
              : defaults.contains(name))
          && reads.merge(name, 1, Integer::sum) < index.reads(name)) {
        nodes.add(ConstantNodes.of(node.output(0), value).withName(node.name()));
      } else {
        add(node, input -> defaults.contains(node.input(input)) ? moduleOwn(node, input) : null);
      }
    }
  }

  /** A module that is called twice gets an Identity too, which is not another tensor. */
  private static boolean isOtherTensor(Node identity, Set<String> defaults, WeightUses uses) {
    String first = ModulePaths.ofConstant(identity.input(0), uses);
    String second = ModulePaths.ofConstant(identity.output(0), uses);
    return ModulePaths.isAttribute(identity.output(0))
        || ((first.isEmpty() || second.isEmpty() || first.equals(second))
            ? defaults.contains(identity.input(0))
            : !ModulePaths.isSameModule(first, second));
  }

  /** Returns the name under which a node's module has one of the node's inputs to itself. */
  private @Nullable String moduleOwn(Node node, int input) {
    String name = node.input(input);
    String module = ModulePaths.fromMetadata(node);
    if (module.isEmpty()) {
      return null;
    }
    byOwner.computeIfAbsent(name, first -> new HashMap<>(Map.of(module, name)));
    return copy(
        name, module, () -> names.fresh(module + "." + ModulePaths.parameterName(node, input)));
  }

  private void partByCall(ExportRecord record, Set<String> constants) {
    Set<String> absent = record.absentFrom(constants);
    Map<String, ExportRecord.Origin> origins = new HashMap<>();
    for (String name : graph.initializers().keySet()) {
      record
          .originOf(name)
          .filter(origin -> constants.contains(name) && !unfolded(name, origin, record))
          .filter(ExportRecord.Origin::isRearranged)
          .ifPresent(origin -> origins.put(name, origin));
    }
    for (Node node : graph.nodes()) {
      add(
          node,
          input -> {
            String name = node.input(input);
            ExportRecord.Origin origin = origins.get(name);
            if (origin == null) {
              return null;
            }
            List<String> owners = ownersAt(node, input, origin.sources(), record, absent);
            return owners.equals(origin.sources())
                ? null
                : copy(name, owners.toString(), () -> ExportRecord.nameFor(owners, taken));
          });
    }
  }

  /** Returns the tensors that a node's call was given, where the node reads those of a constant. */
  private List<String> ownersAt(
      Node node, int input, List<String> sources, ExportRecord record, Set<String> absent) {
    boolean learned = sources.stream().anyMatch(record::isParameter);
    if (learned && WeightRoles.isStatistic(node, input)) {
      return List.of(LITERAL);
    }
    List<String> given = new ArrayList<>(record.argumentsOf(node));
    given.removeIf(tensor -> !absent.contains(tensor) && !sources.contains(tensor));
    // One call of a stack gives a node for each layer.
    int layer =
        Recurrence.isRecurrent(node)
            ? layers.merge(List.of(ExportRecord.callOf(node), node.input(input)), 1, Integer::sum)
                - 1
            : 0;
    if (layer == 0 && !Collections.disjoint(given, sources)) {
      return sources;
    }
    if (given.isEmpty()) {
      boolean direct = sources.contains(node.input(input));
      return learned && direct && record.isFullyKnown(node) ? List.of(LITERAL) : sources;
    }
    List<String> owners = new ArrayList<>();
    for (String source : sources) {
      String part = ModulePaths.lastPart(source).replaceFirst("_l\\d+", "");
      String word = ModulePaths.parameterName(node, input);
      Stream.concat(
              given.stream()
                  .filter(t -> ModulePaths.lastPart(t).replaceFirst("_l\\d+", "").equals(part))
                  .skip(layer),
              given.stream()
                  .filter(t -> given.size() == 1 || ModulePaths.lastPart(t).startsWith(word)))
          .findFirst()
          .ifPresent(owners::add);
    }
    return owners.size() == sources.size() ? owners : sources;
  }

  /**
   * Writes a parameter that was broadcast, as a learned initial state is to the batch, as an Expand
   * node again. So is the first step of an unrolled cell, where a bias was added to zero states.
   *
   * @return whether the constant is such a one
   */
  private boolean unfolded(String name, ExportRecord.Origin origin, ExportRecord record) {
    Tensor value = Objects.requireNonNull(initializers.get(name));
    boolean repeated =
        origin.isRearranged()
            && origin.steps().stream().anyMatch(step -> step.matches("expand|repeat|tile"));
    if (!(repeated || origin.steps().contains("linear"))
        || index.input(name) != null
        || !origin.sources().stream().allMatch(record::isParameter)) {
      return false;
    }
    Tensor once = withoutRepeats(value);
    String source =
        origin.sources().stream()
            .filter(bias -> !repeated && once.reshape(once.size()).equals(initializers.get(bias)))
            .findFirst()
            .orElse(null);
    if (repeated && once.size() < value.size()) {
      source = ExportRecord.nameFor(origin.sources(), taken);
      nodes.add(ConstantNodes.of(source, once));
    }
    if (source == null) {
      return false;
    }
    String shape = names.fresh(name + "_shape");
    long[] sizes = IntStream.of(value.shape()).asLongStream().toArray();
    nodes.add(ConstantNodes.of(shape, Tensor.of(sizes, sizes.length)));
    nodes.add(Node.of("Expand", List.of(source, shape), List.of(name)));
    initializers.remove(name);
    return true;
  }

  /** All axes of a tensor of zeros look repeated. Only that of a state's rows is taken to be. */
  private static Tensor withoutRepeats(Tensor value) {
    Tensor once = value;
    int rank = value.shape().length;
    for (int axis = Ties.isTrivial(value) ? Math.max(0, rank - 2) : 0; axis < rank - 1; axis++) {
      if (Slices.take(once, axis, new int[once.shape()[axis]]).equals(once) && once.size() > 0) {
        once = Slices.take(once, axis, new int[1]);
      }
    }
    return once;
  }

  /** Adds a node, with each input replaced for which the function gives another. */
  private void add(Node node, IntFunction<@Nullable String> replacement) {
    List<String> inputs = new ArrayList<>();
    for (int i = 0; i < node.inputs().size(); i++) {
      inputs.add(Objects.requireNonNullElse(replacement.apply(i), node.input(i)));
    }
    nodes.add(node.withInputs(inputs));
  }

  private String copy(String constant, String owner, Supplier<String> newName) {
    return byOwner
        .computeIfAbsent(constant, first -> new HashMap<>())
        .computeIfAbsent(
            owner,
            first -> {
              String name = newName.get();
              nodes.add(ConstantNodes.of(name, Objects.requireNonNull(initializers.get(constant))));
              return name;
            });
  }
}
