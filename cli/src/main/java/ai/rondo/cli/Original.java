package ai.rondo.cli;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.conformance.SeededInputs;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A run of a model before its conversion, against which the result is compared. */
record Original(Map<String, Value> inputs, Map<String, Value> outputs) {
  /**
   * Runs a model on the user's inputs and on seeded ones. A conversion is still of use to a model
   * that only another runtime can run, so a failure is only noted, unless the user chose inputs.
   *
   * @param loss what the report then lacks
   */
  static Optional<Original> run(Model model, String loss, Arguments arguments, Terminal terminal) {
    SeededInputs source = InputArguments.seeded(model, arguments, terminal);
    try {
      return Optional.of(of(model, Session.open(model), source));
    } catch (UnsupportedModelException | InvalidDataException e) {
      if (InputArguments.areChosen(arguments)) {
        throw e;
      }
      terminal.note(loss + ", since the original did not run:");
      String.valueOf(e.getMessage()).lines().forEach(terminal::note);
      return Optional.empty();
    }
  }

  /** Returns this run, and others in which the seeded inputs have other values of their shapes. */
  List<Original> redrawn(Model model, int count, Arguments arguments) {
    Set<String> given = arguments.pairs("input").keySet();
    Session session = Session.open(model);
    List<Original> runs = new ArrayList<>(List.of(this));
    for (int draw = 1; draw < count && !given.containsAll(inputs.keySet()); draw++) {
      SeededInputs source = SeededInputs.of((long) arguments.integer("seed", 0, 0) + draw);
      for (Map.Entry<String, Value> input : inputs.entrySet()) {
        source =
            !given.contains(input.getKey()) && input.getValue() instanceof Tensor tensor
                ? source.withShape(input.getKey(), tensor.shape())
                : source.withInput(input.getKey(), input.getValue());
      }
      try {
        runs.add(of(model, session, source));
      } catch (InvalidDataException refusedValues) {
        break;
      }
    }
    return runs;
  }

  private static Original of(Model model, Session session, SeededInputs source) {
    Map<String, Value> inputs =
        source.draw(model, values -> session.runValues(values, RunOptions.defaults()));
    return new Original(inputs, session.runValues(inputs, RunOptions.defaults()));
  }
}
