package ai.rondo.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs Jazzer's targets on seeded damage, which needs no agent and repeats exactly. */
class MutatedFilesTest {
  private static final int ROUNDS = 3000;
  private static final byte[] SYNTAX = "0123456789-,:[]{}()\"'e".getBytes(StandardCharsets.UTF_8);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "onnx",
        "npy",
        "pb",
        "sequence",
        "safetensors",
        "torch",
        "npz",
        "keras",
        "snapshot",
        "checkpoint"
      })
  void damagedFilesAreReadOrRefused(String name, @TempDir Path folder) {
    Format format = Format.named(name, folder);
    assertThat(format.samples()).allMatch(format.accepts());
    Random random = new Random(1);
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
      accepted +=
          format
                  .accepts()
                  .test(damaged(format.samples().get(round % format.samples().size()), random))
              ? 1
              : 0;
    }
    assertThat(accepted).isStrictlyBetween(0, ROUNDS);
  }

  private static byte[] damaged(byte[] valid, Random random) {
    byte[] bytes =
        Arrays.copyOf(
            valid, random.nextInt(10) == 0 ? 1 + random.nextInt(valid.length) : valid.length);
    for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
      int at = random.nextInt(bytes.length);
      bytes[at] =
          switch (random.nextInt(3)) {
            case 0 -> (byte) random.nextInt();
            case 1 -> (byte) (bytes[at] ^ (1 << random.nextInt(8)));
            default -> SYNTAX[random.nextInt(SYNTAX.length)];
          };
    }
    return bytes;
  }
}
