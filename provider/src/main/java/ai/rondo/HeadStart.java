package ai.rondo;

import ai.rondo.error.RondoException;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Shortens the first opening of a model in a JVM, most of which is spent on loading classes. While
 * the caller reads the file, a second thread opens and runs a model of two nodes, and so loads the
 * kernels, the schemas and the planner. That takes about a quarter of the work off the caller's
 * thread.
 *
 * <p>The caller waits for the thread, but only for a second, so on a busy machine the thread may
 * outlive the opening.
 */
final class HeadStart implements Runnable {
  private static final AtomicBoolean BEGUN = new AtomicBoolean();
  private static final int OPSET = 17;
  private static final long LONGEST_WAIT_MILLIS = 1000;

  private final boolean vectorKernels;

  private HeadStart(boolean vectorKernels) {
    this.vectorKernels = vectorKernels;
  }

  /** Opens a session, with a head start if it is the first and there is a processor to spare. */
  static Session open(SessionOptions options, Supplier<Model> reading) {
    Objects.requireNonNull(options, "options is null");
    if (BEGUN.getAndSet(true) || Runtime.getRuntime().availableProcessors() < 2) {
      return Session.open(reading.get(), options);
    }
    Thread thread;
    try {
      thread =
          new Thread(null, new HeadStart(options.vectorKernels()), "rondo-head-start", 0, false);
      thread.setDaemon(true);
      thread.start();
    } catch (OutOfMemoryError | SecurityException e) {
      return Session.open(reading.get(), options);
    }
    try {
      return Session.open(reading.get(), options);
    } finally {
      await(thread);
    }
  }

  /**
   * Waits for the thread, which may be unpacking a native library. A program that exited at once
   * would leave that file behind.
   */
  private static void await(Thread thread) {
    try {
      thread.join(LONGEST_WAIT_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void run() {
    Tensor one = Tensor.of(new float[] {1}, 1);
    Graph graph =
        new Graph(
            "head start",
            List.of(ValueInfo.tensor("x", ElementType.FLOAT, "1")),
            List.of(ValueInfo.undeclared("y")),
            Map.of("w", one),
            List.of(
                Node.of("Identity", List.of("w"), List.of("folded")),
                Node.of("Add", List.of("x", "folded"), List.of("y"))),
            Extras.none());
    SessionOptions options = SessionOptions.defaults().withVectorKernels(vectorKernels);
    try {
      Session.open(Model.of(graph, OPSET), options).run(Map.of("x", one));
    } catch (RondoException | OutOfMemoryError e) {
      // The caller's model has filled the heap, and the caller hears of it.
    }
  }
}
