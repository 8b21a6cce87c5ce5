package ai.rondo;

import static ai.rondo.tensor.ElementType.FLOAT;

import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;

/**
 * Checks of the native kernels' memory that need a JVM of their own. The arguments name the checks.
 * It needs no module but {@code java.base}, and a heap that is touched from the start, so that only
 * memory off the heap can grow the process.
 */
final class OffHeapChecks {
  private static final int WIDE = 1024;

  /** What a process with a heap of 64 MB may gain, of the gigabytes that a check drops. */
  private static final long SLACK_MB = 96;

  private OffHeapChecks() {}

  public static void main(String[] checks) throws IOException {
    String kernels = Session.open(lstm(1)).kernels();
    require(kernels.startsWith("native"), "the kernels are " + kernels);
    for (String check : checks) {
      switch (check) {
        case "refusals" -> refusals();
        case "garbage" -> garbage();
        case "sessions" -> droppedSessions();
        case "lengths" -> newLengths();
        case "threads" -> threads();
        default -> throw new IllegalArgumentException("there is no check " + check);
      }
      System.out.println(check + " passed");
    }
  }

  /** Needs {@code -XX:MaxDirectMemorySize=16m}. */
  private static void refusals() {
    isRefused(() -> Session.open(lstm(WIDE)));
    Session session = Session.open(widening());
    Map<String, Tensor> small = Map.of("x", noise(3, 1));
    Map<String, Tensor> expected = session.run(small);
    isRefused(() -> session.run(Map.of("x", noise(8 * WIDE, 1))));
    require(session.run(small).equals(expected), "the answer changed after a refusal");
    Map<String, Tensor> larger = Map.of("x", noise(100, 1));
    require(session.run(larger).equals(Session.open(widening()).run(larger)), "a new run is wrong");
  }

  /** Needs the same limit, which holds one of these sessions and not two. */
  private static void garbage() {
    Model model = lstm(WIDE / 2);
    for (int i = 0; i < 3; i++) {
      Session.open(model).run(Map.of("x", noise(1, 1, WIDE / 2)));
    }
  }

  private static void isRefused(Runnable work) {
    try {
      work.run();
    } catch (LimitExceededException e) {
      require(e.getMessage().contains("MaxDirectMemorySize"), e.getMessage());
      return;
    }
    throw new AssertionError("memory beyond the JVM's limit was not refused");
  }

  /** Each session has up to half a megabyte off the heap: of weights, or of working memory. */
  private static void droppedSessions() throws IOException {
    List<Model> models = List.of(lstm(128), widening());
    List<Tensor> inputs = List.of(noise(2, 1, 128), noise(64, 1));
    staysFlat(3000, i -> Session.open(models.get(i % 2)).run(Map.of("x", inputs.get(i % 2))));
  }

  /** Each run drops a workspace of some megabytes, and leaves little garbage on the heap. */
  private static void newLengths() throws IOException {
    Session session = Session.open(widening());
    staysFlat(2000, i -> session.run(Map.of("x", Tensor.zeros(FLOAT, 1 + i * 389 % 2003, 1))));
  }

  private static void staysFlat(int count, IntConsumer work) throws IOException {
    long before = residentMegabytes();
    long most = before;
    for (int i = 0; i < count; i++) {
      work.accept(i);
      most = i % 20 == 0 ? Math.max(most, residentMegabytes()) : most;
    }
    System.out.println("the process grew by " + (most - before) + " MB at most");
    require(most - before < SLACK_MB, "the process grew by " + (most - before) + " MB");
  }

  /** Leaves out shared memory, in which ZGC maps its heap three times. */
  private static long residentMegabytes() throws IOException {
    for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
      if (line.startsWith("RssAnon:")) {
        return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
      }
    }
    throw new AssertionError("the system does not tell the size of the process");
  }

  /** Two callers share a session that splits each run between two threads. */
  private static void threads() {
    Model model = lstm(128);
    Map<String, Tensor> inputs = Map.of("x", noise(20, 32, 128));
    Map<String, Tensor> expected =
        Session.open(model, SessionOptions.defaults().withThreads(1)).run(inputs);
    Session shared = Session.open(model, SessionOptions.defaults().withThreads(2));
    Runnable caller =
        () -> {
          for (int i = 0; i < 10; i++) {
            require(shared.run(inputs).equals(expected), "threads changed the answer");
          }
        };
    CompletableFuture<Void> other = CompletableFuture.runAsync(caller);
    caller.run();
    other.join();
  }

  private static void require(boolean condition, String fault) {
    if (!condition) {
      throw new AssertionError(fault);
    }
  }

  private static Model lstm(int size) {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "T", "N", "I"));
    Wire w = graph.constant("w", noise(1, 4 * size, size));
    Wire r = graph.constant("r", noise(1, 4 * size, size));
    graph.output(x.apply("LSTM", w, r), ValueInfo.undeclared("y"));
    return graph.buildModel();
  }

  /** Takes N floats to N others, through values of 4 KB for each. */
  static Model widening() {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Wire wide =
        graph
            .input(ValueInfo.tensor("x", FLOAT, "N", "1"))
            .matMul(graph.constant("w", noise(1, WIDE)));
    Wire largest = wide.apply("ReduceMax", Map.of("axes", Attribute.ints(1)));
    graph.output(largest, ValueInfo.undeclared("y"));
    return graph.buildModel();
  }

  static Tensor noise(int... shape) {
    Random random = new Random(shape[0]);
    float[] values = new float[Shapes.size(shape)];
    for (int i = 0; i < values.length; i++) {
      values[i] = 0.2f * random.nextFloat() - 0.1f;
    }
    return Tensor.wrap(values, shape);
  }
}
