package ai.rondo.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.error.RondoException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every operator gives each of many streams the bits that it has alone. */
class SeedsInLanesTest {
  private static final int STREAMS = 7;

  private final Random random = new Random(1);

  /** With the later inputs as weights, products join their rows. Without, they take turns. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void lanesKeepTheirBits(boolean weights) {
    int together = 0;
    for (Specimen seed : Seeds.all()) {
      Model model = weights ? withWeights(seed) : seed.model();
      Session session;
      SessionStream fresh;
      List<Map<String, Tensor>> frames = new ArrayList<>();
      List<Map<String, Tensor>> expected = new ArrayList<>();
      try {
        session = Session.open(withCounter(model));
        fresh = session.stream(Map.of("counted", "counter"));
        for (int i = 0; i < 2 * STREAMS; i++) {
          frames.add(varied(seed, model));
          expected.add(fresh.copy().step(frames.get(i)));
        }
      } catch (RondoException noStream) {
        continue; // Its result is a sequence, or its inputs allow no noise.
      }
      // The second round replays what the first has recorded.
      for (int first = 0; first < frames.size(); first += STREAMS) {
        List<SessionStream> streams = Stream.generate(fresh::copy).limit(STREAMS).toList();
        List<Map<String, Tensor>> results =
            session.stepAll(streams, frames.subList(first, first + STREAMS));
        String reason = streams.get(0).reasonToStepAlone().orElse("");
        if (!reason.contains("random")) {
          assertThat(results)
              .as("%s", model.graph().nodes().get(0).operator())
              .isEqualTo(expected.subList(first, first + STREAMS));
        }
        together += reason.isEmpty() ? 1 : 0;
      }
    }
    assertThat(together).as("rounds that ran in lanes").isGreaterThan(300);
  }

  private Map<String, Tensor> varied(Specimen seed, Model model) {
    Map<String, Tensor> frame = new HashMap<>();
    for (ValueInfo input : model.graph().inputs()) {
      Tensor given = (Tensor) seed.inputs().get(input.name());
      double gain = random.nextDouble(0.5, 1);
      frame.put(
          input.name(),
          given.type().isFloatingPoint()
              ? Tensor.wrap(
                      Arrays.stream(given.toDoubleArray()).map(x -> gain * x).toArray(),
                      given.shape())
                  .cast(given.type())
              : given);
    }
    return frame;
  }

  private static Model withWeights(Specimen seed) {
    Graph graph = seed.model().graph();
    Map<String, Tensor> constants = new HashMap<>(graph.initializers());
    graph.inputs().stream()
        .skip(1)
        .forEach(input -> constants.put(input.name(), (Tensor) seed.inputs().get(input.name())));
    return seed.model()
        .withGraph(
            graph
                .withInitializers(constants)
                .withInputs(graph.inputs().stream().limit(1).toList()));
  }

  /** Gives a model a state, so that it can be a stream. */
  private static Model withCounter(Model model) {
    GraphBuilder builder = new GraphBuilder("counter", 17);
    builder.output(
        builder.input(ValueInfo.tensor("counter", ElementType.FLOAT, "1")).apply("Neg"),
        ValueInfo.undeclared("counted"));
    Graph counter = builder.build();
    Graph graph = model.graph();
    return model.withGraph(
        graph
            .withInputs(Stream.concat(graph.inputs().stream(), counter.inputs().stream()).toList())
            .withOutputs(
                Stream.concat(graph.outputs().stream(), counter.outputs().stream()).toList())
            .withNodes(Stream.concat(graph.nodes().stream(), counter.nodes().stream()).toList()));
  }
}
