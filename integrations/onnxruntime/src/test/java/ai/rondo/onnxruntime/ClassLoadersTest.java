package ai.rondo.onnxruntime;

import static org.assertj.core.api.Assertions.assertThat;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtSession;
import ai.rondo.internal.reference.Ort;
import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

/** Applications in a server, which share onnxruntime and each bring a Rondo of their own. */
@NeedsShim
class ClassLoadersTest {
  @Test
  void eachApplicationHasItsOwnProviderAndUnloadsAfterwards() throws Exception {
    // The thread that onnxruntime makes for its shutdown would hold the loader that started it.
    Ort.environment();
    List<WeakReference<ClassLoader>> loaders = runTwoApplications();
    // JDK 25 holds the latest application by a soft reference, so others are deployed after these.
    runTwoApplications();
    for (int i = 0; i < 300 && loaders.stream().anyMatch(loader -> loader.get() != null); i++) {
      System.gc();
      Thread.sleep(50);
    }
    assertThat(loaders).allMatch(loader -> loader.get() == null);
    assertThat(new Application().call()).isEqualTo(1L);
  }

  private static List<WeakReference<ClassLoader>> runTwoApplications() throws Exception {
    try (URLClassLoader first = newLoader();
        URLClassLoader second = newLoader()) {
      for (ClassLoader loader : List.of(first, second, first)) {
        Class<?> application = loader.loadClass(Application.class.getName());
        assertThat(application).isNotSameAs(Application.class);
        assertThat(((Callable<?>) application.getConstructor().newInstance()).call()).isEqualTo(1L);
      }
      return List.of(new WeakReference<>(first), new WeakReference<>(second));
    }
  }

  private static URLClassLoader newLoader() throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    ClassLoader withoutRondo =
        new ClassLoader(ClassLoader.getPlatformClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (!name.startsWith("ai.onnxruntime.")) {
              throw new ClassNotFoundException(name);
            }
            return OrtSession.class.getClassLoader().loadClass(name);
          }
        };
    return new URLClassLoader(path.toArray(URL[]::new), withoutRondo);
  }

  public static final class Application implements Callable<Long> {
    @Override
    public Long call() throws Exception {
      OrtEnvironment environment = OrtEnvironment.getEnvironment();
      try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
        RondoProvider rondo = RondoProvider.addTo(options);
        try (OrtSession session =
                environment.createSession("../../models/samples/forecaster.onnx", options);
            OnnxTensor input = OnnxTensor.createTensor(environment, new float[1][10][1])) {
          session.run(Map.of("input", input)).close();
        }
        return rondo.partitions().get(0).runs();
      }
    }
  }
}
