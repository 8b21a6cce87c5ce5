package ai.rondo.fuzz;

import static ai.rondo.fuzz.Format.noise;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Small valid models that together use every operator of the standard that Rondo runs. */
final class Seeds {
  private Seeds() {}

  static List<Specimen> all() {
    List<Specimen> seeds = new ArrayList<>(NodeSeeds.listed());
    seeds.add(control());
    seeds.add(scan());
    seeds.add(gradient());
    Set<String> used = new HashSet<>();
    seeds.forEach(seed -> seed.model().graph().nodes().forEach(node -> used.add(node.operator())));
    for (String operator : Schemas.operators()) {
      if (!used.contains(operator) && !operator.startsWith("ai.rondo::")) {
        seeds.add(NodeSeeds.plain(operator));
      }
    }
    return seeds;
  }

  /** A branch, a loop and the sequence operators. */
  private static Specimen control() {
    GraphBuilder graph = new GraphBuilder("control", 17);
    Wire x = graph.input(ValueInfo.undeclared("x"));
    Wire count = graph.input(ValueInfo.undeclared("count"));
    Wire flag = graph.input(ValueInfo.undeclared("flag"));

    GraphBuilder body = graph.subgraph("body");
    body.input(ValueInfo.tensor("i", ElementType.INT64));
    body.output(body.input(ValueInfo.tensor("go", ElementType.BOOL)), ValueInfo.undeclared("goOn"));
    Wire sum = body.input(ValueInfo.undeclared("sum")).add(body.wire("x"));
    body.output(sum, ValueInfo.undeclared("next"));
    body.output(sum.tanh(), ValueInfo.undeclared("row"));
    List<Wire> looped =
        graph.op("Loop", Map.of("body", Attribute.of(body.build())), 2, List.of(count, flag, x));

    Wire chosen =
        graph.op(
            "If",
            Map.of(
                "then_branch",
                branch(graph, "Neg"),
                "else_branch",
                branch(graph, "Shape", "ConstantOfShape")),
            flag);
    Wire rows =
        looped
            .get(1)
            .apply("SplitToSequence", Map.of("keepdims", Attribute.of(0)))
            .apply("SequenceInsert", chosen);
    Wire pair = graph.op("SequenceConstruct", looped.get(0), rows.apply("SequenceAt", count));
    graph.output(
        pair.apply("ConcatFromSequence", Map.of("axis", Attribute.of(0))),
        ValueInfo.undeclared("y"));
    graph.output(
        rows.apply("SequenceErase").apply("SequenceLength"), ValueInfo.undeclared("length"));
    return new Specimen(
            graph.buildModel(),
            new TreeMap<>(
                Map.of(
                    "x",
                    noise(2, 3),
                    "count",
                    Tensor.of(new long[] {2}),
                    "flag",
                    Tensor.of(new boolean[] {true}))))
        .loosened();
  }

  private static Attribute branch(GraphBuilder outer, String... operators) {
    GraphBuilder branch = outer.subgraph("branch");
    Wire value = branch.wire("x");
    for (String operator : operators) {
      value = value.apply(operator);
    }
    branch.output(value, ValueInfo.undeclared(outer.freshName("result")));
    return Attribute.of(branch.build());
  }

  private static Specimen scan() {
    GraphBuilder graph = new GraphBuilder("scan", 17);
    Wire h = graph.input(ValueInfo.undeclared("h"));
    Wire x = graph.input(ValueInfo.undeclared("x"));
    GraphBuilder body = graph.subgraph("body");
    Wire next =
        body.input(ValueInfo.undeclared("state")).add(body.input(ValueInfo.undeclared("row")));
    body.output(next, ValueInfo.undeclared("next"));
    body.output(next.tanh(), ValueInfo.undeclared("result"));
    Map<String, Attribute> attributes =
        Map.of("body", Attribute.of(body.build()), "num_scan_inputs", Attribute.of(1));
    for (Wire output : graph.op("Scan", attributes, 2, List.of(h, x))) {
      graph.output(output, ValueInfo.undeclared(output.name()));
    }
    return new Specimen(graph.buildModel(), new TreeMap<>(Map.of("h", noise(3), "x", noise(4, 3))))
        .loosened();
  }

  private static Specimen gradient() {
    GraphBuilder graph = new GraphBuilder("gradient", 17);
    Wire x = graph.input(ValueInfo.undeclared("x"));
    Wire y = x.tanh().apply("ReduceSum");
    graph.output(
        graph.op(
            "ai.onnx.preview.training::Gradient",
            Map.of("xs", Attribute.texts("x"), "y", Attribute.of(y.name())),
            x),
        ValueInfo.undeclared("dx"));
    return new Specimen(graph.buildModel(), Map.of("x", noise(2, 3))).loosened();
  }

  /** Returns the seeds, and after them the models of their gradients. */
  static List<Specimen> withGradients(List<Specimen> seeds) {
    List<Specimen> both = new ArrayList<>(seeds);
    seeds.forEach(seed -> backward(seed).ifPresent(both::add));
    return both;
  }

  /** Returns the model of a seed's gradients, which holds Rondo's own operators, if it has one. */
  static Optional<Specimen> backward(Specimen seed) {
    Map<String, Value> outputs =
        Session.open(seed.model()).runValues(seed.inputs(), RunOptions.defaults());
    return Verdict.attempt(
        () -> {
          Model model = Exercise.gradients(seed, outputs, Exercise.OPTIONS).model();
          Map<String, Value> inputs = new LinkedHashMap<>(seed.inputs());
          Exercise.reals(outputs).forEach((name, value) -> inputs.put("seed_" + name, value));
          return new Specimen(model, inputs);
        });
  }
}
