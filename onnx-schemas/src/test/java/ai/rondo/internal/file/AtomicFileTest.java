package ai.rondo.internal.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.FileAccessException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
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
  @DisabledOnOs(OS.WINDOWS)
  void writesThroughDanglingLinksButNotRoundACircle(@TempDir Path folder) throws IOException {
    Files.createDirectory(folder.resolve("store"));
    Files.createSymbolicLink(folder.resolve("store/latest"), Path.of("v2"));
    Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("store/latest"));
    AtomicFile.write(link, new byte[] {2});
    assertThat(link).isSymbolicLink();
    assertThat(folder.resolve("store/v2")).hasBinaryContent(new byte[] {2});

    Path circle = Files.createSymbolicLink(folder.resolve("circle"), Path.of("circle"));
    assertThatThrownBy(() -> AtomicFile.write(circle, new byte[1]))
        .isInstanceOf(FileAccessException.class)
        .hasMessageEndingWith("its links lead in a circle");
  }

  @Test
  @EnabledIfSystemProperty(
      named = "user.name",
      matches = "root",
      disabledReason = "only root may give a file away")
  void keepsOwnerAndGroup(@TempDir Path folder) throws IOException {
    Path file = Files.createFile(folder.resolve("f"));
    Files.setAttribute(file, "unix:uid", 1234);
    Files.setAttribute(file, "unix:gid", 5678);
    AtomicFile.write(file, new byte[] {1});
    assertThat(Files.readAttributes(file, "unix:uid,gid"))
        .isEqualTo(Map.of("uid", 1234, "gid", 5678));
  }

  @Test
  void writesAndReadsOnAnInterruptedThreadAndLeavesTheFlagSet(@TempDir Path folder) {
    Path file = folder.resolve("f");
    Thread.currentThread().interrupt();
    try {
      AtomicFile.write(file, new byte[] {3});
      assertThat(FileBytes.read(file)).containsExactly(3);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(folder.toFile().list()).containsExactly("f");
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
