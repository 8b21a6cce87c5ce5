package ai.rondo.cli;

import ai.rondo.data.FitOptions;
import ai.rondo.data.Forecaster;
import java.util.List;
import org.apache.commons.cli.Option;

/** The options of {@code rondo train} that deal out the samples and the epochs. */
final class FitArguments {
  static final List<Option> OPTIONS =
      List.of(
          Verb.option(
              "epochs", "N", "the most passes over the data, in all (default: 10; with --new 200)"),
          Verb.option(
              "batch",
              "N",
              "the samples in a batch (default: 32; with --new fewer for a short series)"),
          Verb.option(
              "validation",
              "SHARE",
              "the share of samples to hold out, from the end (default: 0.1)"),
          Verb.option(
              "patience",
              "N",
              "stop after N epochs without a better validation loss (default: 0, never; with --new"
                  + " 20)"),
          Verb.flag("keep-best", "write the best epoch and not the last, as --new does"),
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
      options = share > 0 ? options : options.withPatience(0).withBestEpoch(false);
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
    if (arguments.has("keep-best")) {
      options = options.withBestEpoch(true);
    }
    options = arguments.has("report") ? options.withTest(true) : options;
    options = options.withSeed(arguments.integer("seed", 0, 0));
    return arguments.path("checkpoint").map(options::withCheckpoint).orElse(options);
  }
}
