package ai.rondo.internal.plugin;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.RondoException;
import org.junit.jupiter.api.Test;

class ShimLibraryTest {
  @Test
  void saysHowToGetAMissingShim() {
    assertThatThrownBy(() -> ShimLibrary.read("Plan 9-mips"))
        .isInstanceOf(RondoException.class)
        .hasMessageContainingAll("Plan 9-mips", "-Dort.headers");
  }
}
