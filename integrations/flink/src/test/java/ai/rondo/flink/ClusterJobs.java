package ai.rondo.flink;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.flink.Sensors.Reading;
import ai.rondo.io.ModelFiles;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Jobs on a MiniCluster, held against local streams. Results must match bit for bit. */
@Timeout(180)
abstract class ClusterJobs {
  static final int SIZE = 8;
  static final int SENSORS = 13;
  static final int RECORDS = 600;
  static final int PER_CHECKPOINT = 100;

  /** How far the watermark is behind the latest reading. */
  static final int LAG = 20;

  static final byte[] MODEL = ModelFiles.toBytes(Sensors.model(SIZE, 1));
  static final TypeInformation<Tuple2<Integer, Float>> SCORE = Types.TUPLE(Types.INT, Types.FLOAT);

  // The cluster runs in this JVM, so its tasks report through static fields.
  static final Queue<Tuple2<Integer, Float>> SCORES = new ConcurrentLinkedQueue<>();
  static final Map<Integer, String> REJECTIONS = new ConcurrentHashMap<>();
  static final AtomicBoolean FAIL_ONCE = new AtomicBoolean();
  static final AtomicInteger OPENED = new AtomicInteger();
  static LocalCluster cluster;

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
  static Reading reading(long id) {
    return Sensors.reading((int) id, SENSORS, id % 47 == 46 ? 0 : id % 29 == 28 ? SIZE + 1 : SIZE);
  }

  enum Pace {
    FREE,
    BY_CHECKPOINT
  }

  static DataStream<Reading> readings(StreamExecutionEnvironment job, int count, Pace pace) {
    @SuppressWarnings("unchecked") // Flink returns a raw type.
    RateLimiterStrategy<NumberSequenceSplit> limiter =
        pace == Pace.FREE
            ? RateLimiterStrategy.noOp()
            : RateLimiterStrategy.perCheckpoint(PER_CHECKPOINT);
    var source =
        new DataGeneratorSource<>(
            ClusterJobs::reading, count, limiter, TypeInformation.of(Reading.class));
    return job.fromSource(source, trailing(), "readings").setParallelism(1).uid("readings");
  }

  /** Takes ids for times, and sends a watermark with each record, so that no clock plays a part. */
  static WatermarkStrategy<Reading> trailing() {
    return WatermarkStrategy.<Reading>forGenerator(
            context ->
                new WatermarkGenerator<>() {
                  @Override
                  public void onEvent(Reading reading, long time, WatermarkOutput output) {
                    output.emitWatermark(new Watermark(time - LAG));
                  }

                  @Override
                  public void onPeriodicEmit(WatermarkOutput output) {}
                })
        .withTimestampAssigner((reading, previous) -> reading.id());
  }

  static StreamFunction<Integer, Reading, Tuple2<Integer, Float>> function() {
    return new StreamFunction<>(counted(MODEL), new Sensors.Adapter(), Sensors.REJECTED);
  }

  static void collect(SingleOutputStreamOperator<Tuple2<Integer, Float>> scores) {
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
  static Set<Tuple2<Integer, Float>> expected(int count, boolean keepsState) {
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

  /** Runs a job on the first records, and returns the settings that resume from its savepoint. */
  static Configuration savepointAfterFirstRecords(Path folder) throws Exception {
    StreamExecutionEnvironment first = job(2, new Configuration());
    // No checkpoint is ever taken, so the source waits after its first records.
    collect(Sensors.scores(readings(first, RECORDS, Pace.BY_CHECKPOINT), MODEL));
    // The last of them are in the savepoint, waiting for their watermark.
    int before = expected(PER_CHECKPOINT - LAG, true).size();
    return new Configuration()
        .set(
            StateRecoveryOptions.SAVEPOINT_PATH,
            cluster.runUntil(first, () -> SCORES.size() >= before, folder));
  }

  static void assertRejected(int count) {
    assertThat(REJECTIONS.keySet())
        .hasSameElementsAs(
            IntStream.range(0, count)
                .filter(id -> reading(id).values().length > SIZE)
                .boxed()
                .toList());
    assertThat(REJECTIONS.values())
        .containsOnly("input \"x\" is float[1,1,9], expected float[T,1,8]");
  }

  static StreamExecutionEnvironment job(int parallelism, Configuration configuration) {
    return new StreamExecutionEnvironment(configuration).setParallelism(parallelism);
  }

  static SharedSession counted(byte[] model) {
    return SharedSession.of(
        () -> {
          OPENED.incrementAndGet();
          return Session.open(model);
        });
  }
}
