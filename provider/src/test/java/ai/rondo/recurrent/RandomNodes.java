package ai.rondo.recurrent;

import ai.rondo.graph.Attribute;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;

/** Draws recurrent nodes. Every value is exact in float16, so all types compute the same thing. */
final class RandomNodes {
  private static final List<String> ACTIVATIONS =
      List.of(
          "Relu",
          "Tanh",
          "Sigmoid",
          "Affine",
          "LeakyRelu",
          "ThresholdedRelu",
          "ScaledTanh",
          "HardSigmoid",
          "Elu",
          "Softsign",
          "Softplus");

  private final Random random;

  RandomNodes(long seed) {
    random = new Random(seed);
  }

  /** Returns nodes with every kind of attribute and input, and at least so many steps and rows. */
  static Arbitrary<RecurrentNode> arbitrary(int fewest, int largestHidden) {
    return Arbitraries.randomValue(
        source -> new RandomNodes(source.nextLong()).any(fewest, largestHidden));
  }

  /**
   * Returns a node with default attributes, a bias, and constant weights as PyTorch starts them.
   */
  RecurrentNode plain(
      String kind, int steps, int batch, int features, int hidden, String direction) {
    RecurrentNode node =
        new RecurrentNode(kind, steps, batch, features, hidden)
            .with("direction", Attribute.of(direction));
    fill(node, "X", 1);
    for (String weight : List.of("W", "R", "B")) {
      fill(node, weight, 1 / Math.sqrt(hidden));
      node.constants.add(weight);
    }
    return node;
  }

  Tensor tensor(double bound, int... shape) {
    double[] values =
        random.doubles(Arrays.stream(shape).reduce(1, (a, b) -> a * b), -bound, bound).toArray();
    return Tensor.of(values, shape).cast(ElementType.FLOAT16).cast(ElementType.DOUBLE);
  }

  /** Gives a node an input, if its operator has one of that name. */
  void fill(RecurrentNode node, String input, double bound) {
    if (node.inputNames().contains(input)) {
      node.with(input, tensor(bound, node.shapeOf(input)));
    }
  }

  void fillLengths(RecurrentNode node) {
    node.with(
        "sequence_lens",
        Tensor.of(random.ints(node.batch, 0, node.steps + 1).toArray(), node.batch));
  }

  private RecurrentNode any(int fewest, int largestHidden) {
    String kind = pick(RecurrentNode.KINDS);
    String direction = pick(List.of("forward", "reverse", "bidirectional"));
    int directions = direction.equals("bidirectional") ? 2 : 1;
    int hidden = random.nextInt(1, largestHidden + 1);
    boolean skipsX = kind.equals("SRU") && random.nextBoolean();
    int features = skipsX ? directions * hidden : random.nextInt(fewest, 12);
    RecurrentNode node =
        new RecurrentNode(
            kind, random.nextInt(fewest, 8), random.nextInt(fewest, 10), features, hidden);
    node.with("direction", Attribute.of(direction)).with("layout", Attribute.of(random.nextInt(2)));
    drawCellAttributes(node);
    fill(node, "X", 1);
    node.with(
        "W",
        tensor(
            1 / Math.sqrt(features + 1),
            directions,
            skipsX ? 3 * hidden : node.shapeOf("W")[1],
            features));
    fill(node, "R", 0.7 / Math.sqrt(hidden));
    for (String optional : List.of("B", "initial_h", "initial_c", "P", "V", "mask")) {
      if (random.nextBoolean()) {
        fill(node, optional, 0.5);
      }
    }
    if (random.nextBoolean()) {
      fillLengths(node);
    }
    node.inputs.keySet().stream()
        .skip(1)
        .filter(name -> random.nextBoolean())
        .forEach(node.constants::add);
    String kept = pick(node.wanted);
    node.wanted.removeIf(name -> !name.equals(kept) && random.nextInt(3) == 0);
    return node;
  }

  private void drawCellAttributes(RecurrentNode node) {
    if (node.kind.equals("SRU")) {
      node.with("activation", Attribute.of(pick(List.of("Tanh", "Identity"))));
      node.with("skip_scale", Attribute.of(pick(List.of(1f, 1.5f))));
      return;
    }
    if (node.kind.equals("GRU")) {
      node.with("linear_before_reset", Attribute.of(random.nextInt(2)));
    }
    if (node.kind.equals("LSTM")) {
      node.with("input_forget", Attribute.of(random.nextInt(4) / 3));
    }
    if (random.nextInt(4) == 0) {
      node.with("clip", Attribute.of(0.61f));
    }
    if (random.nextInt(3) == 0) {
      int count = node.directions() * (RecurrentNode.KINDS.indexOf(node.kind) + 1);
      node.with(
          "activations",
          new Attribute.Texts(Stream.generate(() -> pick(ACTIVATIONS)).limit(count).toList()));
      node.with("activation_alpha", parameters(count));
      node.with("activation_beta", parameters(count));
    }
  }

  private Attribute parameters(int count) {
    return new Attribute.Reals(
        Stream.generate(() -> random.nextFloat(0.2f, 0.6f)).limit(count).toList());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
