package ai.rondo.streams;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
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

/** No stream of a random graph is accepted and wrong, and none of a causal one is refused. */
class RandomGraphsTest {
  private static final int GRAPHS = Integer.getInteger("rondo.graphs", 200);

  @Test
  void aStreamIsRefusedOrRight() {
    int refused = 0;
    for (int seed = 0; seed < GRAPHS; seed++) {
      try {
        refused += streams(new Random(seed * 7919L)) ? 0 : 1;
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("graph " + seed + ": " + e.getMessage(), e);
      }
    }
    assertThat(refused).isBetween(GRAPHS / 5, GRAPHS * 3 / 5);
  }

  private static boolean streams(Random random) {
    int rows = 1 + random.nextInt(3);
    Layers layers =
        new Layers(
            random,
            List.of(11, 13, 18).get(random.nextInt(3)),
            random.nextBoolean() ? "N" : "" + rows,
            "4",
            "T");
    boolean causal = random.nextBoolean();
    List<UnaryOperator<Wire>> chosen = new ArrayList<>(List.of(layers::recurrent));
    for (int i = random.nextInt(5); i >= 0; i--) {
      List<UnaryOperator<Wire>> choices = causal || i > 0 ? layers.causal() : layers.doubtful();
      chosen.add(choices.get(random.nextInt(choices.size())));
    }
    Collections.shuffle(chosen, random);
    List<Wire> values = new ArrayList<>(List.of(layers.x));
    for (UnaryOperator<Wire> layer : chosen) {
      Wire y = layer.apply(values.get(values.size() - 1));
      values.add(random.nextInt(4) == 0 ? y.add(values.get(random.nextInt(values.size()))) : y);
    }
    boolean lastStep = random.nextInt(3) == 0;
    Wire y = values.get(values.size() - 1);
    Model model = layers.finish(lastStep ? layers.last(y).tanh() : y);

    Session session = Session.open(model, Layers.OPTIONS);
    Map<String, Tensor> inputs = Map.of("x", Feeding.random(random, rows, Layers.WIDTH, 13));
    Map<String, Tensor> whole = session.run(inputs);
    Map<String, Integer> axes = Map.of("x", 2, "y", lastStep ? Feeding.LAST : 2);
    int[] sizes = random.ints(4, 1, 6).toArray();
    try {
      Feeding.check(session::stream, inputs, whole, axes, sizes);
    } catch (UnsupportedModelException e) {
      assertThat(causal).as(e.getMessage()).isFalse();
      return false;
    }
    if (causal) {
      Feeding.check(session::stream, inputs, whole, axes, 0, sizes[0], 0, 0, 1);
      Feeding.check(Feeding.exposed(model), inputs, whole, axes, sizes);
    }
    return true;
  }
}
