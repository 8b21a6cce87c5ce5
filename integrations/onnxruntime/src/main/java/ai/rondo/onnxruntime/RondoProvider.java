package ai.rondo.onnxruntime;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.rondo.SessionOptions;
import ai.rondo.error.RondoException;
import ai.rondo.internal.plugin.Report;
import ai.rondo.internal.plugin.Settings;
import ai.rondo.internal.plugin.ShimLibrary;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Adds Rondo to onnxruntime's sessions. Rondo runs the nodes that it claims, and onnxruntime runs
 * the rest.
 *
 * <pre>{@code
 * RondoProvider.addTo(options);
 * OrtSession session = environment.createSession("model.onnx", options);
 * }</pre>
 *
 * <p>An instance only reports what was claimed; sessions work whether or not it is kept.
 */
public final class RondoProvider {
  /** Which nodes Rondo takes. */
  public enum Claim {
    /** Rondo's own operators, RNN, and the LSTM and GRU nodes that onnxruntime would refuse. */
    NEEDED,
    /** Those, and every other LSTM and GRU node. */
    ALL_RECURRENT,
    /**
     * All that Rondo runs, but for small islands among onnxruntime's nodes.
     *
     * @since 0.3.0
     */
    ALL
  }

  /** Nodes that run as one Rondo model. */
  public static final class Partition {
    private final List<String> nodes;
    private final long runs;

    Partition(List<String> nodes, long runs) {
      this.nodes = nodes;
      this.runs = runs;
    }

    /** Returns the nodes, as messages name them, such as {@code LSTM "encoder"}. */
    public List<String> nodes() {
      return nodes;
    }

    /** Returns how often they had run to the end when this was asked. */
    public long runs() {
      return runs;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Partition that && nodes.equals(that.nodes) && runs == that.runs;
    }

    @Override
    public int hashCode() {
      return Objects.hash(nodes, runs);
    }

    @Override
    public String toString() {
      return nodes + ", run " + runs + " times";
    }
  }

  private final Report report = Report.create();

  private RondoProvider() {}

  /**
   * Adds Rondo for {@link Claim#ALL} nodes; see {@link #addTo(OrtSession.SessionOptions, Claim)}.
   */
  public static RondoProvider addTo(OrtSession.SessionOptions options) throws OrtException {
    return addTo(options, Claim.ALL);
  }

  /**
   * Adds Rondo with as many threads as {@code setIntraOpNumThreads} gives the session, or else one
   * for each processor; see {@link #addTo(OrtSession.SessionOptions, Claim, int)}.
   */
  public static RondoProvider addTo(OrtSession.SessionOptions options, Claim claim)
      throws OrtException {
    return add(options, claim, 0);
  }

  /**
   * Adds Rondo to every session that is created with these options, after the providers that they
   * already have. Call it once for them.
   *
   * <p>This needs onnxruntime's one environment, and creates it with its defaults if there is none.
   * To give it a name, a log level or a global thread pool, call {@code
   * OrtEnvironment.getEnvironment} with them first.
   *
   * <p>Weights given to {@code addInitializer} are used by the claimed nodes too, as they stand at
   * the first run. {@code setOptimizedModelFilePath} cannot be used once a node is claimed:
   * onnxruntime does not save compiled nodes, and refuses to create the session.
   *
   * @param threads the most threads that one run of a partition uses, onnxruntime's calling thread
   *     included
   * @throws RondoException if onnxruntime is older than 1.24, or this build has no native shim for
   *     the platform; the message says what to do
   * @throws OrtException if onnxruntime refuses the provider
   */
  public static RondoProvider addTo(OrtSession.SessionOptions options, Claim claim, int threads)
      throws OrtException {
    return add(options, claim, SessionOptions.defaults().withThreads(threads).threads());
  }

  private static RondoProvider add(OrtSession.SessionOptions options, Claim claim, int threads)
      throws OrtException {
    Objects.requireNonNull(options, "options");
    Settings.Scope scope = Settings.Scope.valueOf(Objects.requireNonNull(claim, "claim").name());
    RondoProvider provider = new RondoProvider();
    ShimLibrary.addTo(options, new Settings(scope, threads, provider.report.id()));
    return provider;
  }

  /**
   * Returns what Rondo claimed in the session that was last created with the options; nothing
   * before there is one.
   */
  public List<Partition> partitions() {
    return report.entries().stream()
        .map(entry -> new Partition(entry.nodes(), entry.runs().sum()))
        .toList();
  }
}
