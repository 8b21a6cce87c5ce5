package ai.rondo.internal.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.FileAccessException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileTest {
  @Test
  void replacesAFileAndLeavesNothingElse(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("f"), "old");
    byte[] content = new byte[3_000_001];
    new Random(1).nextBytes(content);
    AtomicFile.write(file, content);
    assertThat(Arrays.mismatch(Files.readAllBytes(file), content)).isEqualTo(-1);
    assertThat(folder.toFile().list()).containsExactly("f");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void keepsLinksAndPermissions(@TempDir Path folder) throws IOException {
    Path ordinary = Files.createFile(folder.resolve("ordinary"));
    Path file = folder.resolve("f");
    AtomicFile.write(file, new byte[0]);
    assertThat(Files.getPosixFilePermissions(file))
        .isEqualTo(Files.getPosixFilePermissions(ordinary));
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    Path link = Files.createSymbolicLink(folder.resolve("link"), file);
    AtomicFile.write(link, new byte[] {1});
    assertThat(link).isSymbolicLink();
    assertThat(file).hasBinaryContent(new byte[] {1});
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void saysWhyItCannotWrite(@TempDir Path folder) {
    assertThatThrownBy(() -> AtomicFile.write(folder.resolve("gone/f"), new byte[1]))
        .isInstanceOf(FileAccessException.class)
        .hasMessageContaining("folder does not exist");
    assertThatThrownBy(() -> AtomicFile.write(folder, new byte[1]))
        .isInstanceOf(FileAccessException.class)
        .hasMessageContaining("is a folder");
    assertThat(folder).isEmptyDirectory();
  }
}
