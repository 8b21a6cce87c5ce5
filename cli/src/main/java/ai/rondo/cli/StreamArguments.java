package ai.rondo.cli;

import ai.rondo.Session;
import ai.rondo.audio.AudioModel;
import ai.rondo.audio.AudioOptions;
import ai.rondo.data.CsvOptions;
import ai.rondo.graph.Model;
import ai.rondo.internal.feed.InputFiles;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.steps.Steps;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.cli.Option;

/** What the streams of {@code rondo stream} carry, are fed beside their frames, and give. */
final class StreamArguments {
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

  private final Arguments arguments;
  private final Terminal terminal;
  private final Session session;
  private final Map<String, Tensor> given = new HashMap<>();
  private final boolean namesPairs;
  private final boolean windows;

  StreamArguments(Model model, Arguments arguments, Terminal terminal) {
    this.arguments = arguments;
    this.terminal = terminal;
    if (arguments.has("state") && arguments.has("stateless")) {
      throw new UsageException("--state cannot go with --stateless");
    }
    namesPairs = arguments.has("state") || arguments.has("stateless");
    windows = arguments.has("windows") || arguments.has("stateless");
    session = Session.open(model, SessionArguments.parse(arguments));
    InputFiles reader =
        new InputFiles(
            Ports.of(model), CsvOptions.defaults().withNotes(terminal::note), terminal::note);
    arguments
        .pairs("input")
        .forEach(
            (name, file) ->
                given.put(
                    name,
                    reader.readSamples(
                        Arguments.toPath(file), Inputs.named(session.inputs(), name))));
  }

  /** Opens the model for the rows of a table. */
  Steps forRows() {
    Map<String, String> pairs =
        namesPairs
            ? arguments.pairs("state")
            : Steps.certainPairs(session.statePairs(), given.keySet());
    check(pairs);
    return new Steps(session, pairs, windows, given, arguments.all("fetch"));
  }

  /** Opens the model for audio that is framed as these options say. */
  AudioModel forAudio(AudioOptions framing) {
    AudioOptions options = framing.withInputs(given).withOutputs(arguments.all("fetch"));
    options = namesPairs ? options.withStates(arguments.pairs("state")) : options;
    AudioModel model = AudioModel.of(session, windows ? options.withWindows() : options);
    check(model.states());
    return model;
  }

  /** Refuses {@code --windows} without pairs, and tells of the pairs that Rondo has chosen. */
  private void check(Map<String, String> pairs) {
    if (arguments.has("windows") && pairs.isEmpty()) {
      throw new UsageException(
          "--windows needs state pairs, and there are none; --state OUT=IN gives one, and"
              + " --stateless runs each frame by itself");
    }
    if (!namesPairs && !given.isEmpty()) {
      session
          .statePairs()
          .candidates()
          .forEach(
              (input, outputs) ->
                  terminal.note(
                      "keeping %s constant; --state %s=%s would make it a state"
                          .formatted(input, outputs.get(0), input)));
    }
    if (!namesPairs && !pairs.isEmpty()) {
      terminal.note(
          pairs.entrySet().stream()
              .map(pair -> pair.getKey() + " to " + pair.getValue())
              .collect(Collectors.joining(", ", "carrying ", "; --state says otherwise")));
    }
  }
}
