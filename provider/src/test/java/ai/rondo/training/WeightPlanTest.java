package ai.rondo.training;

import static ai.rondo.training.Nets.doubles;
import static ai.rondo.training.Nets.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which constants are trained, tied and frozen. */
class WeightPlanTest {
  private static final TrainingOptions SGD =
      TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(0.1, 0));
  private static final Tensor TABLE = doubles(0, 0, 0.5, -1, 0.25, 2).reshape(3, 2);
  private static final Tensor TRANSPOSED = doubles(0, 0.5, 0.25, 0, -1, 2).reshape(2, 3);
  private static final Map<String, Tensor> TOKENS = Map.of("x0", longs(1, 0, 2));
  private static final Tensor TARGET = Sketch.uniform(new Random(1), -1, 1, 3, 3);

  private static Wire named(Sketch s, String name, String operator, Wire... operands) {
    List<String> inputs = Arrays.stream(operands).map(Wire::name).toList();
    return s.graph
        .add(Node.of(operator, inputs, List.of(s.graph.freshName("value"))).withName(name))
        .get(0);
  }

  /** Returns an embedding and a head, which is its transposed copy or its Transpose. */
  private static Model languageModel(boolean copied) {
    Sketch s = new Sketch(17, 0);
    Wire table = s.graph.constant("embed.weight", TABLE);
    Wire h = named(s, "/embed/Gather", "Gather", table, s.given(longs(0)));
    h = named(s, "/net/net.0/Add", "Add", h, s.graph.constant("onnx::Add_7", doubles(0.5, 0.75)));
    Wire head = copied ? s.graph.constant("onnx::MatMul_9", TRANSPOSED) : table.transpose(1, 0);
    return s.finish(List.of(named(s, "/fc/MatMul", "MatMul", h, head)));
  }

  private static Trainer trained(Model model, TrainingOptions options) {
    Trainer trainer = Trainer.of(model, options);
    trainer.step(TOKENS, TARGET);
    trainer.step(TOKENS, TARGET);
    return trainer;
  }

  private static List<String> listing(WeightPlan plan) {
    return plan.entries().stream().map(Object::toString).toList();
  }

  @Test
  void copiesLearnAsOneAndAreSavedAlike() {
    TrainingOptions options = SGD.withClipNorm(0.5).withUnfrozen(List.of("embed"));
    Trainer copied = trained(languageModel(true), options);
    Trainer shared = trained(languageModel(false), options);
    assertThat(listing(copied.plan()))
        .containsExactly(
            "embed.weight[3, 2] trained, tied to [onnx::MatMul_9]", "onnx::Add_7[2] trained");
    Probe.assertClose(copied.parameters(), shared.parameters());
    Probe.assertClose(Session.open(copied.model()).run(TOKENS), shared.predict(TOKENS));
    assertThat(listing(WeightPlan.of(copied.model()))).isEqualTo(listing(copied.plan()));
  }

  @Test
  void aCheckpointWithItsCopiesApartResumesThatWay(@TempDir Path folder) {
    Trainer apart = trained(languageModel(true), SGD.withTying(false));
    assertThat(apart.parameters()).hasSize(3);
    apart.saveCheckpoint(folder.resolve("apart"));
    Trainer resumed = Trainer.of(languageModel(true), SGD);
    resumed.restoreCheckpoint(folder.resolve("apart"));
    assertThat(resumed.step(TOKENS, TARGET)).isEqualTo(apart.step(TOKENS, TARGET));
    assertThat(resumed.parameters()).isEqualTo(apart.parameters());
    assertThat(resumed.plan().warnings()).anyMatch(text -> text.contains("tied no copies"));

    trained(languageModel(true), SGD).saveCheckpoint(folder.resolve("tied"));
    assertThatThrownBy(() -> apart.restoreCheckpoint(folder.resolve("tied")))
        .hasMessageContaining("other weights frozen or tied");
  }

  @Test
  void modulePathsFreezeRenamedWeights() {
    Function<String, Set<String>> left =
        pattern ->
            Trainer.of(languageModel(true), SGD.withTying(false).withFrozen(List.of(pattern)))
                .parameters()
                .keySet();
    for (String pattern : List.of("fc.*", "fc", "fc.weight")) {
      assertThat(left.apply(pattern)).containsExactly("embed.weight", "onnx::Add_7");
    }
    assertThat(left.apply("net.0.bias")).containsExactly("embed.weight", "onnx::MatMul_9");
    assertThat(Trainer.of(languageModel(true), SGD.withFrozen(List.of("fc.*"))).parameters())
        .containsOnlyKeys("onnx::Add_7");
    assertThatThrownBy(() -> left.apply("head.*"))
        .hasMessageEndingWith("in the modules [embed, net.0, fc]");
  }

  @Test
  void aPaddingRowLearnsOnlyThroughATiedHead() {
    Function<TrainingOptions, double[]> table =
        options ->
            trained(languageModel(true), options).parameters().get("embed.weight").toDoubleArray();
    TrainingOptions apart = SGD.withTying(false);
    assertThat(table.apply(apart)).startsWith(0, 0).isNotEqualTo(TABLE.toDoubleArray());
    assertThat(table.apply(apart.withUnfrozen(List.of("embed")))).doesNotContain(0);
    assertThat(table.apply(SGD))
        .doesNotContain(0)
        .isNotEqualTo(table.apply(SGD.withUnfrozen(List.of("embed"))));
    assertThat(table.apply(SGD.withPaddingRowsKept())).startsWith(0, 0);
    assertThat(WeightPlan.of(languageModel(true)).entries().get(0).paddingRows())
        .containsExactly(0);
  }

  @Test
  void defaultsStayApartHoweverTheyWereStored() {
    Sketch s = new Sketch(17, 0);
    Wire first = s.graph.constant("first", doubles(0, 0));
    Wire second = s.graph.add(Node.of("Identity", List.of("first"), List.of("second"))).get(0);
    Wire third = s.graph.constant("third", doubles(0, 0));
    Wire y = s.given(doubles(0, 0)).add(first).mul(s.real(2)).add(second).mul(s.real(2)).add(third);
    Trainer trainer = Trainer.of(s.finish(List.of(y)), SGD);
    trainer.step(s.inputs, doubles(1, 0));
    Probe.assertClose(
        trainer.parameters(),
        Map.of("first", doubles(0.4, 0), "second", doubles(0.2, 0), "third", doubles(0.1, 0)));
    Probe.assertClose(Session.open(trainer.model()).run(s.inputs), Map.of("y0", doubles(2.1, 0)));
  }

  @Test
  void constantsThatLookComputedStayFixed() {
    int n = 16;
    double[] basis = new double[n * n];
    Arrays.setAll(
        basis,
        i -> Math.sin(2 * Math.PI * (i % n) * Math.floorDiv(i, n) / n + (i % 2) * Math.PI / 2));
    double[] bank = new double[n * 2];
    Arrays.setAll(bank, i -> Math.max(0, 3 - Math.abs(i / 2 - 4 - 6 * (i % 2))));
    Sketch s = new Sketch(17, 0);
    Wire y =
        s.x(1, n)
            .sub(s.graph.constant("mean", Sketch.uniform(s.random, -1, 1, n)))
            .matMul(s.graph.constant("basis", Tensor.of(basis, n, n)))
            .matMul(s.graph.constant("bank", Tensor.of(bank, n, 2)))
            .div(s.graph.constant("deviation", doubles(1.5, 2)))
            .matMul(s.graph.constant("weight", Sketch.uniform(s.random, -1, 1, 2, n)))
            .mul(s.graph.constant("nearOne", Sketch.uniform(s.random, 1, 1.0001, n)));
    Model model = s.finish(List.of(y));
    assertThat(WeightPlan.of(model).entries())
        .map(entry -> entry.name() + ": " + entry.reason().orElse("trained"))
        .containsExactly(
            "mean: the mean or scale of an input",
            "basis: a Fourier basis",
            "bank: a filter bank",
            "deviation: the mean or scale of an input",
            "weight: trained",
            "nearOne: trained");
  }

  @Test
  void aGainAfterANormalisationIsLearnedAndPositionsAreNot() {
    Sketch s = new Sketch(17, 0);
    Wire x = s.x(2, 2);
    Tensor positions = doubles(0, 1, Math.sin(1), Math.cos(1)).reshape(2, 2);
    Wire y =
        x.sub(s.axes("ReduceMean", x, 1))
            .mul(s.graph.constant("g", doubles(1.5, 2)))
            .matMul(s.graph.constant("w", Sketch.uniform(s.random, -1, 1, 2, 2)))
            .add(s.graph.constant("p", positions));
    assertThat(Gradients.weightsOf(s.finish(List.of(y)))).containsExactly("g", "w");
  }
}
