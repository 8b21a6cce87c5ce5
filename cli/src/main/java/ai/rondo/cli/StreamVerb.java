package ai.rondo.cli;

import ai.rondo.data.CsvOptions;
import ai.rondo.data.Table;
import ai.rondo.data.TableReader;
import ai.rondo.data.Windowing;
import ai.rondo.graph.Model;
import ai.rondo.internal.feed.InputFiles;
import ai.rondo.internal.frames.Frames;
import ai.rondo.internal.frames.Layout;
import ai.rondo.internal.frames.Source;
import ai.rondo.internal.steps.StepInputs;
import ai.rondo.internal.steps.Steps;
import ai.rondo.io.ModelFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.commons.cli.Option;

/** {@code rondo stream}. It feeds a table itself, and leaves audio to {@link WavStream}. */
final class StreamVerb {
  private static final List<Option> OPTIONS =
      Verb.join(
          List.of(
              Verb.reads("wav", "FILE", "the audio to feed, or - for standard input"),
              Verb.reads("csv", "FILE", "the rows to feed, in place of audio"),
              Verb.option(
                  "rate",
                  "HZ",
                  "the model's samples or rows a second (default: what the model shows, or 16000"
                      + " for audio of that rate)"),
              Verb.option(
                  "frame",
                  "N",
                  "the new samples or rows in each step (default: what the input takes)"),
              Verb.option(
                  "context",
                  "N",
                  "the earlier ones that precede each frame (default: 0, or Silero's)"),
              Verb.writes("output", "write the CSV here or, if the name ends in .wav, audio")),
          AudioArguments.OPTIONS,
          StreamArguments.OPTIONS,
          CsvArguments.OPTIONS,
          SessionArguments.OPTIONS);

  static final Verb VERB =
      new Verb(
          "stream",
          "MODEL (--wav FILE | --csv FILE) [--rate HZ] [--frame N] [--output FILE] [options]",
          "Feeds a WAV or CSV file through a model a frame at a time, and gives CSV, segments or"
              + " audio.",
          OPTIONS,
          StreamVerb::run);

  private StreamVerb() {}

  private static int run(Arguments arguments, Terminal terminal) {
    Path source = arguments.paths("MODEL").get(0);
    if (arguments.has("wav") == arguments.has("csv")) {
      throw new UsageException("give one of --wav and --csv");
    }
    Model model = ModelFiles.read(source);
    StreamOutput output = new StreamOutput(arguments, terminal);
    if (arguments.has("wav")) {
      arguments.refuse(CsvArguments.OPTIONS, "needs --csv");
      WavStream.run(model, output, arguments, terminal);
    } else {
      arguments.refuse(AudioArguments.OPTIONS, "needs --wav");
      Path file = arguments.path("csv").orElseThrow();
      CsvOptions csv = CsvArguments.parse(arguments, terminal);
      Optional<Windowing> own = Windowing.of(model);
      if (own.isPresent()) {
        Source rows = Source.of(InputFiles.series(Table.read(file, csv), own.get()));
        feed(model, rows, output, arguments, terminal);
      } else {
        try (TableReader table = TableReader.open(file, csv)) {
          feed(model, Source.of(table), output, arguments, terminal);
        }
      }
    }
    output.report();
    return Verb.SUCCESS;
  }

  private static void feed(
      Model model, Source source, StreamOutput output, Arguments arguments, Terminal terminal) {
    OptionalInt rate =
        arguments.has("rate")
            ? OptionalInt.of(arguments.integer("rate", 1, 1))
            : OptionalInt.empty();
    Steps steps = new StreamArguments(model, arguments, terminal).forRows();
    StepInputs inputs = steps.inputs(rate);
    int context = arguments.integer("context", 0, 0);
    int filling = Math.max(1, inputs.fixedRows(source.width()).orElse(0) - context);
    int frame = arguments.integer("frame", steps.takesAnyFrame() ? Steps.LONG_FRAME : filling, 1);
    if (!arguments.has("frame") && !steps.takesAnyFrame() && frame > 1) {
      terminal.note(
          "feeding frames of %d, which fill the input; --frame and --context say otherwise"
              .formatted(frame));
    }
    Frames frames = new Frames(steps, inputs, source, frame, context);
    if (output.isAudio()) {
      output.writeAudio(
          rate.orElseThrow(() -> new UsageException("writing audio needs --rate")),
          () -> frames.feedAudio(output.audio::add));
      return;
    }
    Layout layout = Layout.of(steps.timing(), steps.outputs(), 1, rate, output.lines::add);
    output.writeLines(
        () -> {
          boolean more = frames.feed(layout);
          if (!more) {
            StreamOutput.finish(layout, frames.rows(), "rows", frame);
          }
          return more;
        });
    if (!frames.isWhole()) {
      output.noteLeftOut(!steps.timing().isImmediate(), frames.rows() % frame, "rows");
    }
  }
}
