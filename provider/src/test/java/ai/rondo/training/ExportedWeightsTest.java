package ai.rondo.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.graph.Model;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is trained in the files of PyTorch's two exporters. */
class ExportedWeightsTest {
  private static final TrainingOptions SGD =
      TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(0.1, 0));
  private static final Tensor TARGET = Sketch.uniform(new Random(1), -1, 1, 3, 2);
  private static final Tensor MATRIX = Sketch.uniform(new Random(2), -1, 1, 2, 2);

  private final Export export = new Export();

  private static List<String> verdicts(WeightPlan plan) {
    return plan.entries().stream()
        .map(entry -> entry.name() + ": " + entry.reason().orElse("trained"))
        .toList();
  }

  private Trainer stepped(Model model, TrainingOptions options) {
    Trainer trainer = Trainer.of(model, options);
    trainer.step(export.sketch.inputs, TARGET);
    return trainer;
  }

  private Model listed() {
    export.lists("PARAMETER", "gain", "nu", "fc.weight").lists("BUFFER", "projection");
    Wire y = export.x.mul(export.tensor("gain")).matMul(export.tensor("projection", 2, 2));
    y =
        y.mul(
            export.folded("exp_1", "['exp', 'neg', 'nu']", Tensor.of(new double[] {0.9, 0.8}, 2)));
    y = y.matMul(export.folded("val_3", "['fc.weight']", MATRIX));
    return export.finish(y.add(export.tensor("val_4")));
  }

  @Test
  void theExportersListDecides() {
    Model model = listed();
    assertThat(verdicts(WeightPlan.of(model)))
        .containsExactly(
            "gain: trained",
            "projection: a buffer in the exporter's list",
            "exp_1: folded from nu through exp, neg",
            "val_3: trained");
    assertThat(WeightPlan.of(model).settings()).containsExactly("val_4");
    Trainer trainer = stepped(model, SGD);
    assertThat(Gradients.weightsOf(model)).containsExactlyElementsOf(trainer.parameters().keySet());
    Model saved = ModelFiles.read(ModelFiles.toBytes(trainer.model()));
    assertThat(verdicts(WeightPlan.of(saved))).isEqualTo(verdicts(trainer.plan()));
  }

  @Test
  void eachVerdictCanBeOverruled() {
    Model model = listed();
    TrainingOptions options =
        SGD.withUnfrozen(List.of("proj*", "nu", "val_4")).withFrozen(List.of("fc.weight"));
    assertThat(stepped(model, options).parameters())
        .containsOnlyKeys("gain", "projection", "exp_1", "val_4");
    assertThatThrownBy(() -> Trainer.of(model, SGD.withUnfrozen(List.of("none"))))
        .hasMessageContaining("no weight to unfreeze matches \"none\"");
  }

  @Test
  void aLostParameterStopsTrainingButNotARunThatBeganWithoutIt(@TempDir Path folder) {
    export.lists("PARAMETER", "fc.weight", "norm.weight");
    Model model = export.finish(export.x.matMul(export.tensor("fc.weight", 2, 2)));
    assertThatThrownBy(() -> stepped(model, SGD))
        .hasMessageContaining(
            "lists the parameters [norm.weight], but its graph no longer has them");
    assertThat(stepped(model, SGD.withFrozen(List.of("norm"))).parameters())
        .containsOnlyKeys("fc.weight");

    Trainer earlier = stepped(model, SGD.withParameters(List.of("fc.weight")));
    earlier.saveCheckpoint(folder.resolve("c"));
    Trainer resumed = Trainer.of(model, SGD);
    resumed.restoreCheckpoint(folder.resolve("c"));
    assertThat(resumed.step(export.sketch.inputs, TARGET))
        .isEqualTo(earlier.step(export.sketch.inputs, TARGET));
  }

  @Test
  void theCallsTellAClonedLayerFromATiedOne() {
    export.lists("PARAMETER", "a.weight", "clone.weight", "tied.weight", "gain");
    Wire weight = export.sketch.graph.constant("a.weight", MATRIX);
    Wire gain = export.tensor("gain");
    Wire y = export.call("a", "linear(%x0, %a_weight)", "MatMul", export.x, weight);
    y = export.call("clone", "linear(%y, %clone_weight)", "MatMul", y, weight);
    y = export.call("tied", "linear(%y, %a_weight)", "MatMul", y, weight);
    y = export.call("", "mul(%y, %gain)", "Mul", y, gain);
    // This number is written in the code, and only happens to equal the gain.
    y = y.add(export.call("", "mul(%x0, 0.7)", "Mul", export.x, gain));
    Trainer trainer = stepped(export.finish(y), SGD);
    assertThat(trainer.parameters()).containsOnlyKeys("a.weight", "clone.weight", "gain");
    assertThat(trainer.parameters().get("a.weight"))
        .isNotEqualTo(trainer.parameters().get("clone.weight"));
    assertThat(trainer.plan().settings()).hasSize(1);
    assertThat(WeightPlan.of(trainer.model()).warnings()).isEmpty();
  }

  @Test
  void aStateThatWasFoldedForEachRowLearnsAsOne() {
    export.lists("PARAMETER", "h0");
    Tensor rows = Tensor.of(new double[] {1, 2, 1, 2, 1, 2}, 3, 2);
    Model model = export.finish(export.x.add(export.folded("expand", "['h0', 'val_1']", rows)));
    assertThat(stepped(model, SGD).parameters().get("h0").shape()).containsExactly(1, 2);
  }

  @Test
  void theNumberThatFillsAStateIsNoWeight() {
    Wire zeros = export.sketch.real(0).apply("Expand", export.sketch.ints(1, 3, 2));
    Wire state = zeros.apply("Gather", export.sketch.integer(0));
    WeightPlan plan =
        WeightPlan.of(export.finish(export.x.add(state).matMul(export.tensor("w", 2, 2))));
    assertThat(verdicts(plan)).containsExactly("w: trained");
    assertThat(plan.settings()).hasSize(1);
  }

  @Test
  void thePaddingRowIsTheOneThatTheCallNames() {
    export.lists("PARAMETER", "embed.weight");
    Tensor table = Tensor.of(new double[] {0, 0, 1, 2, 3, 4}, 3, 2);
    Wire y =
        export.call(
            "embed",
            "embedding(%embed_weight, %tokens, 2)",
            "Gather",
            export.sketch.graph.constant("embed.weight", table),
            export.sketch.ints(0, 1, 2));
    double[] after =
        stepped(export.finish(y), SGD).parameters().get("embed.weight").toDoubleArray();
    assertThat(after).endsWith(3, 4).doesNotContain(0);
  }

  @Test
  void theOlderExportersNamesTellWhatWasLearned() {
    Wire y = export.x.div(export.tensor("scale", 2)).add(export.tensor("pos_embedding", 3, 2));
    y = y.matMul(export.tensor("onnx::MatMul_5", 2, 2)).mul(export.tensor("nu", 2).apply("Exp"));
    y = y.add(export.x.mul(export.tensor("skip"))).mul(export.tensor("y_std", 2));
    y = y.add(export.tensor("/Constant_2_output_0", 2)).mul(export.tensor("onnx::Mul_7"));
    WeightPlan plan = WeightPlan.of(export.finish(y));
    assertThat(verdicts(plan))
        .containsExactly(
            "scale: the mean or scale of an input",
            "pos_embedding: trained",
            "onnx::MatMul_5: trained",
            "nu: trained",
            "skip: trained",
            "y_std: named as a buffer is",
            "/Constant_2_output_0: a constant of the module's code");
    assertThat(plan.settings()).containsExactly("onnx::Mul_7");
  }

  @Test
  void anIdentityIsACloneUnlessTheModuleIsCalledAgainOrSharesOneMatrix() {
    Wire weight = export.sketch.graph.constant("onnx::MatMul_1", MATRIX);
    Wire bias = export.tensor("a.bias", 2);
    Wire y = export.node("a", "MatMul", export.x, weight).add(bias);
    y = export.node("a_1", "MatMul", y, export.identity(weight, "onnx::MatMul_2")).add(bias);
    y = export.node("clone", "MatMul", y, export.identity(weight, "onnx::MatMul_3"));
    y = y.add(export.identity(bias, "clone.bias"));
    y = export.node("shared", "MatMul", y, export.identity(weight, "onnx::MatMul_4"));
    Model model = export.finish(y.add(export.tensor("shared.bias", 2)));
    assertThat(stepped(model, SGD).parameters())
        .containsOnlyKeys(
            "onnx::MatMul_1", "a.bias", "onnx::MatMul_3", "clone.bias", "shared.bias");
    List<String> weights = Gradients.weightsOf(model);
    assertThat(
            Gradients.of(model, List.of("y0"), weights)
                .compute(export.sketch.inputs, Map.of("y0", TARGET)))
        .containsOnlyKeys(weights);
  }

  @Test
  void withoutACallTheMetadataStillTellsModulesApart() {
    Wire zeros = export.sketch.graph.constant("val_1", Tensor.of(new double[2], 2));
    Wire y = export.x;
    for (String module : List.of("net.cell", "net.cell", "net.head")) {
      y = export.call(module, "add()", "Add", y, zeros);
    }
    assertThat(verdicts(Trainer.of(export.finish(y), SGD.withFrozen(List.of("net.cell.*"))).plan()))
        .containsExactly("val_1: as asked", "net.head.bias: trained");
  }
}
