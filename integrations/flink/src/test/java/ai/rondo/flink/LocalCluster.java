package ai.rondo.flink;

import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A Flink cluster in this JVM that listens on loopback only. */
final class LocalCluster implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";

  private final MiniCluster cluster;

  LocalCluster(int slots) throws Exception {
    Configuration configuration =
        new Configuration()
            .set(JobManagerOptions.ADDRESS, LOOPBACK)
            .set(JobManagerOptions.BIND_HOST, LOOPBACK)
            .set(TaskManagerOptions.HOST, LOOPBACK)
            .set(TaskManagerOptions.BIND_HOST, LOOPBACK)
            .set(RestOptions.ADDRESS, LOOPBACK)
            .set(RestOptions.BIND_ADDRESS, LOOPBACK)
            .set(RestOptions.BIND_PORT, "0");
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setCommonBindAddress(LOOPBACK)
                .setNumSlotsPerTaskManager(slots)
                .build());
    cluster.start();
  }

  /** Runs a job to its end, and throws if it fails. */
  JobExecutionResult run(StreamExecutionEnvironment job) throws Exception {
    return cluster.executeJobBlocking(job.getStreamGraph().getJobGraph());
  }

  /**
   * Runs a job until a condition holds, stops it with a savepoint, and returns the savepoint's
   * path.
   */
  String runUntil(StreamExecutionEnvironment job, BooleanSupplier condition, Path folder)
      throws Exception {
    JobID id = cluster.submitJob(job.getStreamGraph().getJobGraph()).get().getJobID();
    while (!condition.getAsBoolean() && !cluster.getJobStatus(id).get().isTerminalState()) {
      Thread.sleep(20);
    }
    return cluster
        .stopWithSavepoint(id, folder.toUri().toString(), false, SavepointFormatType.CANONICAL)
        .get();
  }

  @Override
  public void close() {
    cluster.closeAsync().join();
  }
}
