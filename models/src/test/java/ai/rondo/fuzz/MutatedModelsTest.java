package ai.rondo.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MutatedModelsTest {
  @Test
  void mutantsOfEveryOperatorAreConvertedOrRefused() throws InterruptedException {
    List<Specimen> seeds = Seeds.withGradients(Seeds.all());
    assertThat(new GraphFuzzer(seeds, ModelFuzzer::convert).run(0, 5000)).isBetween(1000, 4000);
  }

  @Test
  void mutantsOfKerasModelsAreValidOrRefused(@TempDir Path folder) throws IOException {
    assertThat(new WiringFuzzer(folder).run(0, 400)).isBetween(40, 300);
  }

  @Test
  void mutantsOfNetworksRunOrAreRefused() throws InterruptedException {
    List<Specimen> seeds = Seeds.withGradients(ModelFuzzer.networks());
    assertThat(seeds).allMatch(seed -> Exercise.run(seed, 0).isPresent());
    assertThat(new GraphFuzzer(seeds, ModelFuzzer::convertAndExercise).run(0, 300))
        .isBetween(10, 240);
  }
}
