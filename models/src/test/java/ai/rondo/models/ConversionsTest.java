package ai.rondo.models;

import static ai.rondo.models.Fixtures.assertClose;
import static ai.rondo.models.Fixtures.operators;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Extras;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.LocalFunction;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConversionsTest {
  private final Fixtures fixtures = new Fixtures();

  private static void assertSameOutputs(Model after, Model before, Map<String, Tensor> inputs) {
    Map<String, Tensor> outputs = Session.open(ModelFiles.toBytes(after)).run(inputs);
    Session.open(before)
        .run(inputs)
        .forEach((name, expected) -> assertClose(outputs.get(name), expected));
  }

  private static Wire norm(GraphBuilder builder, Wire v, long... axes) {
    return builder.opset() < 18
        ? v.apply("ReduceL2", Map.of("axes", Attribute.ints(axes)))
        : v.apply("Abs").apply("ReduceL2", builder.ints(axes));
  }

  private static Model finish(GraphBuilder builder, Wire... outputs) {
    for (Wire output : outputs) {
      builder.output(output, ValueInfo.undeclared(output.name()));
    }
    return builder.buildModel();
  }

  @ParameterizedTest
  @CsvSource({"13, false, 0", "17, true, 1", "18, false, 2", "20, true, 0"})
  void fusesBothExportersPatterns(int opset, boolean dynamo, int axis) {
    GraphBuilder builder = new GraphBuilder("pattern", opset);
    int[] gains = {1, 1, 1};
    gains[axis] = 3 + axis;
    Wire v = builder.constant("v", fixtures.random(3, 4, 5));
    Wire g = builder.constant("g", fixtures.random(gains));
    Wire norm = norm(builder, v, (axis + 1) % 3, (axis + 2) % 3 - 3);
    Model model = finish(builder, dynamo ? v.mul(g.div(norm)) : v.div(norm).mul(g));

    Model fused = Conversions.fuseWeightNorm(model);

    assertThat(operators(fused)).containsExactly("ai.rondo::WeightNorm");
    assertThat(fused.graph().initializers()).containsOnlyKeys("v", "g");
    assertThat(fused.functions()).hasSize(1);
    assertSameOutputs(fused, model, Map.of());
  }

  @Test
  void fusesTheNormOfAWholeTensorAndKeepsItForOtherReaders() {
    GraphBuilder builder = new GraphBuilder("shared", 17);
    Wire v = builder.constant("v", fixtures.random(3, 4));
    Wire norm = v.apply("ReduceL2", Map.of("keepdims", Attribute.of(0)));
    Model model = finish(builder, builder.constant("g", fixtures.random()).mul(v.div(norm)), norm);

    assertThat(operators(Conversions.fuseWeightNorm(model)))
        .containsExactly("ReduceL2", "ai.rondo::WeightNorm");
    assertSameOutputs(Conversions.fuseWeightNorm(model), model, Map.of());
  }

  @Test
  void fusesTheNormsThatDynamoTakesOfAReshapedWeight() {
    GraphBuilder builder = new GraphBuilder("reshaped", 20);
    Map<String, Attribute> dropAxes = Map.of("keepdims", Attribute.of(0));
    Wire v = builder.constant("v", fixtures.random(3, 4, 5));
    Wire whole = v.reshape(-1).apply("ReduceL2", dropAxes);
    Wire inner =
        v.transpose(1, 0, 2)
            .reshape(4, -1)
            .apply("ReduceL2", dropAxes, builder.ints(1).reshape(-1))
            .reshape(4, 1, 1)
            .transpose(1, 0, 2);
    Model model =
        finish(
            builder,
            v.mul(builder.constant("gain", fixtures.random()).div(whole)),
            v.mul(builder.constant("gains", fixtures.random(1, 4, 1)).div(inner)));

    Model fused = Conversions.fuseWeightNorm(model);

    assertThat(operators(fused)).containsExactly("ai.rondo::WeightNorm", "ai.rondo::WeightNorm");
    assertThat(fused.graph().initializers()).containsOnlyKeys("v", "gain", "gains");
    assertSameOutputs(fused, model, Map.of());
  }

  @Test
  void leavesLookalikesAlone() {
    GraphBuilder builder = new GraphBuilder("lookalikes", 17);
    Wire v = builder.constant("v", fixtures.random(3, 3));
    Wire g = builder.constant("g", fixtures.random(3, 1));
    Wire other = builder.constant("other", fixtures.random(3, 3));
    Model model =
        finish(
            builder,
            v.div(norm(builder, v, 1)).mul(builder.constant("perColumn", fixtures.random(3))),
            v.div(norm(builder, v, 0)).mul(g),
            v.div(norm(builder, other, 1)).mul(g),
            v.div(norm(builder, v, 1)).mul(v),
            v.div(
                    v.apply(
                        "ReduceL2", Map.of("axes", Attribute.ints(1), "keepdims", Attribute.of(0))))
                .mul(g));

    assertThat(Conversions.fuseWeightNorm(model)).isEqualTo(model);
  }

  @Test
  void foldingComputesWeightNormAndDropsItsFunction() {
    Model model =
        NetworkBuilder.features(3)
            .recurrent(RecurrentStack.sru(3).withLayers(2))
            .weightNorm("rnn.l0.W")
            .build();
    assertThat(model.functions())
        .map(LocalFunction::name)
        .containsExactly("WeightNorm", "SRU", "SRU");

    Model folded = Conversions.foldConstants(model);

    assertThat(operators(folded)).doesNotContain("ai.rondo::WeightNorm");
    assertThat(folded.functions()).map(LocalFunction::name).containsOnly("SRU");
    assertSameOutputs(folded, model, Map.of("input", fixtures.random(4, 2, 3)));
  }

  @Test
  void everyRewriteKeepsNamesAndMetadata() {
    Metadata metadata = new Metadata("maker", "2", "what it does", Map.of("licence", "CC0"));
    Model model =
        NetworkBuilder.features(3)
            .recurrent(RecurrentStack.sru(2).withInitialStates().withFinalStates())
            .build()
            .withMetadata(metadata);
    for (Model result :
        List.of(
            Conversions.portable(model),
            Conversions.fuseWeightNorm(model),
            Conversions.foldConstants(model))) {
      assertThat(result.metadata()).isEqualTo(metadata);
      assertThat(result.graph().inputs()).isEqualTo(model.graph().inputs());
      assertThat(result.graph().outputs()).isEqualTo(model.graph().outputs());
      assertThat(result.graph().nodes()).map(Node::name).contains("rnn.l0");
    }
    assertThat(Conversions.withPortableFunctions(model)).isEqualTo(model);
    assertThat(Conversions.portable(model).opsets()).containsOnlyKeys("");
    assertThat(Conversions.portable(model).functions()).isEmpty();
  }

  @Test
  void lowersNodesInsideAFunctionWhoseAttributesTheCallerGives() {
    Node sru =
        Node.of("ai.rondo::SRU", List.of("x", "w"), List.of("y"))
            .withAttribute("hidden_size", new Attribute.Reference("size", 2));
    LocalFunction layer =
        new LocalFunction(
            "mine",
            "Layer",
            "",
            List.of("x", "w"),
            List.of("y"),
            List.of("size"),
            Map.of(),
            List.of(sru),
            Map.of("ai.rondo", 1),
            Extras.none());
    GraphBuilder builder = new GraphBuilder("caller", 17);
    Wire x = builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "T", "N", "2"));
    Model model =
        finish(
                builder,
                x.apply(
                    "mine::Layer",
                    Map.of("size", Attribute.of(2)),
                    builder.constant("w", fixtures.random(1, 6, 2))))
            .withFunctions(List.of(layer));

    assertThat(operators(Conversions.portable(model)))
        .contains("Scan")
        .noneMatch(operator -> operator.contains("::"));
    assertSameOutputs(Conversions.portable(model), model, Map.of("x", fixtures.random(3, 2, 2)));
  }

  @Test
  void refusesWhatHasNoForm() {
    GraphBuilder builder = new GraphBuilder("gradient", 17);
    Wire v = builder.constant("v", fixtures.random(1, 6, 2));
    GraphBuilder odd = builder.subgraph("odd");
    assertThatThrownBy(
            () -> Conversions.portable(finish(builder, v.apply("ai.rondo::WeightNormGrad", v))))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("WeightNormGrad");
    Wire w = odd.constant("w", fixtures.random(1, 6, 2));
    assertThatThrownBy(
            () ->
                Conversions.portable(
                    finish(odd, w.apply("ai.rondo::SRU", Map.of("clip", Attribute.of(1f)), w))))
        .isInstanceOf(InvalidModelException.class)
        .hasMessageContainingAll("SRU", "clip");
  }
}
