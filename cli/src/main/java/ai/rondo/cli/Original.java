package ai.rondo.cli;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.conformance.SeededInputs;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.tensor.Value;
import java.util.Map;
import java.util.Optional;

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
      Session session = Session.open(model);
      Map<String, Value> inputs =
          source.draw(model, values -> session.runValues(values, RunOptions.defaults()));
      return Optional.of(new Original(inputs, session.runValues(inputs, RunOptions.defaults())));
    } catch (UnsupportedModelException | InvalidDataException e) {
      if (InputArguments.areChosen(arguments)) {
        throw e;
      }
      terminal.note(loss + ", since the original did not run:");
      String.valueOf(e.getMessage()).lines().forEach(terminal::note);
      return Optional.empty();
    }
  }
}
