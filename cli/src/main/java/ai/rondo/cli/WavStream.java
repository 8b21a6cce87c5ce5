package ai.rondo.cli;

import ai.rondo.audio.AudioModel;
import ai.rondo.audio.AudioStream;
import ai.rondo.audio.Encoding;
import ai.rondo.audio.Framing;
import ai.rondo.audio.SegmentOptions;
import ai.rondo.audio.WavReader;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.csv.CsvLine;
import ai.rondo.internal.frames.Layout;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.OptionalInt;

/** {@code rondo stream --wav}. */
final class WavStream {
  /** Shorter recordings are through before a bar would be of use. */
  private static final double LONG_SECONDS = 60;

  private final float[] packet = new float[8192];
  private final WavReader wav;
  private final AudioStream stream;
  private final Progress progress;
  private final boolean showsProgress;
  private boolean whole = true;

  private WavStream(WavReader wav, AudioStream stream, Progress progress, StreamOutput output) {
    this.wav = wav;
    this.stream = stream;
    this.progress = progress;
    showsProgress = wav.seconds() >= LONG_SECONDS && output.leavesRoomForABar();
  }

  static void run(Model file, StreamOutput output, Arguments arguments, Terminal terminal) {
    SegmentOptions segments = AudioArguments.segments(arguments);
    if (arguments.has("segments") && output.isAudio()) {
      throw new UsageException("--segments gives CSV, so --output cannot end in .wav");
    }
    AudioModel model =
        new StreamArguments(file, arguments, terminal).forAudio(AudioArguments.framing(arguments));
    Path path = arguments.path("wav").orElseThrow();
    boolean piped = path.toString().equals("-");
    if (piped) {
      arguments.guard().add(FileGuard.Access.READ, "--wav", Path.of("/dev/stdin"));
    }
    String name = piped ? "the input" : path.toString();
    try (WavReader wav = piped ? WavReader.open(System.in) : WavReader.open(path)) {
      if (arguments.has("channel")) {
        wav.selectChannel(arguments.integer("channel", 1, 1));
      }
      AudioStream stream = model.stream(Encoding.FLOAT_32, wav.rate());
      describe(name, wav, stream.framing(), arguments, terminal);
      WavStream run;
      try (Progress progress = new Progress(terminal)) {
        run = new WavStream(wav, stream, progress, output);
        if (output.isAudio()) {
          run.writeAudio(output);
        } else if (arguments.has("segments")) {
          run.writeSegments(segments, output);
        } else {
          run.writeRows(model, AudioArguments.feedsSpectra(arguments), output);
        }
      }
      if (!run.whole && !output.isAudio() && !arguments.has("segments")) {
        output.noteLeftOut(
            !stream.timing().isImmediate(), run.samples() % stream.framing().frame(), "samples");
      }
      noteLength(name, wav, terminal);
    }
  }

  private void writeAudio(StreamOutput output) {
    stream.onAudio(
        (samples, offset, length) ->
            output.audio.add(Arrays.copyOfRange(samples, offset, offset + length)));
    output.writeAudio(stream.framing().rate(), this::feed);
  }

  private void writeSegments(SegmentOptions options, StreamOutput output) {
    output.lines.add("start,end");
    stream.onSegment(
        options,
        (start, end) -> output.lines.add(CsvLine.number(start) + "," + CsvLine.number(end)));
    output.writeLines(this::feed);
  }

  private void writeRows(AudioModel model, boolean spectra, StreamOutput output) {
    Framing framing = stream.framing();
    Layout layout =
        Layout.of(
            stream.timing(),
            model.outputs(),
            spectra ? framing.frame() : 1,
            OptionalInt.of(framing.rate()),
            output.lines::add);
    stream.onOutputs(
        (start, outputs) -> layout.accept(Math.round(start * framing.rate()), outputs));
    output.writeLines(
        () -> {
          boolean more = feed();
          if (!more) {
            StreamOutput.finish(layout, samples(), "samples", framing.frame());
          }
          return more;
        });
  }

  /** Steps on the audio that has arrived, and returns false once that has ended. */
  private boolean feed() {
    int count = wav.readAvailable(packet, 0, packet.length);
    if (count == 0 && stream.seconds() == 0) {
      throw new InvalidDataException("the file has no samples");
    }
    if (count == 0) {
      whole = stream.finish();
      return false;
    }
    stream.push(packet, 0, count);
    stream.step();
    if (showsProgress) {
      progress.show("seconds", (long) stream.seconds(), (long) wav.seconds());
    }
    return true;
  }

  /** Returns the length of the audio at the model's rate. */
  private long samples() {
    long own = Math.round(stream.seconds() * wav.rate());
    return (own * stream.framing().rate() + wav.rate() - 1) / wav.rate();
  }

  private static void describe(
      String name, WavReader wav, Framing framing, Arguments arguments, Terminal terminal) {
    if (wav.channels() > 1 && !arguments.has("channel")) {
      terminal.note(
          "%s: its %d channels are mixed down to one; --channel picks one"
              .formatted(name, wav.channels()));
    }
    if (framing.rate() != wav.rate()) {
      terminal.note(name + ": resampled from " + wav.rate() + " to " + framing.rate() + " Hz");
    } else if (!arguments.has("rate")) {
      terminal.note(name + ": fed at its own " + wav.rate() + " Hz; --rate gives the model's");
    }
    if (AudioArguments.feedsSpectra(arguments)) {
      if (!arguments.has("frame") || !arguments.has("window")) {
        terminal.note(
            "feeding spectra with --frame %d --window %s"
                .formatted(framing.frame(), AudioArguments.window(arguments)));
      }
    } else if (!arguments.has("frame")) {
      terminal.note(
          "feeding with --frame %d --context %d".formatted(framing.frame(), framing.context()));
    }
  }

  private static void noteLength(String name, WavReader wav, Terminal terminal) {
    if (!Double.isNaN(wav.seconds()) && wav.secondsRead() != wav.seconds()) {
      terminal.note(
          String.format(
              Locale.ROOT,
              wav.secondsRead() < wav.seconds()
                  ? "%s is cut off after %.3f of its %.3f seconds"
                  : "%s has %.3f seconds, all of which are read; the %.3f in its header are stale",
              name,
              wav.secondsRead(),
              wav.seconds()));
    }
  }
}
