package ai.rondo.internal.plugin;

import ai.rondo.Limits;
import ai.rondo.SessionOptions;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/**
 * What a caller chose. It is passed through onnxruntime as text, so that nothing has to outlive the
 * caller's references.
 *
 * @param scope which nodes to claim
 * @param threads the most threads that a run uses, or 0 for one on each processor. Before a session
 *     is created, 0 stands for that session's own count
 * @param reportId the {@link Report} to fill in
 */
public record Settings(Scope scope, int threads, long reportId) {
  private static final String PREFIX = "ep.rondo.";
  private static final String SCOPE = "scope";
  private static final String THREADS = "threads";
  private static final String REPORT = "report";

  /** The constants of {@code RondoProvider.Claim}, which documents them. */
  public enum Scope {
    NEEDED,
    ALL_RECURRENT,
    ALL
  }

  /** Returns these settings as onnxruntime takes them. */
  public Map<String, String> toProviderOptions() {
    return Map.of(
        SCOPE, scope.name(), THREADS, Integer.toString(threads), REPORT, Long.toString(reportId));
  }

  /** Reads the settings back from an {@code OrtSessionOptions}. */
  static Settings read(long sessionOptions) {
    int threads = Integer.parseInt(setting(sessionOptions, THREADS));
    return new Settings(
        Scope.valueOf(setting(sessionOptions, SCOPE)),
        threads > 0 ? threads : Shim.sessionThreads(sessionOptions),
        Long.parseLong(setting(sessionOptions, REPORT)));
  }

  private static String setting(long sessionOptions, String key) {
    return new String(Shim.sessionSetting(sessionOptions, PREFIX + key), StandardCharsets.UTF_8);
  }

  /** Returns the options of a partition. Its loops have no bound, as onnxruntime's have none. */
  SessionOptions options() {
    SessionOptions options =
        SessionOptions.defaults()
            .withLimits(Limits.defaults().withMaxLoopIterations(Long.MAX_VALUE));
    return threads > 0 ? options.withThreads(threads) : options;
  }
}
