package ai.rondo.cli;

import ai.rondo.audio.AudioOptions;
import ai.rondo.audio.SegmentOptions;
import ai.rondo.audio.Window;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.commons.cli.Option;

/** The options of {@code rondo stream} that only audio has. */
final class AudioArguments {
  private static final List<Option> SEGMENTS =
      List.of(
          Verb.option("threshold", "P", "the probability at which speech starts (default: 0.5)"),
          Verb.option(
              "hysteresis", "P", "how far below the threshold a pause starts (default: 0.15)"),
          Verb.option("min-speech", "SECONDS", "drop shorter segments (default: 0.25)"),
          Verb.option("min-silence", "SECONDS", "bridge shorter pauses (default: 0.1)"),
          Verb.option("padding", "SECONDS", "add this at both ends of a segment (default: 0.03)"));

  static final List<Option> OPTIONS =
      Verb.join(
          List.of(
              Verb.option("channel", "N", "read only this one, counted from 1 (default: the mean)"),
              Verb.option(
                  "stft",
                  "N",
                  "feed spectra of N samples, one for each frame; none insists on samples"),
              Verb.option("window", "NAME", "with --stft: sqrt-hann (default), hann or none"),
              Verb.option(
                  "gives",
                  "WHAT",
                  "with --stft: the model gives a mask or a spectrum (default: found)"),
              Verb.flag("segments", "give the start and end of speech, in seconds")),
          SEGMENTS);

  private AudioArguments() {}

  static boolean feedsSpectra(Arguments arguments) {
    return !arguments.text("stft").orElse("none").equals("none");
  }

  static String window(Arguments arguments) {
    return arguments.choice("window", "sqrt-hann", "hann", "none");
  }

  static AudioOptions framing(Arguments arguments) {
    AudioOptions options = AudioOptions.defaults();
    if (arguments.has("rate")) {
      options = options.withRate(arguments.integer("rate", 1, 1));
    }
    if (arguments.has("frame")) {
      options = options.withFrame(arguments.integer("frame", 1, 1));
    }
    if (arguments.has("context")) {
      options = options.withContext(arguments.integer("context", 0, 0));
    }
    arguments.onlyWith(feedsSpectra(arguments), "window", "--stft");
    arguments.onlyWith(feedsSpectra(arguments), "gives", "--stft");
    if (!feedsSpectra(arguments)) {
      return arguments.has("stft") ? options.withoutStft() : options;
    }
    if (arguments.has("gives")) {
      options = options.withMask(arguments.choice("gives", "mask", "spectrum").equals("mask"));
    }
    return options
        .withStft(arguments.integer("stft", 2, 2))
        .withWindow(Window.valueOf(window(arguments).toUpperCase(Locale.ROOT).replace('-', '_')));
  }

  static SegmentOptions segments(Arguments arguments) {
    if (!arguments.has("segments")) {
      arguments.refuse(SEGMENTS, "needs --segments");
    }
    SegmentOptions usual = SegmentOptions.defaults();
    return new SegmentOptions(
        arguments.real("threshold", usual.threshold()),
        arguments.real("hysteresis", usual.hysteresis()),
        time(arguments, "min-speech", usual.minSpeech()),
        time(arguments, "min-silence", usual.minSilence()),
        time(arguments, "padding", usual.padding()));
  }

  private static Duration time(Arguments arguments, String option, Duration fallback) {
    return arguments.has(option) ? arguments.seconds(option, 0) : fallback;
  }
}
