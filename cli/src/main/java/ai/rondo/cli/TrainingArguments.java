package ai.rondo.cli;

import ai.rondo.data.Forecaster;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.TrainingOptions;
import java.util.List;
import org.apache.commons.cli.Option;

/** The options of {@code rondo train} that are the trainer's own. */
final class TrainingArguments {
  static final List<Option> OPTIONS =
      Verb.join(
          List.of(
              Verb.option("loss", "NAME", "mse (default), cross-entropy, bce, or bce-logits"),
              Verb.option(
                  "padding", "LABEL", "cross-entropy: a label to ignore, besides negative ones"),
              Verb.option("optimizer", "NAME", "adam (default), adamw or sgd"),
              Verb.option(
                  "learning-rate", "X", "the learning rate (default: 0.001; with --new 0.01)"),
              Verb.option("momentum", "X", "sgd: the momentum (default: 0.9)"),
              Verb.option("weight-decay", "X", "adamw: the weight decay (default: 0.01)"),
              Verb.option(
                  "clip",
                  "NORM",
                  "limit the norm of all gradients together (default: none; with --new 1)"),
              Verb.option("accumulate", "N", "update once for N batches"),
              Verb.option("freeze", "A,B*", "weights to leave as they are; * stands for any text"),
              Verb.option(
                  "seed",
                  "N",
                  "the seed of the order of samples, of dropout and of new weights (default: 0)")),
          SessionArguments.OPTIONS);

  private TrainingArguments() {}

  static TrainingOptions parse(Arguments arguments) {
    return TrainingOptions.of(loss(arguments), optimizer(arguments))
        .withClipNorm(arguments.real("clip", arguments.has("new") ? Forecaster.CLIP_NORM : 0))
        .withAccumulation(arguments.integer("accumulate", 1, 1))
        .withFrozen(arguments.list("freeze"))
        .withSeed(arguments.integer("seed", 0, 0))
        .withSessionOptions(SessionArguments.parse(arguments));
  }

  private static Loss loss(Arguments arguments) {
    String name = arguments.choice("loss", "mse", "cross-entropy", "bce", "bce-logits");
    onlyWith(name.equals("cross-entropy"), arguments, "padding", "--loss cross-entropy");
    return switch (name) {
      case "mse" -> Loss.meanSquaredError();
      case "bce" -> Loss.binaryCrossEntropy();
      case "bce-logits" -> Loss.binaryCrossEntropyWithLogits();
      default -> Loss.crossEntropy(arguments.integer("padding", -1, Integer.MIN_VALUE));
    };
  }

  private static Optimizer optimizer(Arguments arguments) {
    String name = arguments.choice("optimizer", "adam", "adamw", "sgd");
    onlyWith(name.equals("sgd"), arguments, "momentum", "--optimizer sgd");
    onlyWith(name.equals("adamw"), arguments, "weight-decay", "--optimizer adamw");
    double rate =
        arguments.real("learning-rate", arguments.has("new") ? Forecaster.LEARNING_RATE : 1e-3);
    return switch (name) {
      case "sgd" -> Optimizer.sgd(rate, arguments.real("momentum", 0.9));
      case "adamw" -> Optimizer.adamW(rate, arguments.real("weight-decay", 0.01));
      default -> Optimizer.adam(rate);
    };
  }

  private static void onlyWith(boolean chosen, Arguments arguments, String option, String choice) {
    if (!chosen && arguments.has(option)) {
      throw new UsageException("--" + option + " needs " + choice);
    }
  }
}
