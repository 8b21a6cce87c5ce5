package ai.rondo.fuzz;

import static ai.rondo.fuzz.Verdict.attempt;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A kind of file that Rondo reads.
 *
 * @param samples valid files
 * @param accepts reads a file and uses what it holds; false if it is refused, and an {@link
 *     AssertionError} on a fault
 */
record Format(List<byte[]> samples, Predicate<byte[]> accepts) {
  private static final int ROUNDS = 3000;
  private static final byte[] SYNTAX = "0123456789-,:[]{}()\"'e".getBytes(StandardCharsets.UTF_8);

  /** Each module with readers has an enum that implements this, with a constant per format. */
  interface Source {
    /** Returns the format, whose reader may keep a file in the given folder. */
    Format in(Path folder);
  }

  /** Reads files with seeded damage, which needs no Jazzer and repeats exactly. */
  void assertDamagedFilesAreReadOrRefused() {
    assertThat(samples).allMatch(accepts);
    Random random = new Random(1);
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
      accepted += accepts.test(damaged(samples.get(round % samples.size()), random)) ? 1 : 0;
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

  /** Returns the same floats between 0.1 and 1 each time. */
  static Tensor noise(int... shape) {
    return Tensor.wrap(new Random(1).doubles(Shapes.size(shape), 0.1, 1).toArray(), shape)
        .cast(ElementType.FLOAT);
  }

  /** Returns a sample from the test resources. */
  static byte[] resource(String name) {
    return FileBytes.read(Format.class.getResourceAsStream(name), name, 1 << 20);
  }

  /** What is read must be written, read and written again to the same bytes. */
  static <T> Format codec(List<T> values, Function<byte[], T> read, Function<T, byte[]> write) {
    return new Format(
        values.stream().map(write).toList(),
        bytes -> {
          Optional<byte[]> written = attempt(() -> read.apply(bytes)).map(write);
          if (written.isPresent()
              && !Arrays.equals(written.get(), write.apply(read.apply(written.get())))) {
            throw new AssertionError("the file changes when it is written a second time");
          }
          return written.isPresent();
        });
  }

  static Path write(Path file, byte[] bytes) {
    try {
      return Files.write(file, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
