package ai.rondo.internal.plugin;

import ai.rondo.SessionOptions;
import java.util.Map;

/**
 * What a caller chose. It is passed through onnxruntime as text, so that nothing has to outlive the
 * caller's references.
 *
 * @param allRecurrent whether to claim the LSTM and GRU nodes that onnxruntime could run
 * @param options the options of each partition's session, of which only the thread count is passed
 * @param reportId the {@link Report} to fill in
 */
public record Settings(boolean allRecurrent, SessionOptions options, long reportId) {
  private static final String PREFIX = "ep.rondo.";
  private static final String ALL_RECURRENT = "all_recurrent";
  private static final String THREADS = "threads";
  private static final String REPORT = "report";

  /** Returns these settings as onnxruntime takes them. */
  public Map<String, String> toProviderOptions() {
    return Map.of(
        ALL_RECURRENT, Boolean.toString(allRecurrent),
        THREADS, Integer.toString(options.threads()),
        REPORT, Long.toString(reportId));
  }

  /** Reads the settings back from an {@code OrtSessionOptions}. */
  static Settings read(long sessionOptions) {
    return new Settings(
        Boolean.parseBoolean(setting(sessionOptions, ALL_RECURRENT)),
        SessionOptions.defaults().withThreads(Integer.parseInt(setting(sessionOptions, THREADS))),
        Long.parseLong(setting(sessionOptions, REPORT)));
  }

  private static String setting(long sessionOptions, String key) {
    return Shim.text(Shim.sessionSetting(sessionOptions, PREFIX + key));
  }
}
