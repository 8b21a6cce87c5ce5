package ai.rondo.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.flink.Sensors.Reading;
import ai.rondo.internal.stream.StateExposer;
import ai.rondo.io.ModelFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Jobs on a MiniCluster, held against local streams. Results must match bit for bit. */
@Timeout(180)
class FlinkJobsTest {
  private static final int SIZE = 8;
  private static final int SENSORS = 13;
  private static final int RECORDS = 600;
  private static final int PER_CHECKPOINT = 100;
  private static final byte[] MODEL = ModelFiles.toBytes(Sensors.model(SIZE, 1));
  private static final TypeInformation<Tuple2<Integer, Float>> SCORE =
      Types.TUPLE(Types.INT, Types.FLOAT);

  // The cluster runs in this JVM, so its tasks report through static fields.
  private static final Queue<Tuple2<Integer, Float>> SCORES = new ConcurrentLinkedQueue<>();
  private static final Map<Integer, String> REJECTIONS = new ConcurrentHashMap<>();
  private static final AtomicBoolean FAIL_ONCE = new AtomicBoolean();
  private static final AtomicInteger OPENED = new AtomicInteger();
  private static LocalCluster cluster;

  @BeforeAll
  static void startCluster() throws Exception {
    cluster = new LocalCluster(3);
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @BeforeEach
  void forgetResults() {
    SCORES.clear();
    REJECTIONS.clear();
    OPENED.set(0);
  }

  /** Some readings are resets, and some have the wrong size. */
  private static Reading reading(long id) {
    return Sensors.reading((int) id, SENSORS, id % 47 == 46 ? 0 : id % 29 == 28 ? SIZE + 1 : SIZE);
  }

  private enum Pace {
    FREE,
    BY_CHECKPOINT
  }

  private static DataStream<Reading> readings(
      StreamExecutionEnvironment job, int count, Pace pace) {
    @SuppressWarnings("unchecked") // Flink returns a raw type.
    RateLimiterStrategy<NumberSequenceSplit> limiter =
        pace == Pace.FREE
            ? RateLimiterStrategy.noOp()
            : RateLimiterStrategy.perCheckpoint(PER_CHECKPOINT);
    var source =
        new DataGeneratorSource<>(
            FlinkJobsTest::reading, count, limiter, TypeInformation.of(Reading.class));
    return job.fromSource(source, WatermarkStrategy.noWatermarks(), "readings")
        .setParallelism(1)
        .uid("readings");
  }

  private static void collect(SingleOutputStreamOperator<Tuple2<Integer, Float>> scores) {
    scores
        .filter(
            score -> {
              if (score.f0 == 350 && FAIL_ONCE.getAndSet(false)) {
                throw new IllegalStateException("a planned failure");
              }
              return SCORES.add(score);
            })
        .sinkTo(new DiscardingSink<>());
    scores
        .getSideOutput(Sensors.REJECTED)
        .filter(rejection -> REJECTIONS.put(rejection.f0.id(), rejection.f1) == null)
        .sinkTo(new DiscardingSink<>());
  }

  /** Returns what one local stream per sensor gives or, without state, a new stream per reading. */
  private static Set<Tuple2<Integer, Float>> expected(int count, boolean keepsState) {
    Session session = Session.open(MODEL);
    Sensors.Adapter adapter = new Sensors.Adapter();
    Map<Integer, SessionStream> streams = new HashMap<>();
    Set<Tuple2<Integer, Float>> scores = new HashSet<>();
    for (int id = 0; id < count; id++) {
      Reading reading = reading(id);
      SessionStream stream = streams.computeIfAbsent(reading.sensor(), sensor -> session.stream());
      if (adapter.isReset(reading) || !keepsState) {
        stream.reset();
      }
      if (reading.values().length == SIZE) {
        scores.add(adapter.result(reading, stream.step(adapter.inputs(reading))));
      }
    }
    return scores;
  }

  private static void assertRejected(int count) {
    assertThat(REJECTIONS.keySet())
        .hasSameElementsAs(
            IntStream.range(0, count)
                .filter(id -> reading(id).values().length > SIZE)
                .boxed()
                .toList());
    assertThat(REJECTIONS.values())
        .containsOnly("input \"x\" is float[1,1,9], expected float[T,1,8]");
  }

  private static StreamExecutionEnvironment job(int parallelism, Configuration configuration) {
    return new StreamExecutionEnvironment(configuration).setParallelism(parallelism);
  }

  private static SharedSession counted(byte[] model) {
    return SharedSession.of(
        () -> {
          OPENED.incrementAndGet();
          return Session.open(model);
        });
  }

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
    StreamExecutionEnvironment first = job(2, new Configuration());
    // No checkpoint is ever taken, so the source waits after its first records.
    collect(Sensors.scores(readings(first, RECORDS, Pace.BY_CHECKPOINT), MODEL));
    int before = expected(PER_CHECKPOINT, true).size();
    Configuration resume =
        new Configuration()
            .set(
                StateRecoveryOptions.SAVEPOINT_PATH,
                cluster.runUntil(first, () -> SCORES.size() >= before, folder));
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
