package ai.rondo.cli;

import ai.rondo.training.Optimizer;
import ai.rondo.training.TrainingOptions;
import java.util.List;
import org.apache.commons.cli.Option;

/** The options of {@code rondo train} that are the trainer's own. */
final class TrainingArguments {
  static final List<Option> OPTIONS =
      Verb.join(
          LossArguments.OPTIONS,
          List.of(
              Verb.option("optimizer", "NAME", "adam (default), adamw or sgd"),
              Verb.option(
                  "learning-rate", "X", "the learning rate (default: 0.001; with --new 0.003)"),
              Verb.option("momentum", "X", "sgd: the momentum (default: 0.9)"),
              Verb.option("weight-decay", "X", "adamw: the weight decay (default: 0.01)"),
              Verb.option(
                  "clip",
                  "NORM",
                  "limit the norm of all gradients together (default: none; with --new 1)"),
              Verb.option("accumulate", "N", "update once for N batches"),
              Verb.option(
                  "freeze",
                  "A,B*",
                  "weights or modules to leave as they are; * stands for any text"),
              Verb.option(
                  "unfreeze", "A,B*", "constants to train although they are listed as frozen"),
              Verb.flag("no-tying", "train equal copies of a weight apart"),
              Verb.flag(
                  "keep-padding-rows",
                  "keep every all-zero row of an embedding zero, and not only its padding row"),
              Verb.flag("ignore-lengths", "count the steps past the model's own lengths too"),
              Verb.option(
                  "seed",
                  "N",
                  "the seed of the split and order of samples, of dropout and of new weights"
                      + " (default: 0)")),
          SessionArguments.OPTIONS);

  private TrainingArguments() {}

  /** Returns the library's options, with the changes that the flags ask for. */
  static TrainingOptions apply(
      TrainingOptions usual, Arguments arguments, List<LossArguments> losses) {
    TrainingOptions options =
        usual.with(
            losses.get(0).loss(usual.loss()),
            optimizer(arguments, usual.optimizer().learningRate()));
    options = arguments.has("clip") ? options.withClipNorm(arguments.real("clip", 0)) : options;
    options = losses.get(0).name().map(options::withOutput).orElse(options);
    for (LossArguments added : losses.subList(1, losses.size())) {
      options = options.withAddedLoss(added.name().orElseThrow(), added.loss(usual.loss()));
    }
    options = arguments.has("keep-padding-rows") ? options.withPaddingRowsKept() : options;
    options = arguments.has("ignore-lengths") ? options.withLengthsIgnored() : options;
    return options
        .withTying(!arguments.has("no-tying"))
        .withAccumulation(arguments.integer("accumulate", 1, 1))
        .withFrozen(arguments.list("freeze"))
        .withUnfrozen(arguments.list("unfreeze"))
        .withSeed(arguments.integer("seed", 0, 0))
        .withSessionOptions(SessionArguments.parse(arguments));
  }

  private static Optimizer optimizer(Arguments arguments, double usualRate) {
    String name = arguments.choice("optimizer", "adam", "adamw", "sgd");
    arguments.onlyWith(name.equals("sgd"), "momentum", "--optimizer sgd");
    arguments.onlyWith(name.equals("adamw"), "weight-decay", "--optimizer adamw");
    double rate = arguments.real("learning-rate", usualRate);
    return switch (name) {
      case "sgd" -> Optimizer.sgd(rate, arguments.real("momentum", 0.9));
      case "adamw" -> Optimizer.adamW(rate, arguments.real("weight-decay", 0.01));
      default -> Optimizer.adam(rate);
    };
  }
}
