package ai.rondo.cli;

import ai.rondo.data.FitOptions;
import ai.rondo.data.Forecaster;
import ai.rondo.data.Schedule;
import java.util.List;
import java.util.Locale;
import org.apache.commons.cli.Option;

/** The options of {@code rondo train} that deal out the samples and the epochs. */
final class FitArguments {
  static final List<Option> OPTIONS =
      List.of(
          Verb.option(
              "epochs",
              "N",
              "the most passes over the data, in all (default: 200; 10 for a MODEL that cannot stop"
                  + " early)"),
          Verb.option(
              "batch",
              "N",
              "the samples in a batch (default: 32; with --new fewer for a short series)"),
          Verb.option(
              "validation",
              "SHARE",
              "the share of samples to hold out: the end of a series, or else a part of each class"
                  + " at random (default: 0.1)"),
          Verb.flag("validate-on-end", "arrays: hold out the last samples, as for a series"),
          Verb.option(
              "patience",
              "N",
              "stop after N epochs without a better validation loss; 0 never does (default: 20)"),
          Verb.flag("keep-best", "write the epoch with the least validation loss (default)"),
          Verb.flag("keep-last", "write the last epoch"),
          Verb.option(
              "schedule",
              "constant|cosine|linear|plateau",
              "how the learning rate falls over the epochs (default: constant)"),
          Verb.option("warm-up", "N", "raise the learning rate evenly over the first N epochs"),
          Verb.writes(
              "checkpoint",
              "write a checkpoint after each epoch; the file must be new, unless you resume"),
          Verb.flag("resume", "go on from that checkpoint"));

  private FitArguments() {}

  static FitOptions parse(Arguments arguments) {
    if (arguments.has("resume") && !arguments.has("checkpoint")) {
      throw new UsageException("--resume needs --checkpoint");
    }
    FitOptions options = arguments.has("new") ? Forecaster.FIT : FitOptions.defaults();
    if (arguments.has("validation")) {
      double share = arguments.real("validation", 0);
      if (share >= 1) {
        throw new UsageException("--validation is " + share + ", expected less than 1");
      }
      options = options.withValidation(share);
    }
    if (arguments.has("epochs")) {
      options = options.withEpochs(arguments.integer("epochs", 1, 1));
    }
    if (arguments.has("batch")) {
      options = options.withBatchSize(arguments.integer("batch", 1, 1));
    }
    if (arguments.has("patience")) {
      options = options.withPatience(arguments.integer("patience", 0, 0));
    }
    if (arguments.has("keep-best") && arguments.has("keep-last")) {
      throw new UsageException("--keep-best cannot go with --keep-last");
    }
    if (arguments.has("keep-best") || arguments.has("keep-last")) {
      options = options.withBestEpoch(arguments.has("keep-best"));
    }
    options = arguments.has("validate-on-end") ? options.withValidationAtEnd() : options;
    String schedule = arguments.choice("schedule", "constant", "cosine", "linear", "plateau");
    options =
        options
            .withSchedule(Schedule.valueOf(schedule.toUpperCase(Locale.ROOT)))
            .withWarmUp(arguments.integer("warm-up", 0, 0));
    options = arguments.has("report") ? options.withTest(true) : options;
    options = options.withSeed(arguments.integer("seed", 0, 0));
    return arguments.path("checkpoint").map(options::withCheckpoint).orElse(options);
  }
}
