package ai.rondo.onnxruntime;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.graph.Model;
import ai.rondo.graph.Wire;
import ai.rondo.internal.reference.Ort;
import ai.rondo.internal.reference.OrtValues;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;

/**
 * Measures what one call into Rondo adds to a run of onnxruntime, for docs/plugin.md: a chain of
 * partitions, less a shorter chain, less the same work in plain Rondo sessions. The difference of
 * the chains cancels the cost of onnxruntime's own Java API.
 */
public final class RoundTrip {
  private static final int EXTRA_PARTITIONS = 8;

  private RoundTrip() {}

  private interface Work {
    void run() throws OrtException;
  }

  /** Prints a line for a small and a larger tensor. */
  public static void main(String[] args) throws OrtException {
    OrtEnvironment environment = Ort.environment();
    for (int batch : new int[] {1, 256}) {
      Tensor input = new Fixtures(ElementType.FLOAT).random(1, batch, Fixtures.H);
      Session plain = Session.open(chain(1), SessionOptions.defaults().withThreads(1));
      try (OrtSession.SessionOptions options = new OrtSession.SessionOptions();
          OnnxTensor x = OrtValues.toNative(environment, input)) {
        options.setIntraOpNumThreads(1);
        RondoProvider.addTo(options, RondoProvider.Claim.NEEDED, 1);
        try (OrtSession few = environment.createSession(ModelFiles.toBytes(chain(1)), options);
            OrtSession many =
                environment.createSession(
                    ModelFiles.toBytes(chain(1 + EXTRA_PARTITIONS)), options)) {
          double[] micros =
              fastest(
                  batch == 1 ? 50 : 4,
                  () -> plain.run(Map.of("x", input)),
                  () -> few.run(Map.of("x", x)).close(),
                  () -> many.run(Map.of("x", x)).close());
          double partition = (micros[2] - micros[1]) / EXTRA_PARTITIONS;
          System.out.printf(
              Locale.ROOT,
              "%6d floats each way: Rondo alone %.1f us, as a partition %.1f us, round trip %.1f"
                  + " us%n",
              input.size(),
              micros[0],
              partition,
              partition - micros[0]);
        }
      }
    }
  }

  /** Each Squeeze stays with onnxruntime, so each SRU is a partition. */
  private static Model chain(int length) {
    Fixtures f = new Fixtures(ElementType.FLOAT);
    Wire value = f.x;
    for (int i = 0; i < length; i++) {
      value = f.sru(f.builder, "sru" + i, value).squeeze(1);
    }
    return f.model(value);
  }

  /** Returns the least microseconds per call of each piece of work, over alternating rounds. */
  private static double[] fastest(int calls, Work... works) throws OrtException {
    double[] micros = new double[works.length];
    Arrays.fill(micros, Double.POSITIVE_INFINITY);
    long end = System.nanoTime() + Duration.ofSeconds(10).toNanos();
    while (System.nanoTime() - end < 0) {
      for (int i = 0; i < works.length; i++) {
        long start = System.nanoTime();
        for (int call = 0; call < calls; call++) {
          works[i].run();
        }
        micros[i] = Math.min(micros[i], (System.nanoTime() - start) / 1e3 / calls);
      }
    }
    return micros;
  }
}
