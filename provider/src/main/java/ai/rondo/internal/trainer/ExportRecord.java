package ai.rondo.internal.trainer;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.onnx.Annotations;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What PyTorch's default (dynamo) exporter wrote down: the module's parameters and buffers, what
 * each folded constant was made from, and the call that each node came from. For any other file the
 * record is empty.
 */
final class ExportRecord {
  /**
   * What a constant was made from.
   *
   * @param sources the module's tensors that went into it
   * @param steps the PyTorch operators that were applied to them, such as {@code exp}
   */
  record Origin(List<String> sources, Set<String> steps) {
    /** Returns whether the constant holds nothing but elements of its sources. */
    boolean isRearranged() {
      return !sources.isEmpty() && steps.stream().allMatch(REARRANGING.asMatchPredicate());
    }
  }

  private static final String SIGNATURE = "pkg.torch.export.ExportedProgram.graph_signature";
  private static final String FOLDED_FROM = "pkg.onnxscript.optimizer.folded_from";
  private static final String CALL = "pkg.torch.onnx.fx_node";

  /** A line of the signature, such as {@code p_fc_bias: PARAMETER target='fc.bias'}. */
  private static final Pattern ENTRY =
      Pattern.compile(
          "(\\w++): (PARAMETER|BUFFER|CONSTANT_TENSOR|USER_INPUT)(?: target='([^']*)')?");

  private static final Pattern REFERENCE = Pattern.compile("%(\\w+)");
  private static final Pattern EMBEDDING =
      Pattern.compile("aten\\.embedding\\.default]\\(args = \\(%\\w+, %\\w+(?:, (-?\\d{1,9}))?");
  private static final Pattern REARRANGING =
      Pattern.compile(
          "alias|cat|chunk|clone|contiguous|detach|expand|flatten|flip|getitem|narrow|numpy_t|permute"
              + "|repeat|reshape|select|slice|split.*|(un)?squeeze|stack|t|tile|_?to(_copy)?"
              + "|transpose|type_as|unbind|(_unsafe_)?view");

  /** The module's tensors, under the names that calls have for them. */
  private final Map<String, String> placeholders = new HashMap<>();

  /** For each of the module's tensors, whether it is a parameter. */
  private final Map<String, Boolean> tensors = new LinkedHashMap<>();

  private final Map<String, String> foldedFrom;
  private final Graph graph;
  private final Set<String> values;
  private final WeightUses uses;

  ExportRecord(Graph graph) {
    this.graph = graph;
    values = new HashSet<>(Graphs.definitions(graph));
    uses = new WeightUses(graph);
    Matcher entry = ENTRY.matcher(Annotations.of(graph).getOrDefault(SIGNATURE, ""));
    while (entry.find()) {
      if (entry.group(3) == null) {
        values.add(entry.group(1));
      } else {
        placeholders.put(entry.group(1), entry.group(3));
        tensors.put(entry.group(3), entry.group(2).equals("PARAMETER"));
      }
    }
    foldedFrom = isEmpty() ? Map.of() : Annotations.ofValues(graph, FOLDED_FROM);
  }

  boolean isEmpty() {
    return tensors.isEmpty();
  }

  boolean isParameter(String tensor) {
    return tensors.getOrDefault(tensor, false);
  }

  /** Returns a new constant's name, from which {@link #originOf} reads its sources back. */
  static String nameFor(List<String> sources, Set<String> taken) {
    String plain = String.join("+", sources);
    String name = plain;
    for (int number = 2; !taken.add(name); number++) {
      name = plain + "#" + number;
    }
    return name;
  }

  /** Returns what a constant was made from, unless the file doesn't say. */
  Optional<Origin> originOf(String constant) {
    List<String> named = List.of(constant.replaceFirst("#\\d+$", "").split("\\+", -1));
    if (tensors.keySet().containsAll(named)) {
      return Optional.of(new Origin(named, Set.of()));
    }
    if (!foldedFrom.containsKey(constant)) {
      return Optional.empty();
    }
    List<String> parts = new ArrayList<>(ModulePaths.quotedIn(foldedFrom.get(constant)));
    List<String> sources = parts.stream().filter(tensors::containsKey).toList();
    // A layer that was called with the tensor itself has only put it into ONNX's layout.
    List<String> passed = sources.stream().filter(argumentsAround(constant)::contains).toList();
    if (!passed.isEmpty() && constant.startsWith("val_")) {
      return Optional.of(new Origin(passed, Set.of()));
    }
    // Of a value that is still computed, only the shape was read.
    parts.removeIf(part -> values.contains(part) && !graph.initializers().containsKey(part));
    parts.removeAll(sources);
    parts.add(constant);
    Set<String> steps = new TreeSet<>();
    parts.forEach(part -> steps.add(part.replaceFirst("_\\d+$", "")));
    steps.removeIf(step -> step.matches("val|sym_.*|scalar_tensor.*"));
    return Optional.of(new Origin(sources, steps));
  }

  /** Returns the text of the PyTorch call that a node came from, or "". */
  static String callOf(Node node) {
    String call = Annotations.of(node).getOrDefault(CALL, "");
    return call.substring(call.indexOf(':') + 1);
  }

  /** Returns the module's tensors that a node's call was given, in their order. */
  List<String> argumentsOf(Node node) {
    return references(node).map(placeholders::get).filter(Objects::nonNull).toList();
  }

  /** Returns the module's tensors that were given to the calls of a constant's readers. */
  Set<String> argumentsAround(String constant) {
    Set<String> all = new LinkedHashSet<>();
    uses.direct(constant).forEach(use -> all.addAll(argumentsOf(use.node())));
    return all;
  }

  /** Returns whether all that a node's call was given is known, so that nothing was folded away. */
  boolean isFullyKnown(Node node) {
    return !callOf(node).isEmpty()
        && references(node)
            .allMatch(
                name ->
                    values.contains(name)
                        || placeholders.containsKey(name)
                        || name.startsWith("sym_"));
  }

  /** Returns the {@code padding_idx} of an embedding's node, or -1 for none, if the file says. */
  static Optional<Integer> paddingIndex(Node gather) {
    String text = callOf(gather);
    Matcher call = EMBEDDING.matcher(text);
    return text.isEmpty()
        ? Optional.empty()
        : Optional.of(call.find() && call.group(1) != null ? Integer.parseInt(call.group(1)) : -1);
  }

  /** Returns the module's tensors that none of these constants is known to be made from. */
  Set<String> absentFrom(Collection<String> constants) {
    Set<String> absent = new LinkedHashSet<>(tensors.keySet());
    for (String constant : constants) {
      originOf(constant).ifPresent(origin -> origin.sources().forEach(absent::remove));
    }
    return absent;
  }

  /**
   * Returns the parameters that the graph has lost. A tied parameter is not lost: its module reads
   * the same tensor under another module's name.
   *
   * @param unrecorded constants that are used as weights, and whose origin the file doesn't give.
   *     Early versions of the exporter left such constants in place of a layer's parameters.
   */
  List<String> lostParameters(Collection<String> constants, Collection<String> unrecorded) {
    Set<String> lost = absentFrom(constants);
    lost.removeIf(tensor -> !isParameter(tensor));
    unrecorded.forEach(constant -> lost.removeAll(argumentsAround(constant)));
    for (Node node : lost.isEmpty() ? List.<Node>of() : Graphs.allNodes(graph)) {
      String module = ModulePaths.fromMetadata(node);
      for (String argument : argumentsOf(node)) {
        String alias = module + "." + ModulePaths.lastPart(argument);
        if (!alias.equals(argument)) {
          lost.remove(alias);
        }
      }
    }
    return List.copyOf(lost);
  }

  private static Stream<String> references(Node node) {
    return REFERENCE.matcher(callOf(node)).results().map(match -> match.group(1));
  }
}
