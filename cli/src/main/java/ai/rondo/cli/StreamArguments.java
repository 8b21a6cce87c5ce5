package ai.rondo.cli;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.data.CsvOptions;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.feed.InputFiles;
import ai.rondo.internal.frames.StepInputs;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.ports.Ports;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.cli.Option;

/**
 * The stream that {@code rondo stream} opens.
 *
 * @param stream takes the next step
 * @param inputs what its steps are fed
 * @param outputs the outputs to give
 */
record StreamArguments(
    UnaryOperator<Map<String, Tensor>> stream, StepInputs inputs, List<String> outputs) {
  static final List<Option> OPTIONS =
      List.of(
          Verb.option(
              "state",
              "OUT=IN",
              "feed an output to an input of the next step; repeat for each (default: found)"),
          Verb.flag("stateless", "carry nothing from frame to frame"),
          Verb.reads("input", "NAME=FILE", "a constant input, or a state's first value"),
          Verb.option("fetch", "NAME", "give only this output; may be repeated"));

  static StreamArguments open(
      Model model, OptionalInt rate, Arguments arguments, Terminal terminal) {
    Session session = Session.open(model, SessionArguments.parse(arguments));
    Map<String, String> pairs = pairs(session, arguments, terminal);
    Ports ports = Ports.of(model);
    InputFiles reader =
        new InputFiles(ports, CsvOptions.defaults().withNotes(terminal::note), terminal::note);
    Map<String, Tensor> constants = new HashMap<>();
    Map<String, Tensor> firstStates = new HashMap<>();
    arguments
        .pairs("input")
        .forEach(
            (name, file) ->
                (pairs.containsValue(name) ? firstStates : constants)
                    .put(
                        name,
                        reader.readSamples(
                            Arguments.toPath(file), Inputs.named(session.inputs(), name))));
    UnaryOperator<Map<String, Tensor>> stream = session::run;
    if (!pairs.isEmpty()) {
      stream = session.stream(pairs, firstStates)::step;
    } else if (!arguments.has("stateless")) {
      stream = hidden(model, ports, session, arguments, terminal);
    }
    List<ValueInfo> fed =
        session.inputs().stream().filter(input -> !pairs.containsValue(input.name())).toList();
    return new StreamArguments(
        stream, StepInputs.of(ports, fed, constants, rate), outputs(session, pairs, arguments));
  }

  private static Map<String, String> pairs(
      Session session, Arguments arguments, Terminal terminal) {
    if (arguments.has("state") && arguments.has("stateless")) {
      throw new UsageException("--state cannot go with --stateless");
    }
    if (arguments.has("state") || arguments.has("stateless")) {
      return arguments.pairs("state");
    }
    Map<String, String> found;
    try {
      found = session.statePairs().require();
    } catch (InvalidDataException e) {
      throw new UsageException(
          e.getMessage() + "\n--state OUT=IN gives a pair; repeat it for each state");
    }
    if (!found.isEmpty()) {
      terminal.note(
          "carrying "
              + found.entrySet().stream()
                  .map(pair -> pair.getKey() + " to " + pair.getValue())
                  .collect(Collectors.joining(", "))
              + "; --state says otherwise");
    }
    return found;
  }

  /** Carries the states that the model doesn't expose, if it has any. */
  private static UnaryOperator<Map<String, Tensor>> hidden(
      Model model, Ports ports, Session session, Arguments arguments, Terminal terminal) {
    SessionStream stream;
    try {
      stream = session.stream();
    } catch (UnsupportedModelException e) {
      if (recurs(model) || ports.hasTime()) {
        throw new UsageException(e.getMessage() + "\n--stateless runs each frame by itself");
      }
      terminal.note("the model has no state that can be carried, so each frame runs by itself");
      return session::run;
    }
    if (arguments.integer("context", 0, 0) > 0) {
      terminal.note(
          "the model's layers keep their own state, so they see the context twice; --stateless runs"
              + " each frame by itself");
    }
    return stream::step;
  }

  private static boolean recurs(Model model) {
    List<Node> nodes = new ArrayList<>(model.graph().nodes());
    model.functions().forEach(function -> nodes.addAll(function.nodes()));
    return Graphs.anyNode(
        nodes, node -> Recurrence.hasStates(node) || node.operator().matches("Loop|Scan"));
  }

  private static List<String> outputs(
      Session session, Map<String, String> pairs, Arguments arguments) {
    List<String> all = Graphs.names(session.outputs());
    for (String name : arguments.all("fetch")) {
      if (!all.contains(name)) {
        throw new UsageException("--fetch is \"" + name + "\", expected one of " + all);
      }
    }
    List<String> results = all.stream().filter(name -> !pairs.containsKey(name)).toList();
    // A bare cell's state is its result too.
    return arguments.has("fetch") ? arguments.all("fetch") : results.isEmpty() ? all : results;
  }
}
