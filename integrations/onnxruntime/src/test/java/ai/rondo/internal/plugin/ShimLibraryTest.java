package ai.rondo.internal.plugin;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.RondoException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShimLibraryTest {
  @ParameterizedTest
  @ValueSource(strings = {"1.9.0", "1.20.0", "1.23.2"})
  void saysThatAnOnnxruntimeIsTooOld(String version) {
    assertThatThrownBy(() -> ShimLibrary.checkVersion(version))
        .isInstanceOf(RondoException.class)
        .hasMessageContainingAll(version, "1.24 or later");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.24.1", "1.30.0-dev", "1.100.0", "2.0.0"})
  void takesANewerOne(String version) {
    assertThatCode(() -> ShimLibrary.checkVersion(version)).doesNotThrowAnyException();
  }
}
