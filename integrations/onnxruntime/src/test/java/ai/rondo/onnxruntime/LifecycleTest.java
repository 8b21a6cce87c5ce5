package ai.rondo.onnxruntime;

import static org.assertj.core.api.Assertions.assertThat;

import ai.onnxruntime.OrtSession;
import ai.rondo.conformance.Engine;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Model;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens many sessions in a JVM of its own, whose heap could not hold their weights if they leaked.
 */
@NeedsShim
class LifecycleTest {
  private static final int SESSIONS = 1000;
  private static final int WARM_UP = 200;

  /** One session's weights take 192 KiB, so a leaked copy would add about 190 MiB. */
  private static final int UNITS = 128;

  private static final long ALLOWED_GROWTH_KIB = 32 * 1024;

  @Test
  void nothingLeaksAndTheJvmExits(@TempDir Path folder) throws Exception {
    Path log = folder.resolve("log");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms64m",
                "-Xmx64m",
                "-XX:+AlwaysPreTouch",
                "-XX:TieredStopAtLevel=1",
                "-Xcheck:jni",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                Child.class.getName())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(child.waitFor(2, TimeUnit.MINUTES)).as("the JVM exits").isTrue();
    } finally {
      child.destroyForcibly();
    }
    assertThat(Files.readString(log))
        .contains("finished")
        .doesNotContain("ai.rondo.internal.plugin");
    assertThat(child.exitValue()).isZero();
    assertThat(folder.toFile().list()).noneMatch(name -> name.startsWith("rondo"));
  }

  static final class Child {
    private Child() {}

    public static void main(String[] args) throws IOException {
      Fixtures f = new Fixtures(ElementType.FLOAT);
      Wire big =
          f.node(
              f.builder,
              "ai.rondo::SRU",
              "big",
              Map.of("hidden_size", Attribute.of(UNITS)),
              f.x.tanh(),
              f.weight(1, 3 * UNITS, UNITS));
      Model model = f.model(big, f.x.sigmoid());
      Map<String, Tensor> inputs = Map.of("x", f.random(1, 1, UNITS));
      Engine engine =
          Engine.onnxruntime()
              .withoutGuards()
              .withSetup(
                  options -> {
                    options.setExecutionMode(OrtSession.SessionOptions.ExecutionMode.PARALLEL);
                    options.setInterOpNumThreads(2);
                    options.addConfigEntry("session.inter_op.allow_spinning", "0");
                    RondoProvider.addTo(options, RondoProvider.Claim.NEEDED, 1);
                  });
      long before = 0;
      for (int i = -WARM_UP; i < SESSIONS; i++) {
        before = i == 0 ? residentKib() : before;
        engine.run(model, inputs);
      }
      assertThat(residentKib() - before).isLessThan(ALLOWED_GROWTH_KIB);
      assertThat(Thread.getAllStackTraces().keySet())
          .map(Thread::getName)
          .doesNotContain("rondo-onnxruntime");
      // Left open, with whatever threads it attached.
      Engine.Instance open = engine.load(model);
      for (int i = 0; i < 100; i++) {
        open.run(inputs);
      }
      assertThat(Thread.getAllStackTraces().keySet())
          .map(Thread::getName)
          .contains("rondo-onnxruntime");
      System.out.println("finished");
    }

    private static long residentKib() throws IOException {
      return Files.readAllLines(Path.of("/proc/self/status")).stream()
          .filter(line -> line.startsWith("VmRSS"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
          .sum();
    }
  }
}
