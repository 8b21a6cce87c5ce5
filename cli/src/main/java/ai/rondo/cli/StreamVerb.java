package ai.rondo.cli;

import ai.rondo.StreamTiming;
import ai.rondo.audio.WavReader;
import ai.rondo.audio.WavWriter;
import ai.rondo.data.CsvOptions;
import ai.rondo.data.Table;
import ai.rondo.data.TableReader;
import ai.rondo.data.Windowing;
import ai.rondo.graph.Model;
import ai.rondo.internal.feed.InputFiles;
import ai.rondo.internal.file.AtomicFile;
import ai.rondo.internal.frames.DelayedResults;
import ai.rondo.internal.frames.Frames;
import ai.rondo.internal.frames.Layout;
import ai.rondo.internal.frames.Results;
import ai.rondo.internal.frames.Source;
import ai.rondo.internal.frames.StepInputs;
import ai.rondo.io.ModelFiles;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.commons.cli.Option;

/** {@code rondo stream}. */
final class StreamVerb {
  /** Shorter recordings are through before a bar would be of use. */
  private static final double LONG_SECONDS = 60;

  /** The samples or rows in a step where any number gives the same results. */
  private static final int LONG_FRAME = 1024;

  private static final List<Option> OPTIONS =
      Verb.join(
          List.of(
              Verb.reads("wav", "FILE", "the audio to feed; its channels are mixed down"),
              Verb.reads("csv", "FILE", "the rows to feed, in place of audio"),
              Verb.option(
                  "rate",
                  "HZ",
                  "the model's samples or rows a second (default: the WAV file's own)"),
              Verb.option(
                  "frame",
                  "N",
                  "the new samples or rows in each step (default: what the input takes)"),
              Verb.option("context", "N", "the earlier ones that precede each frame (default: 0)"),
              Verb.writes("output", "write the CSV here or, if the name ends in .wav, audio")),
          StreamArguments.OPTIONS,
          CsvArguments.OPTIONS,
          SessionArguments.OPTIONS);

  static final Verb VERB =
      new Verb(
          "stream",
          "MODEL (--wav FILE | --csv FILE) [--rate HZ] [--frame N] [--output FILE] [options]",
          "Feeds a WAV or CSV file through a model a frame at a time, and gives CSV or audio.",
          OPTIONS,
          StreamVerb::run);

  private StreamVerb() {}

  private static int run(Arguments arguments, Terminal terminal) {
    Path source = arguments.paths("MODEL").get(0);
    if (arguments.has("wav") == arguments.has("csv")) {
      throw new UsageException("give one of --wav and --csv");
    }
    Path file = arguments.path(arguments.has("wav") ? "wav" : "csv").orElseThrow();
    OptionalInt rate =
        arguments.has("rate")
            ? OptionalInt.of(arguments.integer("rate", 1, 1))
            : OptionalInt.empty();
    Model model = ModelFiles.read(source);
    if (arguments.has("csv")) {
      CsvOptions csv = CsvArguments.parse(arguments, terminal);
      Optional<Windowing> own = Windowing.of(model);
      if (own.isPresent()) {
        Source rows = Source.of(InputFiles.series(Table.read(file, csv), own.get()));
        feed(model, rows, rate, Double.NaN, arguments, terminal);
        return Verb.SUCCESS;
      }
      try (TableReader table = TableReader.open(file, csv)) {
        feed(model, Source.of(table), rate, Double.NaN, arguments, terminal);
      }
      return Verb.SUCCESS;
    }
    arguments.refuse(CsvArguments.OPTIONS, "needs --csv");
    try (WavReader wav =
        rate.isPresent() ? WavReader.open(file, rate.getAsInt()) : WavReader.open(file)) {
      describe(file, wav, rate.isPresent(), terminal);
      feed(model, Source.of(wav), OptionalInt.of(wav.rate()), wav.seconds(), arguments, terminal);
      if (wav.secondsRead() < wav.seconds()) {
        terminal.note(
            String.format(
                Locale.ROOT,
                "%s is cut off after %.3f of its %.3f seconds",
                file,
                wav.secondsRead(),
                wav.seconds()));
      }
    }
    return Verb.SUCCESS;
  }

  private static void describe(Path file, WavReader wav, boolean rateGiven, Terminal terminal) {
    if (wav.channels() > 1) {
      terminal.note(file + ": its " + wav.channels() + " channels are mixed down to one");
    }
    if (wav.rate() != wav.fileRate()) {
      terminal.note(file + ": resampled from " + wav.fileRate() + " to " + wav.rate() + " Hz");
    } else if (!rateGiven) {
      terminal.note(file + ": fed at its own " + wav.rate() + " Hz; --rate gives the model's");
    }
  }

  private static void feed(
      Model model,
      Source source,
      OptionalInt rate,
      double seconds,
      Arguments arguments,
      Terminal terminal) {
    StreamArguments stream = StreamArguments.open(model, rate, arguments, terminal);
    int context = arguments.integer("context", 0, 0);
    Optional<StreamTiming> timing = stream.stream().delayed();
    // Where each of the outputs' frames gets a row of its own, the size of a step changes nothing.
    boolean anyFrame =
        timing.isPresent()
            && !Collections.disjoint(timing.get().outputs().keySet(), stream.outputs());
    int frame =
        anyFrame
            ? arguments.integer("frame", LONG_FRAME, 1)
            : frame(stream.inputs(), source, context, arguments);
    if (!arguments.has("frame") && !anyFrame && frame > 1) {
      terminal.note(
          "feeding frames of "
              + frame
              + ", which fill the input; --frame and --context say otherwise");
    }
    Optional<Path> output = arguments.path("output");
    Frames frames;
    long clipped = 0;
    // Rows on a terminal show the progress themselves, and a bar would garble them.
    boolean shown = seconds >= LONG_SECONDS && (output.isPresent() || !Progress.hasConsole());
    try (Progress progress = new Progress(terminal)) {
      frames =
          new Frames(
              stream.stream(),
              stream.inputs(),
              source,
              frame,
              context,
              rows -> {
                if (shown) {
                  progress.show("seconds", rows / rate.orElseThrow(), (long) seconds);
                }
              });
      Layout layout =
          timing.isPresent()
              ? new DelayedResults(frames, timing.get(), stream.outputs())
              : new Results(frames, stream.outputs());
      if (output.isEmpty()) {
        layout.lines(rate, line -> print(line, terminal));
      } else if (output.get().toString().toLowerCase(Locale.ROOT).endsWith(".wav")) {
        int hertz = rate.orElseThrow(() -> new UsageException("writing audio needs --rate"));
        clipped = WavWriter.write(output.get(), hertz, layout.audio());
      } else {
        writeCsv(output.get(), layout, rate);
      }
    }
    String unit = arguments.has("wav") ? " samples" : " rows";
    if (frames.added() > 0) {
      terminal.note(
          "the model cannot end there, so " + frames.added() + unit + " of zeros follow the last");
    }
    if (clipped > 0) {
      terminal.note(clipped + " samples of the result lay beyond full scale, and are clipped");
    }
    if (frames.filled() > 0) {
      terminal.note(
          "the last " + frames.filled() + unit + " make no whole frame, and are left out");
    }
    output.ifPresent(file -> terminal.note("wrote " + file));
  }

  private static int frame(StepInputs inputs, Source source, int context, Arguments arguments) {
    OptionalInt fixed = inputs.fixedRows(source.width());
    if (!arguments.has("frame") && fixed.isEmpty() && arguments.has("wav")) {
      throw new UsageException(
          "--frame is missing, and input \""
              + inputs.data().name()
              + "\" takes any number of samples");
    }
    return arguments.integer("frame", Math.max(1, fixed.orElse(0) - context), 1);
  }

  /** Stops at once when the reader has gone, as head does, and not at the end of a long file. */
  private static void print(String line, Terminal terminal) {
    terminal.csv(line);
    terminal.requireOutput();
  }

  private static void writeCsv(Path file, Layout layout, OptionalInt rate) {
    AtomicFile.stream(
        file,
        channel -> {
          Writer out = Channels.newWriter(channel, StandardCharsets.UTF_8);
          layout.lines(rate, line -> out.append(line).append('\n'));
          out.flush();
        });
  }
}
