package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.io.ModelFiles;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A command that is killed while it writes leaves the earlier file as it was. */
class KilledWriterTest {
  private static final String TRAIN =
      "train ../large.onnx --csv ../series.csv --window 2 --validation 0";
  private static final int ATTEMPTS = 10;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "convert ../large.onnx kept.onnx",
        TRAIN + " --epochs 1 --output kept.onnx",
        TRAIN + " --epochs 2 --output ../trained.onnx --checkpoint kept.onnx --resume"
      })
  void theEarlierFileStaysWhole(String command) throws IOException, InterruptedException {
    ModelFiles.write(
        NetworkBuilder.features(1)
            .recurrent(RecurrentStack.lstm(1000))
            .lastStep()
            .linear(1)
            .build(),
        folder.resolve("large.onnx"));
    Files.writeString(folder.resolve("series.csv"), "1\n2\n3\n4\n");
    Path earlier = folder.resolve("earlier");
    if (command.contains("--resume")) {
      String first = TRAIN + " --epochs 1 --output ../trained.onnx --checkpoint ../earlier";
      assertThat(Commands.run(folder, first.replace("../", "@")).code()).isZero();
    } else {
      Files.writeString(earlier, "the earlier file");
    }
    // On a busy machine, the write may be over before the signal is sent.
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      Path output = Files.createDirectory(folder.resolve("attempt" + attempt));
      Path kept = Files.copy(earlier, output.resolve("kept.onnx"));
      killOnceItWrites(command, output);
      try (Stream<Path> files = Files.list(output)) {
        if (files.count() == 2) {
          assertThat(Files.mismatch(kept, earlier)).isEqualTo(-1);
          return;
        }
      }
    }
    throw new AssertionError(
        "the command never left a partial file beside the earlier one: "
            + Files.readString(folder.resolve("log")));
  }

  private void killOnceItWrites(String command, Path output)
      throws IOException, InterruptedException {
    List<String> words =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
    words.addAll(List.of(command.split(" ", -1)));
    Process process =
        new ProcessBuilder(words)
            .directory(output.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    try {
      while (process.isAlive() && !isWriting(output)) {
        Thread.sleep(1);
      }
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  private static boolean isWriting(Path output) throws IOException {
    try (Stream<Path> files = Files.list(output)) {
      return files.anyMatch(file -> !file.endsWith("kept.onnx") && file.toFile().length() > 0);
    }
  }
}
