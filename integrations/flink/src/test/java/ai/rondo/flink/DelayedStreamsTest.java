package ai.rondo.flink;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.flink.Sensors.Reading;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A model with a stride and look-ahead gives each key all the frames that a whole run gives. */
class DelayedStreamsTest extends ClusterJobs {
  private static final int COUNT = 300;
  private static final byte[] STRIDED = strided();

  /** The frames of each sensor, in the order in which they were emitted. */
  private static final Map<Integer, List<Float>> FRAMES = new ConcurrentHashMap<>();

  @BeforeEach
  void forgetFrames() {
    FRAMES.clear();
  }

  /** Weighs each reading's largest value with its neighbours', at every second step. */
  private static byte[] strided() {
    GraphBuilder graph = new GraphBuilder("strided", 17);
    Wire y =
        graph
            .input(ValueInfo.tensor("x", FLOAT, "T", "1", Integer.toString(SIZE)))
            .apply("ReduceMax", Map.of("axes", Attribute.ints(2)))
            .transpose(1, 2, 0)
            .apply(
                "Conv",
                Map.of("pads", Attribute.ints(2, 2), "strides", Attribute.ints(2)),
                graph.constant("w", Tensor.of(new float[] {1, 2, 4, 8, 16}, 1, 1, 5)));
    graph.output(y, ValueInfo.undeclared("y"));
    return ModelFiles.toBytes(graph.buildModel());
  }

  private static final class Recorder extends Sensors.Adapter {
    private static final long serialVersionUID = 1L;

    @Override
    public Tuple2<Integer, Float> result(Reading reading, Map<String, Tensor> outputs) {
      FRAMES
          .computeIfAbsent(reading.sensor(), sensor -> new CopyOnWriteArrayList<>())
          .addAll(frames(outputs));
      // This fails if there is no frame.
      return super.result(reading, outputs);
    }
  }

  private static List<Float> frames(Map<String, Tensor> outputs) {
    float[] y = Objects.requireNonNull(outputs.get("y")).toFloatArray();
    return IntStream.range(0, y.length).mapToObj(i -> y[i]).toList();
  }

  /** Runs each sensor's readings between two resets as one sequence. */
  private static void assertFramesOfWholeRuns(int count) {
    Session session = Session.open(STRIDED);
    for (int sensor = 0; sensor < SENSORS; sensor++) {
      List<Float> expected = new ArrayList<>();
      FloatBuffer call = FloatBuffer.allocate(count * SIZE);
      for (int id = sensor; id < count + SENSORS; id += SENSORS) {
        float[] values = id < count ? reading(id).values() : new float[0];
        if (values.length == SIZE) {
          call.put(values);
        } else if (values.length == 0 && call.position() > 0) {
          float[] all = Arrays.copyOf(call.array(), call.position());
          expected.addAll(
              frames(session.run(Map.of("x", Tensor.of(all, all.length / SIZE, 1, SIZE)))));
          call.clear();
        }
      }
      assertThat(FRAMES.get(sensor))
          .as("sensor " + sensor)
          .usingElementComparator((a, b) -> Math.abs(a - b) < 1e-5 ? 0 : Float.compare(a, b))
          .containsExactlyElementsOf(expected);
    }
  }

  private static StreamFunction<Integer, Reading, Tuple2<Integer, Float>> delayed() {
    return new StreamFunction<>(counted(STRIDED), new Recorder(), Sensors.REJECTED);
  }

  private static void apply(
      DataStream<Reading> readings,
      StreamFunction<Integer, Reading, Tuple2<Integer, Float>> function) {
    collect(readings.keyBy(Reading::sensor).process(function, SCORE).uid("scores"));
  }

  @ParameterizedTest
  @CsvSource({"STREAMING, true", "STREAMING, false", "BATCH, true"})
  void resetsAndTheEndOfInputFinishEachKey(RuntimeExecutionMode mode, boolean byEventTime)
      throws Exception {
    StreamExecutionEnvironment job = job(2, new Configuration()).setRuntimeMode(mode);
    apply(readings(job, COUNT, Pace.FREE), byEventTime ? delayed() : delayed().withArrivalOrder());
    cluster.run(job);
    assertFramesOfWholeRuns(COUNT);
    assertThat(REJECTIONS.keySet()).allMatch(id -> id % 29 == 28).hasSize(COUNT / 29);
  }

  @Test
  void whatIsHeldBackSurvivesASavepoint(@TempDir Path folder) throws Exception {
    StreamExecutionEnvironment first = job(2, new Configuration());
    apply(readings(first, COUNT, Pace.BY_CHECKPOINT), delayed().withExpiry(Duration.ofHours(1)));
    String savepoint = cluster.runUntil(first, () -> FRAMES.size() == SENSORS, folder);
    StreamExecutionEnvironment second =
        job(3, new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint));
    apply(readings(second, COUNT, Pace.FREE), delayed().withExpiry(Duration.ofHours(1)));
    cluster.run(second);
    assertFramesOfWholeRuns(COUNT);
  }

  @Test
  void anIdleKeyIsFinishedWhenItExpires(@TempDir Path folder) throws Exception {
    StreamExecutionEnvironment job = job(1, new Configuration());
    // Each sensor has one reading, which makes no frame ready, and the source then waits.
    apply(
        readings(job, COUNT, Pace.BY_CHECKPOINT).filter(reading -> reading.id() < SENSORS),
        delayed().withExpiry(Duration.ofMillis(50)));
    cluster.runUntil(job, () -> FRAMES.size() == SENSORS, folder);
    assertFramesOfWholeRuns(SENSORS);
  }
}
