package ai.rondo.cli;

import ai.rondo.NodeProfile;
import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.conformance.SeededInputs;
import ai.rondo.error.RondoException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.inspect.Census;
import ai.rondo.internal.inspect.FullGradient;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Value;
import ai.rondo.training.WeightPlan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.cli.Option;

/** {@code rondo inspect}. */
final class InspectVerb {
  private static final int LONGEST_PROPERTY = 200;

  private static final List<Option> OPTIONS =
      Verb.join(
          List.of(
              Verb.option(
                  "top",
                  "N",
                  "list only the N nodes with the most FLOPs (default: all that have any)"),
              Verb.flag("strict", "exit with 1 if anything is unsupported")),
          InputArguments.SEEDED);

  static final Verb VERB =
      new Verb(
          "inspect",
          "MODEL [options]",
          "Shows a model's signature, operators, weights, FLOPs and everything unsupported.",
          OPTIONS,
          InspectVerb::run);

  private InspectVerb() {}

  private static int run(Arguments arguments, Terminal terminal) {
    int top = arguments.integer("top", Integer.MAX_VALUE, 0);
    Model model = ModelFiles.read(arguments.paths("MODEL").get(0));
    printContents(model, terminal);
    Session session;
    try {
      session = Session.open(model);
    } catch (UnsupportedModelException e) {
      terminal.print("unsupported");
      e.problems().forEach(problem -> terminal.print("  " + problem));
      return arguments.has("strict") ? Verb.MISMATCH : Verb.SUCCESS;
    }
    terminal.print("unsupported: nothing");
    StreamListing.print(session, terminal);
    printWeights(model, terminal);
    SeededInputs source = InputArguments.seeded(model, arguments, terminal);
    try {
      Map<String, Value> inputs =
          source.draw(model, values -> session.runValues(values, RunOptions.defaults()));
      printFlops(model, session, inputs, top, terminal);
    } catch (RondoException e) {
      if (InputArguments.areChosen(arguments)) {
        throw e;
      }
      terminal.print("FLOPs: unknown; " + oneLine(e));
    }
    return Verb.SUCCESS;
  }

  private static void printContents(Model model, Terminal terminal) {
    Metadata metadata = model.metadata();
    List<List<String>> facts = new ArrayList<>();
    facts.add(List.of("name", model.graph().name()));
    facts.add(
        List.of("producer", (metadata.producerName() + " " + metadata.producerVersion()).strip()));
    facts.add(List.of("description", shorten(metadata.description())));
    facts.add(List.of("IR version", Long.toString(model.irVersion())));
    facts.add(
        List.of(
            "opsets",
            model.opsets().entrySet().stream()
                .map(
                    opset ->
                        (opset.getKey().isEmpty() ? "ai.onnx" : opset.getKey())
                            + " "
                            + opset.getValue())
                .collect(Collectors.joining(", "))));
    metadata.properties().forEach((key, value) -> facts.add(List.of(key, shorten(value))));
    facts.removeIf(fact -> fact.get(1).isEmpty());
    terminal.print("model");
    terminal.table(facts);
    terminal.print("inputs");
    terminal.table(signature(Inputs.required(model.graph())));
    terminal.print("outputs");
    terminal.table(signature(model.graph().outputs()));
    Census census = Census.of(model);
    terminal.print("operators");
    terminal.table(
        census.operators().entrySet().stream()
            .map(operator -> List.of(operator.getKey(), operator.getValue().toString()))
            .toList());
    terminal.print(
        "parameters: "
            + grouped(census.parameters())
            + " ("
            + grouped(census.bytes())
            + " bytes of tensors)");
  }

  private static void printWeights(Model model, Terminal terminal) {
    WeightPlan plan = WeightPlan.of(model);
    if (!plan.entries().isEmpty()) {
      WeightListing.lines(plan).forEach(terminal::print);
      plan.warnings()
          .forEach(warning -> terminal.print("  train stops: " + FlagNames.translate(warning)));
    }
  }

  private static void printFlops(
      Model model, Session session, Map<String, Value> inputs, int top, Terminal terminal) {
    List<NodeProfile> profile = session.profile(inputs, 1);
    terminal.print(
        "FLOPs for "
            + inputs.entrySet().stream()
                .map(input -> input.getKey() + " " + input.getValue())
                .collect(Collectors.joining(", ")));
    terminal.table(
        profile.stream()
            .filter(node -> node.flops() > 0)
            .sorted(Comparator.comparingLong(NodeProfile::flops).reversed())
            .limit(top)
            .map(
                node ->
                    List.of(grouped(node.flops()), node.operator(), node.node(), node.outputs()))
            .toList());
    terminal.print(
        "forward FLOPs: " + grouped(profile.stream().mapToLong(NodeProfile::flops).sum()));
    try {
      FullGradient.Flops flops = FullGradient.flops(model, inputs);
      terminal.print("backward FLOPs: " + grouped(flops.backward()));
      terminal.print("weight-gradient FLOPs: " + grouped(flops.weights()));
    } catch (RondoException e) {
      terminal.print("backward FLOPs: unknown; " + oneLine(e));
    }
  }

  private static List<List<String>> signature(List<ValueInfo> values) {
    return values.stream()
        .map(value -> List.of(value.name(), (value.isOptional() ? "optional " : "") + value.type()))
        .toList();
  }

  static String oneLine(RondoException e) {
    return FlagNames.translate(String.valueOf(e.getMessage())).replace("\n", ": ");
  }

  private static String shorten(String text) {
    String line = text.strip().replaceAll("\\s+", " ");
    return line.length() > LONGEST_PROPERTY ? line.substring(0, LONGEST_PROPERTY) + "..." : line;
  }

  private static String grouped(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }
}
