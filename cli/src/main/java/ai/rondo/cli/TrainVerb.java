package ai.rondo.cli;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.NonFiniteLossException;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.file.AtomicFile;
import ai.rondo.internal.fit.Epochs;
import ai.rondo.internal.fit.LossChart;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.apache.commons.cli.Option;

/** {@code rondo train}. */
final class TrainVerb implements Verb {
  private static final int BAR_WIDTH = 78;
  private static final int BAR_MILLIS = 250;

  @Override
  public String name() {
    return "train";
  }

  @Override
  public String synopsis() {
    return "MODEL --output FILE (--csv FILE | --input NAME=FILE --target FILE) [options]";
  }

  @Override
  public String summary() {
    return "Trains or fine-tunes a model on arrays or on a time series, and writes the result.";
  }

  @Override
  public List<Option> options() {
    return Verb.join(
        List.of(
            Verb.option("output", "FILE", "where to write the trained model"),
            Verb.option("of", "NAME", "the model's output to train (default: its first)"),
            Verb.option("epochs", "N", "the passes over the data, in all (default: 10)"),
            Verb.option("batch", "N", "the samples in a batch (default: 32)"),
            Verb.option(
                "validation",
                "SHARE",
                "the share of samples to hold out, from the end (default: 0.1)"),
            Verb.option("curve", "FILE", "draw the losses as SVG"),
            Verb.option("checkpoint", "FILE", "write a checkpoint after each epoch"),
            Verb.flag("resume", "go on from that checkpoint")),
        TrainingData.OPTIONS,
        TrainingArguments.OPTIONS);
  }

  @Override
  public int run(Arguments arguments, Terminal terminal) {
    Path source = arguments.paths("MODEL").get(0);
    Path destination =
        arguments.path("output").orElseThrow(() -> new UsageException("--output is missing"));
    Optional<Path> checkpoint = arguments.path("checkpoint");
    if (arguments.has("resume") && checkpoint.isEmpty()) {
      throw new UsageException("--resume needs --checkpoint");
    }
    checkDestinations(source, arguments);
    int count = arguments.integer("epochs", 10, 1);
    TrainingOptions options = TrainingArguments.parse(arguments);
    Model model = ModelFiles.read(source);
    ValueInfo output = trainedOutput(model, arguments);
    Trainer trainer = Trainer.of(model, options.withOutput(output.name()));
    TrainingData data =
        TrainingData.read(Inputs.required(model.graph()), output, arguments, terminal);
    Epochs epochs = new Epochs(trainer, data.samples(), plan(data, arguments, terminal));
    if (arguments.has("resume")) {
      epochs.restore(checkpoint.orElseThrow());
      int done = epochs.history().size();
      if (done > count) {
        throw new UsageException(
            "--epochs is " + count + ", expected at least the checkpoint's " + done);
      }
      terminal.note("resuming after epoch " + done);
    } else {
      checkpoint
          .filter(Files::exists)
          .ifPresent(file -> terminal.note(file + " will be replaced; --resume goes on from it"));
    }
    terminal.print(
        String.format(
            Locale.ROOT,
            "training %,d parameters in %d tensors on %,d samples, validating on %,d",
            trainer.parameters().values().stream().mapToLong(Tensor::size).sum(),
            trainer.parameters().size(),
            epochs.trainingSize(),
            epochs.validationSize()));

    Runnable write =
        () -> {
          ModelFiles.write(trainer.model(), destination);
          terminal.print("wrote " + destination);
          arguments
              .path("curve")
              .ifPresent(
                  file -> {
                    AtomicFile.write(
                        file,
                        LossChart.svg("Loss of " + output.name(), epochs.history())
                            .getBytes(StandardCharsets.UTF_8));
                    terminal.print("wrote " + file);
                  });
        };
    try {
      for (int epoch = epochs.history().size() + 1; epoch <= count; epoch++) {
        runEpoch(epochs, "epoch " + epoch + "/" + count, terminal);
        checkpoint.ifPresent(epochs::save);
      }
    } catch (NonFiniteLossException e) {
      if (trainer.steps() > 0) {
        terminal.note("training has stopped; writing the last good weights");
        write.run();
      }
      throw e;
    }
    write.run();
    return SUCCESS;
  }

  /** Finds a wrong path now, and not after the training. Only the result may replace the model. */
  private static void checkDestinations(Path model, Arguments arguments) {
    Set<Path> taken = new HashSet<>();
    TrainingData.files(arguments).forEach(file -> taken.add(file.toAbsolutePath().normalize()));
    for (String option : List.of("output", "curve", "checkpoint")) {
      Path file =
          arguments.path(option).map(path -> path.toAbsolutePath().normalize()).orElse(null);
      if (file != null
          && (Files.isDirectory(file)
              || file.getParent() == null
              || !Files.isDirectory(file.getParent())
              || !taken.add(file))) {
        throw new UsageException(
            "--" + option + " is " + file + ", expected a file of its own in a folder that exists");
      }
      taken.add(model.toAbsolutePath().normalize());
    }
  }

  private static ValueInfo trainedOutput(Model model, Arguments arguments) {
    Optional<String> name = arguments.text("of");
    return model.graph().outputs().stream()
        .filter(output -> name.map(output.name()::equals).orElse(true))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidDataException(
                    "the model has no output"
                        + name.map(given -> " \"" + given + "\"").orElse("")
                        + "; its outputs are "
                        + model.graph().outputs()));
  }

  private static Epochs.Plan plan(TrainingData data, Arguments arguments, Terminal terminal) {
    double share = arguments.real("validation", 0.1);
    if (share >= 1) {
      throw new UsageException("--validation is " + share + ", expected less than 1");
    }
    int batch = arguments.integer("batch", data.fixedBatch().orElse(32), 1);
    data.fixedBatch()
        .ifPresent(
            fixed -> {
              if (batch != fixed) {
                throw new UsageException(
                    "--batch is "
                        + batch
                        + ", but the model takes batches of "
                        + fixed
                        + "; --accumulate joins several");
              }
              terminal.note(
                  "the model takes batches of exactly "
                      + fixed
                      + (fixed > 1 ? ", so a remainder is left out" : ""));
            });
    return new Epochs.Plan(
        batch, data.fixedBatch().isPresent(), share, arguments.integer("seed", 0, 0));
  }

  private static void runEpoch(Epochs epochs, String title, Terminal terminal) {
    Epochs.Losses losses;
    try (ProgressBar bar =
        new ProgressBarBuilder()
            .setTaskName(title)
            .setInitialMax(epochs.batchesPerEpoch())
            .setStyle(ProgressBarStyle.ASCII)
            .setUpdateIntervalMillis(BAR_MILLIS)
            .setConsumer(
                new DelegatingProgressBarConsumer(
                    line -> terminal.err().print("\r" + line), BAR_WIDTH))
            .build()) {
      losses = epochs.next(bar::step);
    } finally {
      terminal.err().print("\r" + " ".repeat(BAR_WIDTH) + "\r");
    }
    terminal.print(
        String.format(Locale.ROOT, "%s  loss %.6g", title, losses.training())
            + (epochs.validationSize() > 0
                ? String.format(Locale.ROOT, "  validation %.6g", losses.validation())
                : ""));
  }
}
