package ai.rondo.cli;

import ai.rondo.models.RecurrentStack;
import java.util.List;
import org.apache.commons.cli.Option;

/** The options with which {@code rondo train} makes a forecasting model. */
final class NewModelArguments {
  private static final List<Option> SIZES =
      List.of(
          Verb.option("hidden", "N", "--new: the size of each layer (default: 32)"),
          Verb.option("layers", "N", "--new: the number of layers (default: 1)"));

  static final List<Option> OPTIONS =
      Verb.join(
          List.of(
              Verb.option(
                  "new", "lstm|gru|sru|rnn", "in place of MODEL, make one for the --csv series")),
          SIZES);

  private NewModelArguments() {}

  /** Returns whether a new model is asked for, and refuses what doesn't go with the answer. */
  static boolean isAsked(Arguments arguments) {
    if (!arguments.has("new")) {
      arguments.refuse(SIZES, "needs --new");
      return false;
    }
    if (!arguments.has("csv")) {
      throw new UsageException("--new needs --csv");
    }
    arguments.paths();
    return true;
  }

  static RecurrentStack stack(Arguments arguments) {
    int hidden = arguments.integer("hidden", 32, 1);
    RecurrentStack stack =
        switch (arguments.choice("new", "lstm", "gru", "sru", "rnn")) {
          case "gru" -> RecurrentStack.gru(hidden);
          case "sru" -> RecurrentStack.sru(hidden);
          case "rnn" -> RecurrentStack.rnn(hidden);
          default -> RecurrentStack.lstm(hidden);
        };
    return stack.withLayers(arguments.integer("layers", 1, 1));
  }
}
