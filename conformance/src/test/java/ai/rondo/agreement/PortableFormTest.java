package ai.rondo.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.conformance.Engine;
import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.models.Conversions;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.models.SequenceLayout;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/**
 * Holds Rondo's own kernels against their portable forms on onnxruntime, inline and as functions.
 */
class PortableFormTest {
  private static final int[] OPSETS = {7, 8, 9, 10, 11, 12, 13, 14, 17, 18, 22, 25};
  private static final List<ElementType> TYPES =
      List.of(ElementType.FLOAT, ElementType.FLOAT, ElementType.DOUBLE, ElementType.FLOAT16);

  /** A model in the making, with a random opset and element type. */
  private static final class Draw {
    final Random random;
    final ElementType type;
    final GraphBuilder builder;
    final Map<String, Tensor> inputs = new HashMap<>();

    Draw(long seed) {
      random = new Random(new SplittableRandom(seed).nextLong());
      type = TYPES.get(random.nextInt(TYPES.size()));
      builder = new GraphBuilder("drawn", OPSETS[random.nextInt(OPSETS.length)]);
    }

    /** Returns an initializer, an input, or a value computed from an input of unknown shape. */
    Wire operand(int... shape) {
      Wire value = given(Agreement.random(type, random.nextLong(), shape));
      return random.nextInt(4) == 0 ? value.apply("Neg") : value;
    }

    Wire given(Tensor value) {
      if (random.nextBoolean()) {
        return builder.constant("constant", value);
      }
      String name = builder.freshName("input");
      inputs.put(name, value);
      return builder.input(ValueInfo.of(name, new ValueType.OfTensor(value.type(), null)));
    }

    Wire sometimes(Supplier<Wire> operand) {
      return random.nextBoolean() ? operand.get() : builder.wire("");
    }

    /** Adds a node with some of its outputs, and trailing omitted ones perhaps left off. */
    void node(
        String operator,
        Map<String, Attribute> attributes,
        List<Wire> operands,
        int outputs,
        int required) {
      List<String> results = new ArrayList<>();
      for (int i = 0; i < outputs; i++) {
        results.add(i == required || random.nextBoolean() ? builder.freshName("result") : "");
      }
      builder.add(
          Node.of(operator, trimmed(operands.stream().map(Wire::name).toList()), trimmed(results))
              .withAttributes(attributes));
      results.stream()
          .filter(name -> !name.isEmpty())
          .forEach(
              name ->
                  builder.output(
                      builder.wire(name), ValueInfo.of(name, new ValueType.OfTensor(type, null))));
    }

    private List<String> trimmed(List<String> names) {
      return names.get(names.size() - 1).isEmpty() && random.nextBoolean()
          ? trimmed(names.subList(0, names.size() - 1))
          : names;
    }

    void sru(int steps, int batch) {
      String direction = List.of("forward", "reverse", "bidirectional").get(random.nextInt(3));
      int d = direction.equals("bidirectional") ? 2 : 1;
      int h = 1 + random.nextInt(19);
      int blocks = 3 + random.nextInt(2);
      int size = blocks == 3 ? d * h : 1 + random.nextInt(20);
      boolean batchFirst = random.nextBoolean();
      node(
          "ai.rondo::SRU",
          Map.of(
              "hidden_size",
              Attribute.of(h),
              "direction",
              Attribute.of(direction),
              "layout",
              Attribute.of(batchFirst ? 1 : 0),
              "activation",
              Attribute.of(random.nextBoolean() ? "Tanh" : "Identity"),
              "skip_scale",
              Attribute.of(random.nextBoolean() ? 1f : 1.5f)),
          List.of(
              batchFirst ? operand(batch, steps, size) : operand(steps, batch, size),
              operand(d, blocks * h, size),
              sometimes(() -> operand(d, 2 * h)),
              sometimes(() -> given(Tensor.of(random.ints(batch, 0, steps + 1).toArray(), batch))),
              sometimes(() -> batchFirst ? operand(batch, d, h) : operand(d, batch, h)),
              sometimes(() -> operand(d, 2 * h)),
              sometimes(() -> operand(batch, d * h))),
          3,
          random.nextInt(3));
    }

    void projectedLstm(int steps, int batch) {
      String direction = List.of("forward", "reverse", "bidirectional").get(random.nextInt(3));
      int d = direction.equals("bidirectional") ? 2 : 1;
      int h = 1 + random.nextInt(19);
      int p = 1 + random.nextInt(h);
      int size = 1 + random.nextInt(20);
      boolean batchFirst = random.nextBoolean();
      node(
          "ai.rondo::ProjectedLSTM",
          Map.of(
              "hidden_size", Attribute.of(h),
              "proj_size", Attribute.of(p),
              "direction", Attribute.of(direction),
              "layout", Attribute.of(batchFirst ? 1 : 0)),
          List.of(
              batchFirst ? operand(batch, steps, size) : operand(steps, batch, size),
              operand(d, 4 * h, size),
              operand(d, 4 * h, p),
              sometimes(() -> operand(d, 8 * h)),
              sometimes(() -> given(Tensor.of(random.ints(batch, 0, steps + 1).toArray(), batch))),
              sometimes(() -> batchFirst ? operand(batch, d, p) : operand(d, batch, p)),
              sometimes(() -> batchFirst ? operand(batch, d, h) : operand(d, batch, h)),
              operand(d, p, h)),
          3,
          random.nextInt(3));
    }

    void assertAgrees() {
      Model model = builder.buildModel();
      Tolerance tolerance =
          switch (type) {
            case DOUBLE -> new Tolerance(1e-9, 1e-11);
            case FLOAT16 -> new Tolerance(2e-3, 1e-3);
            default -> Agreement.FLOAT;
          };
      Model withFunctions = Conversions.withPortableFunctions(model);
      Agreement.assertAgrees(model, Conversions.portable(model), inputs, tolerance);
      Agreement.assertAgrees(withFunctions, withFunctions, inputs, tolerance);
    }
  }

  @Property(tries = 120, seed = "4", shrinking = ShrinkingMode.OFF)
  void sru(@ForAll long seed) {
    Draw draw = new Draw(seed);
    // Two nodes, so that two overloads of one function meet in a model.
    for (int node = 0; node < 2; node++) {
      draw.sru(1 + draw.random.nextInt(7), 1 + draw.random.nextInt(4));
    }
    draw.assertAgrees();
  }

  @Property(tries = 60, seed = "9", shrinking = ShrinkingMode.OFF)
  void projectedLstm(@ForAll long seed) {
    Draw draw = new Draw(seed);
    draw.projectedLstm(1 + draw.random.nextInt(7), 1 + draw.random.nextInt(4));
    draw.assertAgrees();
  }

  @Property(tries = 20, seed = "7", shrinking = ShrinkingMode.OFF)
  void sruWithNoSteps(@ForAll long seed) {
    Draw draw = new Draw(seed);
    draw.sru(0, 2);
    // onnxruntime's Scan refuses an empty sequence, so Rondo runs both sides.
    Model model = draw.builder.buildModel();
    assertThat(Engine.rondo().run(Conversions.portable(model), draw.inputs))
        .isEqualTo(Engine.rondo().run(model, draw.inputs));
  }

  @Property(tries = 20, seed = "8", shrinking = ShrinkingMode.OFF)
  void sruWithNoRows(@ForAll long seed) {
    Draw draw = new Draw(seed);
    draw.sru(2, 0);
    draw.assertAgrees();
  }

  @Property(tries = 100, seed = "5", shrinking = ShrinkingMode.OFF)
  void weightNorm(@ForAll long seed) {
    Draw draw = new Draw(seed);
    int[] shape = draw.random.ints(1 + draw.random.nextInt(4), 1, 10).toArray();
    int axis = draw.random.nextInt(shape.length);
    int[] fullRank = IntStream.range(0, shape.length).map(i -> i == axis ? shape[i] : 1).toArray();
    int[] gains =
        List.of(fullRank, new int[] {shape[axis]}, new int[0]).get(draw.random.nextInt(3));
    draw.node(
        "ai.rondo::WeightNorm",
        Map.of("axis", Attribute.of(axis - (draw.random.nextBoolean() ? shape.length : 0))),
        List.of(draw.operand(shape), draw.operand(gains)),
        2,
        0);
    draw.assertAgrees();
  }

  @Property(tries = 24, seed = "6", shrinking = ShrinkingMode.OFF)
  void builtNetworksRunOnStockOnnxruntime(@ForAll long seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    RecurrentStack stack =
        List.of(
                RecurrentStack.rnn(5),
                RecurrentStack.gru(5),
                RecurrentStack.lstm(5),
                RecurrentStack.sru(5))
            .get(random.nextInt(4))
            .withLayers(2)
            .withDropout(0.3f)
            .withFinalStates();
    NetworkBuilder network =
        NetworkBuilder.embedding(10, 4)
            .layout(SequenceLayout.BATCH_FIRST)
            .lengths()
            .seed(seed)
            .recurrent(random.nextBoolean() ? stack.withBothDirections() : stack)
            .weightNorm("rnn.l1.W", "linear.weight");
    Model model = (random.nextBoolean() ? network.lastStep() : network).linear(3).build();
    Agreement.assertAgrees(
        model,
        Map.of(
            "input",
            Agreement.random(ElementType.INT64, seed, 3, 6),
            "lengths",
            Tensor.of(new int[] {6, 0, 2}, 3)));
  }

  @Example
  void subgraphsAreLoweredToo() {
    GraphBuilder builder = new GraphBuilder("branches", 17);
    Wire x = builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "N", "T", "3"));
    Wire w = builder.constant("w", Agreement.random(ElementType.FLOAT, 1, 1, 16, 3));
    Wire state = builder.constant("state", Agreement.random(ElementType.FLOAT, 2, 2, 1, 4));
    Wire none = builder.wire("");
    Map<String, List<Wire>> operands =
        Map.of(
            "ai.rondo::SRU", List.of(x, w, none, none, state),
            "LSTM",
                List.of(
                    x,
                    w,
                    builder.constant("r", Agreement.random(ElementType.FLOAT, 3, 1, 16, 4)),
                    none,
                    none,
                    state,
                    state));
    Function<String, Attribute> branch =
        operator -> {
          GraphBuilder body = builder.subgraph("branch");
          // hidden_size is left out, which onnxruntime refuses.
          body.op(
                  operator,
                  Map.of("layout", Attribute.of(1)),
                  2,
                  Objects.requireNonNull(operands.get(operator)))
              .forEach(result -> body.output(result, ValueInfo.undeclared(result.name())));
          return Attribute.of(body.build());
        };
    builder
        .op(
            "If",
            Map.of(
                "then_branch", branch.apply("LSTM"), "else_branch", branch.apply("ai.rondo::SRU")),
            2,
            List.of(builder.input(ValueInfo.tensor("which", ElementType.BOOL))))
        .forEach(result -> builder.output(result, ValueInfo.undeclared(result.name())));
    Model model = builder.buildModel();

    for (boolean which : new boolean[] {true, false}) {
      Agreement.assertAgrees(
          model,
          Conversions.portable(model),
          Map.of(
              "x",
              Agreement.random(ElementType.FLOAT, 4, 2, 5, 3),
              "which",
              Tensor.of(new boolean[] {which})),
          Agreement.FLOAT);
    }
  }

  @Example
  void activationsGetTheLetterCaseThatOnnxruntimeWants() {
    GraphBuilder builder = new GraphBuilder("lower case", 17);
    Wire all = builder.constant("all", Agreement.random(ElementType.FLOAT, 1, 1, 3, 3));
    Wire y = all.apply("RNN", Map.of("activations", Attribute.texts("relu")), all, all);
    builder.output(y, ValueInfo.undeclared(y.name()));
    Model model = builder.buildModel();
    Agreement.assertAgrees(model, Conversions.portable(model), Map.of(), Agreement.FLOAT);
  }

  @Example
  void nanInPaddingDoesNotLeak() {
    Model model =
        NetworkBuilder.features(2)
            .lengths()
            .recurrent(
                RecurrentStack.sru(1).withBothDirections().withFinalStates().withCellSequence())
            .build();
    Map<String, Tensor> inputs =
        Map.of(
            "input",
            Tensor.of(new float[] {1, 2, Float.NaN, Float.NaN}, 2, 1, 2),
            "lengths",
            Tensor.of(new int[] {1}, 1));
    assertThat(Agreement.REFERENCE.run(model, inputs).values())
        .hasSize(3)
        .allSatisfy(
            output -> assertThat(((Tensor) output).toDoubleArray()).doesNotContain(Double.NaN));
  }
}
