package ai.rondo.cli;

import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.feed.InputFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.training.Loss;
import ai.rondo.training.Target;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.cli.Option;

/**
 * The options of {@code rondo train} that belong to one trained value. If several values are
 * trained, an option's value starts with {@code NAME=} to say which it is for, or else is for the
 * first.
 */
final class LossArguments {
  /** The options that name a file with something for each sample. */
  static final List<Option> FILES =
      List.of(
          Verb.reads(
              "target", "FILE", "arrays: what the output should be for them, as .npy or .csv"),
          Verb.reads(
              "mask",
              "FILE",
              "arrays: a weight for each sample or step of the target; 0 is padding"),
          Verb.reads(
              "lengths", "FILE", "arrays: the output's steps that count (default: the model's)"),
          Verb.reads(
              "label-counts", "FILE", "ctc: each sample's labels (default: up to the padding)"));

  private static final List<Option> SETTINGS =
      List.of(
          Verb.option(
              "loss",
              "NAME",
              "mse (default), mae (with --new), huber, cross-entropy, bce, bce-logits or ctc"),
          Verb.option(
              "padding", "LABEL", "cross-entropy: a label to ignore, besides negative ones"),
          Verb.option("blank", "LABEL", "ctc: the class of the blank; -1 is the last (default: 0)"),
          Verb.option("huber-delta", "X", "huber: where the square becomes a line (default: 1)"),
          Verb.option(
              "class-weights", "A,B", "a weight for each class; bce: for the labels 0 and 1"),
          Verb.option("class-axis", "N", "the output's axis of classes (default: the last)"),
          Verb.option("time-axis", "N", "the output's axis of steps (default: from the model)"),
          Verb.option("loss-weight", "X", "the loss's weight in the sum of several (default: 1)"));

  static final List<Option> OPTIONS =
      Verb.join(
          List.of(
              Verb.option(
                  "of",
                  "NAME",
                  "the output or inner value to train (default: the first output); with several,"
                      + " the options of a loss take NAME=VALUE")),
          SETTINGS);

  private static final List<Option> OWN = Verb.join(FILES, SETTINGS);

  private final Optional<String> name;
  private final Arguments own;

  private LossArguments(Optional<String> name, Arguments own) {
    this.name = name;
    this.own = own;
  }

  /** Shares the options out among the trained values, of which there is at least one. */
  static List<LossArguments> parse(Arguments arguments) {
    List<String> names = arguments.all("of");
    if (names.size() < 2) {
      return List.of(new LossArguments(names.stream().findFirst(), arguments));
    }
    if (Set.copyOf(names).size() < names.size()) {
      throw new UsageException("--of names a value more than once");
    }
    List<LossArguments> losses = new ArrayList<>();
    for (String name : names) {
      List<String> words = new ArrayList<>();
      for (Option option : OWN) {
        for (String value : arguments.all(option.getLongOpt())) {
          Optional<String> owner = names.stream().filter(n -> value.startsWith(n + "=")).findAny();
          if (owner.orElse(names.get(0)).equals(name)) {
            String rest = owner.isPresent() ? value.substring(name.length() + 1) : value;
            words.add("--" + option.getLongOpt() + "=" + rest);
          }
        }
      }
      losses.add(new LossArguments(Optional.of(name), Arguments.parse(OWN, words)));
    }
    return losses;
  }

  /** Returns the name that {@code --of} gave, if it did. */
  Optional<String> name() {
    return name;
  }

  /** Returns the trained value as a model declares it, which must have it or a first output. */
  ValueInfo valueOf(Model model) {
    return model.graph().outputs().stream()
        .filter(output -> name.map(output.name()::equals).orElse(true))
        .findFirst()
        .orElseGet(() -> ValueInfo.undeclared(name.orElseThrow()));
  }

  boolean isCtc() {
    return own.text("loss").filter("ctc"::equals).isPresent();
  }

  /** Returns the loss that the options name, or else the usual one. */
  Loss loss(Loss usual) {
    String kind =
        own.choice("loss", "mse", "mae", "huber", "cross-entropy", "bce", "bce-logits", "ctc");
    own.onlyWith(kind.equals("cross-entropy"), "padding", "--loss cross-entropy");
    own.onlyWith(kind.equals("huber"), "huber-delta", "--loss huber");
    own.onlyWith(isCtc(), "blank", "--loss ctc");
    own.onlyWith(isCtc(), "label-counts", "--loss ctc");
    own.onlyWith(!isCtc(), "class-weights", "another loss than ctc");
    own.onlyWith(
        isCtc() || kind.equals("cross-entropy") || own.has("class-weights"),
        "class-axis",
        "--loss cross-entropy, --loss ctc or --class-weights");
    Loss loss =
        switch (kind) {
          case "mse" -> own.has("loss") ? Loss.meanSquaredError() : usual;
          case "mae" -> Loss.meanAbsoluteError();
          case "huber" -> Loss.huber(own.real("huber-delta", 1));
          case "bce" -> Loss.binaryCrossEntropy();
          case "bce-logits" -> Loss.binaryCrossEntropyWithLogits();
          case "ctc" -> Loss.ctc(signed("blank"));
          default -> Loss.crossEntropy(own.has("padding") ? signed("padding") : -1);
        };
    if (own.has("class-weights")) {
      loss =
          loss.withClassWeights(
              own.list("class-weights").stream()
                  .mapToDouble(weight -> Arguments.toReal("class-weights", weight))
                  .toArray());
    }
    loss = own.has("class-axis") ? loss.withClassAxis(signed("class-axis")) : loss;
    loss = own.has("time-axis") ? loss.withTimeAxis(signed("time-axis")) : loss;
    return loss.times(own.real("loss-weight", 1));
  }

  private int signed(String option) {
    return own.integer(option, 0, Integer.MIN_VALUE);
  }

  List<Path> files() {
    return FILES.stream().flatMap(option -> own.path(option.getLongOpt()).stream()).toList();
  }

  /** Reads the target of all samples. */
  Target target(InputFiles reader, ValueInfo value) {
    Path file =
        own.path("target")
            .orElseThrow(
                () -> new UsageException("--target is missing for \"" + value.name() + "\""));
    Target target = Target.of(reader.readTarget(file, value));
    target = own.path("mask").map(TensorFiles::read).map(target::withWeights).orElse(target);
    target = own.path("lengths").map(TensorFiles::read).map(target::withLengths).orElse(target);
    return own.path("label-counts")
        .map(TensorFiles::read)
        .map(target::withLabelCounts)
        .orElse(target);
  }

  /** Refuses {@code --report} for a loss that has no answer for each label. */
  void checkReport() {
    if (isCtc()) {
      throw new UsageException("--report has no measure for --loss ctc");
    }
  }
}
