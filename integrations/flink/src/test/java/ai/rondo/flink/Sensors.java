package ai.rondo.flink;

import static ai.rondo.tensor.ElementType.FLOAT;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.util.OutputTag;

/** A model of sensor readings, and the records that the tests and the benchmark feed it. */
final class Sensors {
  static final OutputTag<Tuple2<Reading, String>> REJECTED = new OutputTag<>("rejected") {};

  /** A frame of one sensor. One without values says that the sensor was restarted. */
  @SuppressWarnings("ArrayRecordComponent") // Readings are never compared.
  public record Reading(int id, int sensor, float[] values) {}

  private Sensors() {}

  /** Returns an LSTM from x [T,1,size] to y [T,1,1,size]. */
  static Model model(int size, long seed) {
    GraphBuilder builder = new GraphBuilder("sensors", 17);
    SplittableRandom random = new SplittableRandom(seed);
    List<Wire> operands =
        new ArrayList<>(
            List.of(builder.input(ValueInfo.tensor("x", FLOAT, "T", "1", Integer.toString(size)))));
    double bound = 1 / Math.sqrt(size);
    for (String name : List.of("W", "R")) {
      operands.add(
          builder.constant(
              name,
              Tensor.of(
                      random.doubles(4L * size * size, -bound, bound).toArray(), 1, 4 * size, size)
                  .cast(FLOAT)));
    }
    builder.output(builder.op("LSTM", Map.of(), 1, operands).get(0), ValueInfo.undeclared("y"));
    return builder.buildModel();
  }

  static Reading reading(int id, int sensors, int size) {
    float[] values = new float[size];
    for (int i = 0; i < size; i++) {
      values[i] = (id * 31L + i * 17L) % 101 / 50f - 1;
    }
    return new Reading(id, id % sensors, values);
  }

  /** Gives each reading's id, and the first element of the model's output. */
  static class Adapter implements RecordAdapter<Reading, Tuple2<Integer, Float>> {
    private static final long serialVersionUID = 1L;

    @Override
    public Map<String, Tensor> inputs(Reading reading) {
      return Map.of("x", Tensor.wrap(reading.values(), 1, 1, reading.values().length));
    }

    @Override
    public Tuple2<Integer, Float> result(Reading reading, Map<String, Tensor> outputs) {
      return Tuple2.of(reading.id(), Objects.requireNonNull(outputs.get("y")).toFloatArray()[0]);
    }

    @Override
    public boolean isReset(Reading reading) {
      return reading.values().length == 0;
    }
  }

  /** Takes a reading's id for its time, in milliseconds. */
  static DataStream<Reading> timed(DataStream<Reading> readings) {
    return readings.assignTimestampsAndWatermarks(
        WatermarkStrategy.<Reading>forBoundedOutOfOrderness(Duration.ofSeconds(1))
            .withTimestampAssigner((reading, previous) -> reading.id()));
  }

  /** Returns the scores of a stream of readings. The rejected ones are in its side output. */
  static SingleOutputStreamOperator<Tuple2<Integer, Float>> scores(
      DataStream<Reading> readings, byte[] modelBytes) {
    SharedSession session =
        SharedSession.of(() -> Session.open(modelBytes, SessionOptions.defaults().withThreads(1)));
    var function =
        new StreamFunction<Integer, Reading, Tuple2<Integer, Float>>(
                session, new Adapter(), REJECTED)
            .withExpiry(Duration.ofHours(1));
    return readings
        .keyBy(Reading::sensor)
        .process(function, Types.<Tuple2<Integer, Float>>TUPLE(Types.INT, Types.FLOAT))
        .uid("scores");
  }
}
