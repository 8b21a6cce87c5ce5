package ai.rondo.cli;

import static java.util.Map.entry;

import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns the Java options that a library's message names into the command's flags. For example,
 * "raise FitOptions.withEpochs" becomes "raise --epochs".
 */
final class FlagNames {
  /** A key is {@code Class.method}, or a whole call if the flag spells the argument differently. */
  static final Map<String, String> FLAGS =
      Map.ofEntries(
          entry("AudioOptions.withContext", "--context"),
          entry("AudioOptions.withFrame", "--frame"),
          entry("AudioOptions.withInputs", "--input NAME=FILE"),
          entry("AudioOptions.withMask(false)", "--gives spectrum"),
          entry("AudioOptions.withMask(true)", "--gives mask"),
          entry("AudioOptions.withOutputs", "--fetch"),
          entry("AudioOptions.withRate", "--rate"),
          entry("AudioOptions.withStates", "--state OUT=IN"),
          entry("AudioOptions.withStft", "--stft"),
          entry("AudioOptions.withWindow(SQRT_HANN)", "--window sqrt-hann"),
          entry("AudioOptions.withWindows", "--windows"),
          entry("AudioOptions.withoutState", "--stateless"),
          entry("AudioOptions.withoutStft", "--stft none"),
          entry("Conversions.exposeStates", "`rondo convert --streaming`"),
          entry("Conversions.quantize", "`rondo convert --quantize`"),
          entry("CsvOptions.withColumns", "--columns"),
          entry("CsvOptions.withDateColumn", "--date-column"),
          entry("CsvOptions.withDayFirst(false)", "--dates month-first"),
          entry("CsvOptions.withDayFirst(true)", "--dates day-first"),
          entry("CsvOptions.withDecimalMark(',')", "--decimal comma"),
          entry("CsvOptions.withDecimalMark('.')", "--decimal point"),
          entry("CsvOptions.withDelimiter(',')", "--delimiter ,"),
          entry("CsvOptions.withHeader(false)", "--header no"),
          entry("CsvOptions.withHeader(true)", "--header yes"),
          entry("CsvOptions.withMissing", "--missing"),
          entry("CsvOptions.withMissing(DROP)", "--missing drop"),
          entry("CsvOptions.withMissing(FILL)", "--missing fill"),
          entry("CsvOptions.withOneSeries", "--series none"),
          entry("CsvOptions.withSeriesColumn", "--series"),
          entry("CsvOptions.withYearFirst", "--dates year-first"),
          entry("CsvOptions.withoutDates", "--date-column none"),
          entry("Datasets.withBatchAxis", "--batch-axis"),
          entry("Fit.resume", "--resume"),
          entry("FitOptions.withBatchSize", "--batch"),
          entry("FitOptions.withBestEpoch", "--keep-best"),
          entry("FitOptions.withCheckpoint", "--checkpoint"),
          entry("FitOptions.withEpochs", "--epochs"),
          entry("FitOptions.withSchedule", "--schedule"),
          entry("FitOptions.withValidation", "--validation"),
          entry("FitOptions.withValidationAtEnd", "--validate-on-end"),
          entry("FitOptions.withWarmUp", "--warm-up"),
          entry("KerasImporter.read", "`rondo convert`"),
          entry("Loss.binaryCrossEntropy", "--loss bce"),
          entry("Loss.withClassAxis", "--class-axis"),
          entry("Loss.withTimeAxis", "--time-axis"),
          entry("Session.streamWindows", "`rondo stream --windows`"),
          entry("StateDictImporter.read", "`rondo convert`"),
          entry("StateDictImporter.withEmbedding", "--embedding"),
          entry("StateDictImporter.withHead", "--head"),
          entry("StateDictImporter.withIgnored", "--ignore"),
          entry("StateDictImporter.withPrefix", "--prefix"),
          entry("Target.withWeights", "--mask"),
          entry("TrainingOptions.withAccumulation", "--accumulate"),
          entry("TrainingOptions.withFrozen", "--freeze"),
          entry("TrainingOptions.withLengthsIgnored", "--ignore-lengths"),
          entry("TrainingOptions.withOutput", "--of"),
          entry("TrainingOptions.withUnfrozen", "--unfreeze"),
          entry("WavReader.open", "`rondo stream MODEL --wav FILE`"),
          entry("Windowing.horizon", "--horizon"),
          entry("Windowing.targets", "--target-columns"),
          entry("Windowing.window", "--window"));

  private static final Pattern CALL =
      Pattern.compile("(?<![\\w\"./\\\\])([A-Z]\\w+\\.[a-z]\\w+)(?:\\(([^()]*)\\))?");

  private FlagNames() {}

  /** Returns the message with flags in place of Java options. An argument follows its flag. */
  static String translate(String message) {
    return CALL.matcher(message).replaceAll(call -> Matcher.quoteReplacement(flag(call)));
  }

  private static String flag(MatchResult call) {
    String flag = FLAGS.get(call.group(1));
    if (flag == null || FLAGS.containsKey(call.group())) {
      return FLAGS.getOrDefault(call.group(), call.group());
    }
    return (flag + " " + call.group(2)).strip();
  }
}
