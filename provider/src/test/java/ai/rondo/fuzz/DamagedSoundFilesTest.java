package ai.rondo.fuzz;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DamagedSoundFilesTest {
  @ParameterizedTest
  @EnumSource
  void areReadOrRefused(SoundFormat format, @TempDir Path folder) {
    format.in(folder).assertDamagedFilesAreReadOrRefused();
  }
}
