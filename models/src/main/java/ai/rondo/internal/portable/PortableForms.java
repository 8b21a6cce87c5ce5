package ai.rondo.internal.portable;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Extras;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.LocalFunction;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.compile.Normalizer;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Patch;
import ai.rondo.internal.schema.Domains;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Applies the portable forms to whole models: in place of the nodes, or as functions beside them.
 */
public final class PortableForms {
  private static final int OVERLOADS_IR_VERSION = 10;

  private PortableForms() {}

  /** Returns the model in standard operators, with every recurrent node time-first. */
  public static Model lower(Model source) {
    Model model =
        prepare(
            source,
            node -> node.domain().equals(Domains.RONDO) || RecurrentNodes.isBatchFirst(node));
    GraphBuilder names = Names.builderBeside(model);
    Model lowered =
        Patch.apply(
            model,
            (node, patch) ->
                lower(RecurrentNodes.spelledOut(node, patch.index()), patch.index(), names));
    if (lowered.functions().stream()
        .anyMatch(function -> function.domain().equals(Domains.RONDO))) {
      return lowered;
    }
    Map<String, Integer> opsets = new LinkedHashMap<>(lowered.opsets());
    opsets.remove(Domains.RONDO);
    return new Model(
        lowered.irVersion(),
        opsets,
        lowered.graph(),
        lowered.functions(),
        lowered.metadata(),
        lowered.extras());
  }

  private static List<Node> lower(Node node, GraphIndex index, GraphBuilder names) {
    if (RecurrentNodes.isBatchFirst(node)) {
      return RecurrentNodes.timeFirst(node, names.subgraph("time_first"));
    }
    if (!Forms.exists(node)) {
      if (node.domain().equals(Domains.RONDO)) {
        throw new UnsupportedModelException(
            node.label() + ": has no form in standard ONNX; SRU, ProjectedLSTM and WeightNorm do");
      }
      return List.of(node);
    }
    Form form = Forms.of(node, index);
    List<Node> nodes =
        new ArrayList<>(Forms.write(form, names.subgraph("form"), node.inputs(), node.outputs()));
    if (!nodes.isEmpty()) {
      // The last node defines an output, and inherits the name and the documentation.
      nodes.add(Nodes.inPlaceOf(node, nodes.remove(nodes.size() - 1), ""));
    }
    return nodes;
  }

  /** Returns the model with one function for each configuration of a node that has a form. */
  public static Model attach(Model source) {
    Model model = prepare(source, Forms::exists);
    Map<Configuration, LocalFunction> functions = new LinkedHashMap<>();
    Model calling =
        Patch.apply(
            model,
            (node, patch) ->
                Forms.exists(node) ? List.of(calling(node, patch.index(), functions)) : null);
    if (functions.isEmpty()) {
      return model;
    }
    List<LocalFunction> all = new ArrayList<>(functions.values());
    all.addAll(model.functions());
    return OpsetFloor.withIrVersion(
        calling.withFunctions(all).withOpset(Domains.RONDO, 1), OVERLOADS_IR_VERSION);
  }

  /** Returns a node that calls the function for its configuration, which is added if it is new. */
  private static Node calling(
      Node node, GraphIndex index, Map<Configuration, LocalFunction> functions) {
    String unused = "form" + (functions.size() + 1);
    LocalFunction function =
        functions.computeIfAbsent(
            Configuration.of(node, index), key -> key.function(unused, index.opset("")));
    return Nodes.inPlaceOf(node, node, function.overload());
  }

  /**
   * Drops earlier forms, and brings the nodes to rewrite out of functions and to a usable opset.
   */
  private static Model prepare(Model source, Predicate<Node> rewritten) {
    List<LocalFunction> functions = new ArrayList<>(source.functions());
    functions.removeIf(function -> Forms.exists(function.domain(), function.name()));
    Model model = source.withFunctions(functions);
    boolean hasForms = Graphs.anyNode(model.graph().nodes(), Forms::exists);
    boolean raised = hasForms && OpsetFloor.isBelow(source);
    if (functions.stream().anyMatch(each -> raised || Graphs.anyNode(each.nodes(), rewritten))) {
      model = Normalizer.normalize(model);
    }
    return Graphs.anyNode(model.graph().nodes(), Forms::exists) ? OpsetFloor.raise(model) : model;
  }

  /**
   * Everything that a function's body depends on. That includes which inputs are given, since a
   * body cannot test for that.
   */
  private record Configuration(
      String opType,
      Form form,
      List<String> inputs,
      List<String> outputs,
      List<String> attributes) {
    static Configuration of(Node node, GraphIndex index) {
      return new Configuration(
          node.opType(),
          Forms.of(node, index),
          IntStream.range(0, node.inputs().size())
              .mapToObj(i -> node.input(i).isEmpty() ? "" : "input" + i)
              .toList(),
          IntStream.range(0, node.outputs().size()).mapToObj(i -> "output" + i).toList(),
          node.attributes().keySet().stream().sorted().toList());
    }

    LocalFunction function(String overload, int opset) {
      List<String> formal = IntStream.range(0, inputs.size()).mapToObj(i -> "input" + i).toList();
      return new LocalFunction(
          Domains.RONDO,
          opType,
          overload,
          formal,
          outputs,
          attributes,
          Map.of(),
          Forms.write(form, new GraphBuilder(opType, opset), inputs, outputs),
          Map.of("", opset),
          Extras.none());
    }
  }
}
