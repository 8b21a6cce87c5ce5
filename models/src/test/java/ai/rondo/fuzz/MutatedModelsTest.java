package ai.rondo.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MutatedModelsTest {
  @Test
  void mutantsOfEveryOperatorAreConvertedOrRefused() throws InterruptedException {
    List<Specimen> seeds = Seeds.withGradients(Seeds.all());
    assertThat(new GraphFuzzer(seeds, ModelFuzzer::convert).run(0, 5000)).isBetween(1000, 4000);
  }

  @Test
  void mutantsOfNetworksRunOrAreRefused() throws InterruptedException {
    List<Specimen> seeds = Seeds.withGradients(ModelFuzzer.networks());
    assertThat(seeds).allMatch(seed -> Exercise.run(seed, 0).isPresent());
    assertThat(new GraphFuzzer(seeds, ModelFuzzer::convertAndExercise).run(0, 300))
        .isBetween(10, 240);
  }
}
