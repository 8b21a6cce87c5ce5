package ai.rondo.flink;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.SessionStream;
import ai.rondo.flink.Sensors.Reading;
import ai.rondo.io.ModelFiles;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Prints the records per second of the keyed function, beside those of bare streams on one thread.
 */
public final class Throughput {
  private static final int SIZE = 128;
  private static final int SENSORS = 1000;
  private static final int ROUNDS = 3;

  private Throughput() {}

  /** Takes the number of records per round. The first round warms up, and the best one counts. */
  public static void main(String[] args) throws Exception {
    int records = args.length == 0 ? 1_000_000 : Integer.parseInt(args[0]);
    byte[] model = ModelFiles.toBytes(Sensors.model(SIZE, 1));
    double[] best = new double[3];
    try (LocalCluster cluster = new LocalCluster(2)) {
      for (int round = 0; round < ROUNDS; round++) {
        for (int parallelism = 0; parallelism < best.length; parallelism++) {
          long start = System.nanoTime();
          if (parallelism == 0) {
            runBare(model, records);
          } else {
            cluster.run(job(model, records, parallelism));
          }
          best[parallelism] =
              Math.max(best[parallelism], records * 1e9 / (System.nanoTime() - start));
        }
      }
    }
    for (int parallelism = 0; parallelism < best.length; parallelism++) {
      String name =
          parallelism == 0 ? "bare library, one thread" : "Flink, parallelism " + parallelism;
      System.out.printf(
          Locale.ROOT,
          "%-26s %,9.0f records/s  %.2f%n",
          name,
          best[parallelism],
          best[parallelism] / best[0]);
    }
  }

  private static void runBare(byte[] model, int records) {
    Session session = Session.open(model, SessionOptions.defaults().withThreads(1));
    Sensors.Adapter adapter = new Sensors.Adapter();
    Map<Integer, SessionStream> streams = new HashMap<>();
    for (int id = 0; id < records; id++) {
      Reading reading = Sensors.reading(id, SENSORS, SIZE);
      adapter.result(
          reading,
          streams
              .computeIfAbsent(reading.sensor(), sensor -> session.stream())
              .step(adapter.inputs(reading)));
    }
  }

  private static StreamExecutionEnvironment job(byte[] model, int records, int parallelism) {
    StreamExecutionEnvironment job = new StreamExecutionEnvironment().setParallelism(parallelism);
    DataStream<Reading> readings =
        job.fromSequence(0, records - 1)
            .setParallelism(1)
            .map(id -> Sensors.reading(id.intValue(), SENSORS, SIZE));
    Sensors.scores(Sensors.timed(readings), model).sinkTo(new DiscardingSink<>());
    return job;
  }
}
