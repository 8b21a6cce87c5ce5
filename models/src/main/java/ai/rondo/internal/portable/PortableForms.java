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
import ai.rondo.internal.graph.Patch;
import ai.rondo.internal.schema.Schemas;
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
            node -> node.domain().equals(Forms.DOMAIN) || RecurrentNodes.isBatchFirst(node));
    GraphBuilder names = Names.builderBeside(model);
    Model lowered =
        Patch.apply(
            model,
            (node, patch) ->
                lower(RecurrentNodes.spelledOut(node, patch.index()), patch.index(), names));
    if (lowered.functions().stream().anyMatch(function -> function.domain().equals(Forms.DOMAIN))) {
      return lowered;
    }
    Map<String, Integer> opsets = new LinkedHashMap<>(lowered.opsets());
    opsets.remove(Forms.DOMAIN);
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
      if (node.domain().equals(Forms.DOMAIN)) {
        throw new UnsupportedModelException(
            node.label() + ": has no form in standard ONNX; SRU, ProjectedLSTM and WeightNorm do");
      }
      return List.of(node);
    }
    List<Node> nodes =
        new ArrayList<>(
            Forms.write(
                Forms.of(node, index), names.subgraph("form"), node.inputs(), node.outputs()));
    if (!nodes.isEmpty()) {
      // The last node defines an output, and inherits the name and the documentation.
      Node last = nodes.remove(nodes.size() - 1);
      nodes.add(
          new Node(
              node.name(),
              "",
              last.opType(),
              "",
              last.inputs(),
              last.outputs(),
              last.attributes(),
              node.extras()));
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
            (node, patch) -> {
              if (!Forms.exists(node)) {
                return null;
              }
              Configuration configuration = Configuration.of(node, patch.index());
              int number = functions.size() + 1;
              String overload =
                  functions
                      .computeIfAbsent(
                          configuration,
                          key ->
                              key.function(
                                  "form" + number,
                                  model.opsets().getOrDefault("", Schemas.MAX_OPSET)))
                      .overload();
              return List.of(
                  new Node(
                      node.name(),
                      node.domain(),
                      node.opType(),
                      overload,
                      node.inputs(),
                      node.outputs(),
                      node.attributes(),
                      node.extras()));
            });
    if (functions.isEmpty()) {
      return model;
    }
    List<LocalFunction> all = new ArrayList<>(functions.values());
    all.addAll(model.functions());
    return OpsetFloor.withIrVersion(
        calling.withFunctions(all).withOpset(Forms.DOMAIN, 1), OVERLOADS_IR_VERSION);
  }

  /**
   * Drops earlier forms, and brings the nodes to rewrite out of functions and to a usable opset.
   */
  private static Model prepare(Model source, Predicate<Node> rewritten) {
    Model model =
        source.withFunctions(
            source.functions().stream()
                .filter(
                    function ->
                        !Forms.exists(
                            Node.of(
                                function.domain() + "::" + function.name(), List.of(), List.of())))
                .toList());
    boolean hasForms = Graphs.anyNode(model.graph().nodes(), Forms::exists);
    if (model.functions().stream()
        .anyMatch(
            function ->
                (hasForms && OpsetFloor.isBelow(source))
                    || Graphs.anyNode(function.nodes(), rewritten))) {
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
          Forms.DOMAIN,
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
