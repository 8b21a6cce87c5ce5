package ai.rondo;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;

/** A thread that outlives an application, as a server's does, must not keep its classes loaded. */
class RedeployTest {
  /** Runs a recurrent layer on each kind of kernel. */
  public static final class Application implements Runnable {
    @Override
    public void run() {
      GraphBuilder graph = new GraphBuilder("g", 17);
      Wire weights = graph.constant("w", Tensor.zeros(FLOAT, 1, 4 * 33, 33));
      graph.output(
          graph.input(ValueInfo.undeclared("x")).apply("LSTM", weights, weights),
          ValueInfo.undeclared("y"));
      for (boolean vector : new boolean[] {false, true}) {
        SessionOptions options = SessionOptions.defaults().withThreads(1).withVectorKernels(vector);
        Session.open(graph.buildModel(), options).run(Map.of("x", Tensor.zeros(FLOAT, 20, 1, 33)));
      }
    }
  }

  @Test
  void theClassLoaderUnloads() throws Exception {
    // The application starts the thread that rehearses kernels, as it would outside a test.
    Properties properties = (Properties) System.getProperties().clone();
    WeakReference<ClassLoader> loader;
    try {
      System.clearProperty("rondo.rehearsal");
      loader = deploy();
    } finally {
      System.setProperties(properties);
    }
    for (int i = 0; i < 20 && !loader.refersTo(null); i++) {
      System.gc();
      Thread.sleep(50);
    }
    assertThat(loader.get()).isNull();
  }

  private static WeakReference<ClassLoader> deploy() throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    try (URLClassLoader loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Class<?> application = loader.loadClass(Application.class.getName());
      ((Runnable) application.getConstructor().newInstance()).run();
      return new WeakReference<>(loader);
    }
  }
}
