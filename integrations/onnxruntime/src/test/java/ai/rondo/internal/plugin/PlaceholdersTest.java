package ai.rondo.internal.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** One operator that the shim cannot declare would disable the plugin, so this needs no shim. */
class PlaceholdersTest {
  @Test
  void everyOperatorOfTheDomainFitsTheShimsTables() {
    Set<String> names = new HashSet<>();
    Placeholders.list(
        (name, inputs, outputs) -> {
          names.add(name);
          assertThat(name).hasSizeLessThan(64);
          assertThat(inputs).as("the inputs of %s", name).hasSizeBetween(1, 16);
          assertThat(outputs).as("the outputs of %s", name).hasSizeBetween(1, 16);
        });
    assertThat(names).contains("SRU", "WeightNorm", "LSTMGrad");
  }
}
