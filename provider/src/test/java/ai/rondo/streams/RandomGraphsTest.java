package ai.rondo.streams;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** No stream of a random graph is accepted and wrong, and none that can be right is refused. */
class RandomGraphsTest {
  private static final int GRAPHS = Integer.getInteger("rondo.graphs", 80);
  private static final int FIRST = Integer.getInteger("rondo.firstGraph", 0);

  /** What a graph is made of, beside causal layers. */
  private enum Kind {
    CAUSAL,
    DELAYED,
    DOUBTFUL
  }

  private enum Outcome {
    STREAMED,
    REFUSED,
    /** The strides left too few frames for some layer, so there is no whole to compare with. */
    TOO_SHORT
  }

  @Test
  void causalGraphsStreamAtOnce() {
    assertThat(outcomes(Kind.CAUSAL, GRAPHS / 2)).containsOnly(Outcome.STREAMED);
  }

  @Test
  void graphsWithStridesAndLookAheadStream() {
    List<Outcome> outcomes = outcomes(Kind.DELAYED, GRAPHS);
    assertThat(outcomes).doesNotContain(Outcome.REFUSED);
    assertThat(Collections.frequency(outcomes, Outcome.STREAMED)).isGreaterThan(GRAPHS * 4 / 5);
  }

  @Test
  void anyOtherStreamIsRefusedOrRight() {
    List<Outcome> outcomes = outcomes(Kind.DOUBTFUL, GRAPHS);
    assertThat(Collections.frequency(outcomes, Outcome.REFUSED))
        .isBetween(GRAPHS / 5, GRAPHS * 9 / 10);
  }

  private static List<Outcome> outcomes(Kind kind, int graphs) {
    List<Outcome> outcomes = new ArrayList<>();
    for (int seed = FIRST; seed < FIRST + graphs; seed++) {
      try {
        outcomes.add(outcome(new Random(seed * 7919L), kind));
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(kind + " graph " + seed + ": " + e.getMessage(), e);
      }
    }
    return outcomes;
  }

  private static Outcome outcome(Random random, Kind kind) {
    int rows = 1 + random.nextInt(3);
    Layers layers =
        new Layers(
            random,
            List.of(11, 13, 18).get(random.nextInt(3)),
            random.nextBoolean() ? "N" : "" + rows,
            "4",
            "T");
    Wire y = network(layers, random, kind);
    boolean lastStep = random.nextInt(4) == 0;
    Model model = layers.finish(lastStep ? layers.last(y).tanh() : y);

    int steps = kind == Kind.CAUSAL ? 13 : 1 + random.nextInt(random.nextInt(4) == 0 ? 8 : 36);
    try {
      return compare(
          model, kind, lastStep, Feeding.random(random, rows, Layers.WIDTH, steps), random);
    } catch (InvalidDataException e) {
      // A stream may refuse to end where the whole runs only by accident, as by broadcasting one
      // frame.
      assertThat(e).hasMessageContaining("the sequence cannot end");
      return compare(
          model, kind, lastStep, Feeding.random(random, rows, Layers.WIDTH, steps + 144), random);
    }
  }

  private static Outcome compare(
      Model model, Kind kind, boolean lastStep, Tensor x, Random random) {
    Session session = Session.open(model, Layers.OPTIONS);
    Map<String, Tensor> inputs = Map.of("x", x);
    Map<String, Tensor> whole;
    try {
      whole = session.run(inputs);
    } catch (InvalidDataException e) {
      return Outcome.TOO_SHORT;
    }
    if (whole.get("y").size() == 0) {
      return Outcome.TOO_SHORT;
    }
    try {
      assertThat(session.stream().timing().isImmediate() || kind != Kind.CAUSAL).isTrue();
    } catch (UnsupportedModelException e) {
      assertThat(kind).as(e.getMessage()).isEqualTo(Kind.DOUBTFUL);
      return Outcome.REFUSED;
    }

    Map<String, Integer> axes = Map.of("x", 2, "y", lastStep ? Feeding.LAST : 2);
    int[] sizes = random.ints(4, 1, 8).toArray();
    Feeding.check(session::stream, inputs, whole, axes, sizes);
    Feeding.check(session::stream, inputs, whole, axes, 0, sizes[0], 0, 0, 1);
    if (kind != Kind.DOUBTFUL) {
      Feeding.check(Feeding.exposed(model), inputs, whole, axes, sizes);
      assertStepsTogether(session, x.shape()[0], random);
    }
    return Outcome.STREAMED;
  }

  private static void assertStepsTogether(Session session, int rows, Random random) {
    List<SessionStream> together = List.of(session.stream(), session.stream());
    SessionStream alone = session.stream();
    for (int round = 0; round < 3; round++) {
      Map<String, Tensor> first = Map.of("x", Feeding.random(random, rows, Layers.WIDTH, 7));
      Map<String, Tensor> second = Map.of("x", Feeding.random(random, rows, Layers.WIDTH, 7));
      assertThat(session.stepAll(together, List.of(first, second)).get(1))
          .isEqualTo(alone.step(second));
    }
  }

  /** Chains some layers, with skip connections between values of the same length. */
  private static Wire network(Layers layers, Random random, Kind kind) {
    Windows windows = new Windows(layers, random);
    List<UnaryOperator<Wire>> resampling = windows.resampling();
    List<UnaryOperator<Wire>> uneven = windows.doubtful();
    List<List<UnaryOperator<Wire>>> families =
        kind == Kind.CAUSAL
            ? List.of(layers.causal(), layers.causal(), layers.loops())
            : List.of(layers.causal(), layers.loops(), windows.lookingAhead(), resampling);
    List<List<UnaryOperator<Wire>>> doubtful =
        List.of(layers.doubtful(), layers.doubtfulLoops(), uneven);
    List<UnaryOperator<Wire>> chosen = new ArrayList<>(List.of(layers::recurrent));
    for (int i = random.nextInt(5); i >= 0; i--) {
      chosen.add(
          any(
              kind == Kind.DOUBTFUL && i == 0 ? any(doubtful, random) : any(families, random),
              random));
    }
    Collections.shuffle(chosen, random);

    List<Wire> values = new ArrayList<>(List.of(layers.x));
    for (UnaryOperator<Wire> layer : chosen) {
      Wire y = layer.apply(values.get(values.size() - 1));
      if (resampling.contains(layer) || uneven.contains(layer)) {
        values.clear();
      }
      values.add(!values.isEmpty() && random.nextInt(3) == 0 ? y.add(any(values, random)) : y);
    }
    return values.get(values.size() - 1);
  }

  private static <T> T any(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
