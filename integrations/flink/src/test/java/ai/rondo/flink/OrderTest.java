package ai.rondo.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.flink.Sensors.Reading;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Jobs in which Flink does not keep the order of a key's records. */
class OrderTest extends ClusterJobs {
  private static final int COUNT = 2000;

  @ParameterizedTest
  @EnumSource(names = {"STREAMING", "BATCH"})
  void eventTimeRestoresTheOrderAfterAParallelMap(RuntimeExecutionMode mode) throws Exception {
    StreamExecutionEnvironment job = job(2, new Configuration()).setRuntimeMode(mode);
    collect(Sensors.scores(readings(job, COUNT, Pace.FREE).map(reading -> reading), MODEL));
    assertThat(outOfOrder(job)).isZero();
    assertThat(SCORES).containsExactlyInAnyOrderElementsOf(expected(COUNT, true));
    assertRejected(COUNT);
  }

  @Test
  void aLateRecordGoesToTheSideOutput() throws Exception {
    StreamExecutionEnvironment job = job(1, new Configuration());
    // All are of one sensor. The watermark is at 19 when 13 arrives, and 26 is in time.
    DataStream<Reading> readings = of(job, 0, 39, 13, 26).assignTimestampsAndWatermarks(trailing());
    collect(Sensors.scores(readings, MODEL));
    cluster.run(job);
    assertThat(SCORES).map(score -> score.f0).containsExactly(0, 26, 39);
    assertThat(REJECTIONS).isEqualTo(Map.of(13, "the record is late: event time has passed 13"));
  }

  @Test
  void recordsWithoutTimestampsFailTheJob() {
    StreamExecutionEnvironment job = job(1, new Configuration());
    collect(Sensors.scores(of(job, 0), MODEL));
    assertThatThrownBy(() -> cluster.run(job))
        .hasStackTraceContaining("has no timestamp")
        .hasStackTraceContaining("withArrivalOrder");
  }

  @Test
  void inArrivalOrderTimestampsThatRunBackwardsAreCounted() throws Exception {
    StreamExecutionEnvironment job = job(1, new Configuration());
    DataStream<Reading> readings = Sensors.timed(of(job, 0, 26, 13, 1, 39, 39));
    collect(readings.keyBy(Reading::sensor).process(function().withArrivalOrder(), SCORE));
    assertThat(outOfOrder(job)).isOne();
    assertThat(SCORES).hasSize(6);
  }

  @Test
  void inArrivalOrderABatchWithNoTimestampsIsCounted() throws Exception {
    StreamExecutionEnvironment job =
        job(1, new Configuration()).setRuntimeMode(RuntimeExecutionMode.BATCH);
    collect(
        of(job, 0, 13, 26).keyBy(Reading::sensor).process(function().withArrivalOrder(), SCORE));
    assertThat(outOfOrder(job)).isEqualTo(3);
  }

  @Test
  void restoredRecordsGoBeforeThoseThatArrive(@TempDir Path folder) throws Exception {
    StreamExecutionEnvironment second = job(3, savepointAfterFirstRecords(folder));
    var function = function().withArrivalOrder().withExpiry(Duration.ofHours(1));
    collect(
        readings(second, RECORDS, Pace.FREE)
            .keyBy(Reading::sensor)
            .process(function, SCORE)
            .uid("scores"));
    assertThat(outOfOrder(second)).isZero();
    assertThat(SCORES).containsExactlyInAnyOrderElementsOf(expected(RECORDS, true));
  }

  @Test
  void aStragglerCannotEnterTheCallAfterAResetAndARestart(@TempDir Path folder) throws Exception {
    StreamExecutionEnvironment first = job(1, new Configuration());
    // Reading 46 resets its sensor, which nothing else uses in this job.
    collect(
        Sensors.scores(
            readings(first, RECORDS, Pace.BY_CHECKPOINT)
                .filter(reading -> reading.sensor() != 46 % SENSORS || reading.id() <= 46),
            MODEL));
    String savepoint =
        cluster.runUntil(first, () -> SCORES.stream().anyMatch(score -> score.f0 > 60), folder);

    StreamExecutionEnvironment second =
        job(
            1,
            new Configuration()
                .set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint)
                .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true));
    collect(Sensors.scores(of(second, 33).assignTimestampsAndWatermarks(trailing()), MODEL));
    cluster.run(second);
    assertThat(REJECTIONS).containsEntry(33, "the record is late: event time has passed 33");
  }

  private static DataStream<Reading> of(StreamExecutionEnvironment job, Integer... ids) {
    List<Reading> readings = Stream.of(ids).map(ClusterJobs::reading).toList();
    return job.fromData(readings);
  }

  private static long outOfOrder(StreamExecutionEnvironment job) throws Exception {
    return cluster.run(job).<Long>getAccumulatorResult(OrderWatch.COUNTER);
  }
}
