package ai.rondo.benchmark;

import ai.rondo.Session;
import ai.rondo.conformance.Tolerance;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.Tensor;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** PyTorch in a process of its own, which takes training steps on request. */
final class TorchProcess {
  /** Each request covers about this many multiply-adds per gate, which hides the pipe's delay. */
  private static final long WORK_PER_REQUEST = 20_000_000;

  private final Path folder;
  private final Process process;
  private final PrintWriter requests;
  private final BufferedReader replies;

  private TorchProcess(Layer layer, String python) throws IOException {
    folder = Files.createTempDirectory("rondo-torch");
    layer
        .trainingInputs()
        .forEach((name, value) -> TensorFiles.write(value, folder.resolve(name + ".npy")));
    try (InputStream script = TorchProcess.class.getResourceAsStream("torch_step.py")) {
      Files.copy(script, folder.resolve("torch_step.py"));
    }
    process =
        new ProcessBuilder(
                python, folder.resolve("torch_step.py").toString(), layer.cell(), folder.toString())
            .redirectError(folder.resolve("log").toFile())
            .start();
    requests = new PrintWriter(process.outputWriter(StandardCharsets.UTF_8), true);
    replies = process.inputReader(StandardCharsets.UTF_8);
  }

  /** Returns how many steps each side takes in one call. */
  static int repeats(Layer layer) {
    long work = (long) layer.steps() * layer.batch() * layer.hidden() * layer.hidden();
    return (int) Math.max(1, WORK_PER_REQUEST / work);
  }

  /** Returns the duel of Rondo and PyTorch, after checking that their gradients agree. */
  static Duel duel(Layer layer, String python) {
    TorchProcess torch;
    try {
      torch = new TorchProcess(layer, python);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try {
      Session session = Session.open(layer.trainingModel(), Work.ONE_THREAD);
      Map<String, Tensor> inputs = layer.trainingInputs();
      torch.steps(1);
      session.run(inputs).forEach(torch::requireAgreement);
      int repeats = repeats(layer);
      return new Duel(
          List.of(
              () -> IntStream.range(0, repeats).map(i -> session.run(inputs).size()).sum(),
              () -> torch.steps(repeats)),
          torch::close);
    } catch (RuntimeException e) {
      torch.close();
      throw e;
    }
  }

  /** A gradient is a sum over every step, so the tolerance is relative to its largest element. */
  private void requireAgreement(String name, Tensor gradient) {
    Tensor expected = TensorFiles.read(folder.resolve(name + ".npy"));
    double largest = Arrays.stream(expected.toDoubleArray()).map(Math::abs).max().orElseThrow();
    Duel.requireAgreement(
        Map.of(name, gradient), Map.of(name, expected), new Tolerance(0, 1e-4 * largest));
  }

  private String steps(int count) {
    try {
      requests.println(count);
      String reply = replies.readLine();
      if (reply == null) {
        throw new IllegalStateException(
            "PyTorch stopped: " + Files.readString(folder.resolve("log")));
      }
      return reply;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void close() {
    process.destroy();
    process.onExit().join();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
