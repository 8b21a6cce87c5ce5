package ai.rondo.cli;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.feed.OutputFiles;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.ports.Ports;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.cli.Option;

/** {@code rondo run}. */
final class RunVerb {
  private static final int MOST_PRINTED = 10_000;

  private static final List<Option> OPTIONS =
      Verb.join(
          InputArguments.FILES,
          List.of(
              new FileOption(
                  FileGuard.Access.WRITE_INSIDE,
                  "output",
                  "DIR",
                  "save each output in this folder, and do not print the values"),
              Verb.option("format", "npy|pb|csv", "the format of saved outputs (default: npy)"),
              Verb.option(
                  "fetch",
                  "NAME",
                  "compute only this output or intermediate value; may be repeated"),
              Verb.option("timeout", "SECONDS", "give up on a run that takes longer")),
          SessionArguments.OPTIONS);

  static final Verb VERB =
      new Verb(
          "run",
          "MODEL [--input NAME=FILE]... [--output DIR] [options]",
          "Runs a model on .npy, .pb or .csv inputs, and prints or saves its outputs.",
          OPTIONS,
          RunVerb::run);

  private RunVerb() {}

  private static int run(Arguments arguments, Terminal terminal) {
    Optional<Path> folder = arguments.path("output");
    String format = arguments.choice("format", "npy", "pb", "csv");
    if (folder.isEmpty() && arguments.has("format")) {
      throw new UsageException("--format needs --output");
    }
    RunOptions options = runOptions(arguments);
    Model model = ModelFiles.read(arguments.paths("MODEL").get(0));
    Session session = Session.open(model, SessionArguments.parse(arguments));
    Map<String, Value> inputs = InputArguments.files(model, arguments, terminal);
    addOmittedStates(Ports.of(model), inputs, terminal);
    Map<String, ? extends Value> outputs = session.runValues(inputs, options);
    if (folder.isPresent()) {
      OutputFiles.write(
              outputs,
              folder.get(),
              format,
              file -> arguments.guard().add(FileGuard.Access.WRITE, "a file in --output", file))
          .forEach((name, file) -> terminal.print(name + ": " + outputs.get(name) + " -> " + file));
    } else {
      outputs.forEach((name, value) -> print(name, value, terminal));
    }
    return Verb.SUCCESS;
  }

  private static void addOmittedStates(Ports ports, Map<String, Value> inputs, Terminal terminal) {
    Map<String, Value> given = Map.copyOf(inputs);
    for (ValueInfo input : ports.inputs()) {
      if (!given.containsKey(input.name())
          && !input.isOptional()
          && !Inputs.declaredAxes(input).isEmpty()
          && ports.of(input).isState()) {
        Tensor zeros = ports.firstValue(input, given);
        terminal.note(
            "the initial state \"" + input.name() + "\" is not given, so it is zeros: " + zeros);
        inputs.put(input.name(), zeros);
      }
    }
  }

  private static RunOptions runOptions(Arguments arguments) {
    RunOptions options = RunOptions.defaults();
    if (arguments.has("fetch")) {
      options = options.withOutputs(arguments.all("fetch"));
    }
    return arguments.has("timeout")
        ? options.withTimeout(arguments.seconds("timeout", 0))
        : options;
  }

  private static void print(String name, Value value, Terminal terminal) {
    terminal.print(name + ": " + value);
    if (value instanceof TensorSequence sequence) {
      for (int i = 0; i < sequence.tensors().size(); i++) {
        print(name + "[" + i + "]", sequence.tensors().get(i), terminal);
      }
    } else if (value instanceof Tensor tensor) {
      OutputFiles.rows(tensor, Math.min(tensor.size(), MOST_PRINTED), " ")
          .forEach(row -> terminal.print("  " + row));
      if (tensor.size() > MOST_PRINTED) {
        terminal.print(
            "  ... and " + (tensor.size() - MOST_PRINTED) + " more; --output saves them all");
      }
    }
  }
}
