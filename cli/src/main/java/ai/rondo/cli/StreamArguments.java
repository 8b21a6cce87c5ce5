package ai.rondo.cli;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.StatePairs;
import ai.rondo.data.CsvOptions;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.feed.InputFiles;
import ai.rondo.internal.frames.StepInputs;
import ai.rondo.internal.frames.Steps;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.ports.Port;
import ai.rondo.internal.ports.Ports;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.cli.Option;
import org.jspecify.annotations.Nullable;

/**
 * The stream that {@code rondo stream} opens.
 *
 * @param stream takes the next step
 * @param inputs what its steps are fed
 * @param outputs the outputs to give
 */
record StreamArguments(Steps stream, StepInputs inputs, List<String> outputs) {
  static final List<Option> OPTIONS =
      List.of(
          Verb.option(
              "state",
              "OUT=IN",
              "feed an output to an input of the next step; repeat for each (default: found)"),
          Verb.flag("windows", "each frame is a whole window: carry the pairs, and nothing else"),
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
    SessionStream stream = null;
    if (arguments.has("windows")) {
      if (pairs.isEmpty()) {
        throw new UsageException(
            "--windows needs state pairs, and there are none; --state OUT=IN gives one, and"
                + " --stateless runs each frame by itself");
      }
      stream = session.streamWindows(pairs, firstStates);
    } else if (!pairs.isEmpty()) {
      stream = session.stream(pairs, firstStates);
    } else if (!arguments.has("stateless")) {
      stream = hidden(model, ports, session, terminal);
    }
    Steps steps = new Steps(session, stream);
    if (steps.delayed().filter(timing -> timing.inputAxes().isEmpty()).isPresent()) {
      throw new UsageException(
          "`rondo convert --streaming` wrote this model for another runtime, and its last frames"
              + " need a mark that no pair gives; stream the model that it was made from");
    }
    if (stream != null && arguments.integer("context", 0, 0) > 0) {
      String wayOut =
          "with %s, each frame and its context are a whole window"
              .formatted(pairs.isEmpty() ? "--stateless" : "--windows");
      if (steps.delayed().isPresent()) {
        throw new UsageException(
            "the stream keeps the context that the model needs, so leave out --context; " + wayOut);
      }
      if (!stream.timing().inputAxes().isEmpty()) {
        terminal.note(
            "the model's layers keep their own state, so they see the context twice; " + wayOut);
      }
    }
    List<ValueInfo> fed =
        session.inputs().stream().filter(input -> !pairs.containsValue(input.name())).toList();
    return new StreamArguments(
        steps, StepInputs.of(ports, fed, constants, rate), outputs(session, pairs, arguments));
  }

  private static Map<String, String> pairs(
      Session session, Arguments arguments, Terminal terminal) {
    if (arguments.has("state") && arguments.has("stateless")) {
      throw new UsageException("--state cannot go with --stateless");
    }
    if (arguments.has("state") || arguments.has("stateless")) {
      return arguments.pairs("state");
    }
    StatePairs pairs = session.statePairs();
    // An input that may or may not be a state is none if the user gives it a value and no pair.
    if (!arguments.pairs("input").keySet().containsAll(pairs.candidates().keySet())) {
      try {
        pairs.require();
      } catch (InvalidDataException e) {
        throw new UsageException(
            e.getMessage()
                + "\n--state OUT=IN gives a pair, and must be repeated for each state;"
                + " --input NAME=FILE gives an input that is no state");
      }
    }
    pairs
        .candidates()
        .forEach(
            (input, outputs) ->
                terminal.note(
                    "keeping %s constant; --state %s=%s would make it a state"
                        .formatted(input, outputs.get(0), input)));
    Map<String, String> found = pairs.found();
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
  private static @Nullable SessionStream hidden(
      Model model, Ports ports, Session session, Terminal terminal) {
    try {
      return session.stream();
    } catch (UnsupportedModelException e) {
      if (!isMemoryless(model, ports)) {
        throw new UsageException(e.getMessage() + "\n--stateless runs each frame by itself");
      }
      terminal.note("the model has no time axis and no state, so each frame runs by itself");
      return null;
    }
  }

  /**
   * Returns whether a model has nothing to stream: it takes one frame of a fixed size, and has no
   * node that could reach into the frame before.
   */
  private static boolean isMemoryless(Model model, Ports ports) {
    List<Node> nodes = new ArrayList<>(model.graph().nodes());
    model.functions().forEach(function -> nodes.addAll(function.nodes()));
    return ports.inputs().stream().map(ports::of).allMatch(StreamArguments::takesOneFrame)
        && !Graphs.anyNode(
            nodes,
            node ->
                Recurrence.hasStates(node)
                    || node.opType().matches(".*(Conv|Pool|Pad|Cum|STFT|Attention|Loop|Scan).*"));
  }

  private static boolean takesOneFrame(Port input) {
    List<Dimension> shape = Inputs.declaredShape(input.declared());
    return shape != null
        && IntStream.range(0, shape.size())
            .allMatch(
                axis -> shape.get(axis).isFixed() || (shape.size() > 1 && input.isOpenBatch(axis)));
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
