package ai.rondo.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.flink.Sensors.Reading;
import ai.rondo.internal.stream.StateExposer;
import ai.rondo.io.ModelFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** State through failures, savepoints and expiry. */
class FlinkJobsTest extends ClusterJobs {
  @Test
  void recoversFromACheckpoint() throws Exception {
    StreamExecutionEnvironment job =
        job(
                2,
                new Configuration()
                    .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
                    .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ZERO))
            .enableCheckpointing(100);
    FAIL_ONCE.set(true);
    collect(Sensors.scores(readings(job, RECORDS, Pace.BY_CHECKPOINT), MODEL));
    cluster.run(job);
    assertThat(FAIL_ONCE).isFalse();
    assertThat(SCORES)
        .as("the job did not start over")
        .filteredOn(score -> score.f0 == 0)
        .hasSize(1);
    assertThat(SCORES).hasSameElementsAs(expected(RECORDS, true));
    assertRejected(RECORDS);
  }

  @Test
  void rescalesFromASavepointOfTheSameModelOnly(@TempDir Path folder) throws Exception {
    Configuration resume = savepointAfterFirstRecords(folder);
    assertThat(SCORES).hasSizeLessThan(RECORDS / 2);

    StreamExecutionEnvironment second = job(3, resume);
    collect(Sensors.scores(readings(second, RECORDS, Pace.FREE), MODEL));
    cluster.run(second);
    assertThat(SCORES).containsExactlyInAnyOrderElementsOf(expected(RECORDS, true));

    StreamExecutionEnvironment other = job(2, resume);
    collect(
        Sensors.scores(
            readings(other, RECORDS, Pace.FREE), ModelFiles.toBytes(Sensors.model(SIZE, 2))));
    assertThatThrownBy(() -> cluster.run(other))
        .hasStackTraceContaining("the snapshot is from a different model");
  }

  /**
   * Each release wrote its savepoint in the first job of the test above, after 100 records. In that
   * of 0.2.0, the last 20 still wait for their watermark.
   */
  @ParameterizedTest
  @CsvSource({"0.1.0, 100, true", "0.2.0, 80, true", "0.2.0, 80, false"})
  void resumesFromASavepointOfEachRelease(String release, int stepped, boolean byEventTime)
      throws Exception {
    String savepoint = FlinkJobsTest.class.getResource("savepoint-" + release).toURI().toString();
    StreamExecutionEnvironment job =
        job(3, new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint));
    var function =
        (byEventTime ? function() : function().withArrivalOrder())
            .withExpiry(Duration.ofDays(100_000));
    collect(
        readings(job, RECORDS, Pace.FREE)
            .keyBy(Reading::sensor)
            .process(function, SCORE)
            .uid("scores"));
    cluster.run(job);
    Set<Tuple2<Integer, Float>> rest = expected(RECORDS, true);
    rest.removeAll(expected(stepped, true));
    // The stored states have the last bits of the kernels that the release ran on.
    assertThat(SCORES)
        .map(score -> score.f0)
        .containsExactlyInAnyOrderElementsOf(rest.stream().map(score -> score.f0).toList());
    Map<Integer, Float> byRecord =
        rest.stream().collect(Collectors.toMap(score -> score.f0, score -> score.f1));
    assertThat(SCORES)
        .allSatisfy(score -> assertThat(score.f1).isCloseTo(byRecord.get(score.f0), within(1e-6f)));
  }

  @Test
  void carriesDeclaredPairsOnOneSessionPerWorker() throws Exception {
    StreamExecutionEnvironment job = job(2, new Configuration());
    SharedSession session =
        counted(ModelFiles.toBytes(StateExposer.expose(Sensors.model(SIZE, 1))));
    var function =
        new StreamFunction<Integer, Reading, Tuple2<Integer, Float>>(
                session, new Sensors.Adapter(), Sensors.REJECTED)
            .withStatePairs(Map.of("state_h_0_out", "state_h_0", "state_c_0_out", "state_c_0"));
    // Checkpoints complete only while every subtask is open, so none can close before another
    // opens.
    job.enableCheckpointing(100);
    collect(
        readings(job, 2 * PER_CHECKPOINT, Pace.BY_CHECKPOINT)
            .keyBy(Reading::sensor)
            .process(function, SCORE));
    cluster.run(job);
    assertThat(SCORES).containsExactlyInAnyOrderElementsOf(expected(2 * PER_CHECKPOINT, true));
    assertThat(OPENED).hasValue(1);
  }

  @Test
  void theLastUserDropsTheSession() {
    SharedSession shared = counted(MODEL);
    Session first = shared.acquire();
    assertThat(shared.acquire()).isSameAs(first);
    shared.release();
    shared.release();
    assertThat(shared.acquire()).isNotSameAs(first);
    shared.release();
  }

  /** Takes longer over each record than the state lives. */
  private static final class SlowAdapter extends Sensors.Adapter {
    private static final long serialVersionUID = 1L;

    @Override
    public boolean isReset(Reading reading) {
      long until = System.nanoTime() + 20_000_000;
      while (System.nanoTime() - until < 0) {
        LockSupport.parkNanos(1_000_000);
      }
      return super.isReset(reading);
    }
  }

  @Test
  void idleStateExpires() throws Exception {
    StreamExecutionEnvironment job = job(2, new Configuration());
    var function =
        new StreamFunction<Integer, Reading, Tuple2<Integer, Float>>(
                counted(MODEL), new SlowAdapter(), Sensors.REJECTED)
            .withExpiry(Duration.ofMillis(5));
    collect(readings(job, 3 * SENSORS, Pace.FREE).keyBy(Reading::sensor).process(function, SCORE));
    cluster.run(job);
    assertThat(SCORES).containsExactlyInAnyOrderElementsOf(expected(3 * SENSORS, false));
    assertThat(expected(3 * SENSORS, false)).isNotEqualTo(expected(3 * SENSORS, true));
  }

  @Test
  void scoresABatchWithoutState() throws Exception {
    StreamExecutionEnvironment job =
        job(2, new Configuration()).setRuntimeMode(RuntimeExecutionMode.BATCH);
    collect(
        readings(job, 100, Pace.FREE)
            .process(
                new ScoreFunction<>(counted(MODEL), new Sensors.Adapter(), Sensors.REJECTED),
                SCORE));
    cluster.run(job);
    assertThat(SCORES).containsExactlyInAnyOrderElementsOf(expected(100, false));
    assertRejected(100);
  }
}
