package ai.rondo.training;

import static ai.rondo.training.Nets.doubles;
import static ai.rondo.training.Nets.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.onnx.RawFields;
import ai.rondo.tensor.Tensor;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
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
    Trainer copied = trained(languageModel(true), SGD.withClipNorm(0.5));
    Trainer shared = trained(languageModel(false), SGD.withClipNorm(0.5));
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
  void aPaddingRowCanStayZero() {
    Trainer free = trained(languageModel(true), SGD);
    assertThat(free.plan().warnings()).singleElement().asString().contains("zero rows [0]");
    assertThat(free.parameters().get("embed.weight").toDoubleArray()[0]).isNotZero();
    Trainer kept = trained(languageModel(true), SGD.withPaddingRowsKept());
    assertThat(kept.plan().warnings()).isEmpty();
    assertThat(kept.parameters().get("embed.weight")).isNotEqualTo(TABLE);
    assertThat(kept.parameters().get("embed.weight").toDoubleArray()).startsWith(0, 0);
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

  /** Adds a bias as PyTorch's dynamo exporter does: the module is in the node's metadata. */
  private static Wire biased(Sketch s, Wire x, Wire bias, String module) throws IOException {
    ByteString.Output entry = ByteString.newOutput();
    CodedOutputStream out = CodedOutputStream.newInstance(entry);
    out.writeString(1, "pkg.torch.onnx.name_scopes");
    out.writeString(2, "['', 'net', '" + module + "', 'linear_3']");
    out.flush();
    // Field 9 of a node, and the length of its content.
    ByteString field = ByteString.copyFrom(new byte[] {9 << 3 | 2, (byte) entry.size()});
    RawFields extras = new RawFields(field.concat(entry.toByteString()), Map.of(), List.of());
    List<String> inputs = List.of(x.name(), bias.name());
    List<String> outputs = List.of(s.graph.freshName("sum"));
    return s.graph.add(new Node("node", "", "Add", "", inputs, outputs, Map.of(), extras)).get(0);
  }

  @Test
  void metadataTellsModulesApart() throws IOException {
    Sketch s = new Sketch(17, 0);
    Wire zeros = s.graph.constant("val_1", doubles(0, 0));
    Wire y = s.x(2);
    for (String module : List.of("net.cell", "net.cell", "net.head")) {
      y = biased(s, y, zeros, module);
    }
    Trainer trainer = Trainer.of(s.finish(List.of(y)), SGD.withFrozen(List.of("net.cell.*")));
    assertThat(listing(trainer.plan()))
        .containsExactly("val_1[2] frozen", "net.head.bias[2] trained");
  }

  @Test
  void constantsThatLookFixedAreWarnedOf() {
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
            .add(s.graph.constant("bias", Sketch.uniform(s.random, -1, 1, n)));
    Model model = s.finish(List.of(y));
    assertThat(WeightPlan.of(model).warnings())
        .map(text -> text.substring(0, text.indexOf(',')))
        .containsExactly(
            "\"mean\" looks like the mean or scale of an input",
            "\"basis\" looks like a Fourier basis",
            "\"bank\" looks like a filter bank",
            "\"deviation\" looks like the mean or scale of an input");
    List<String> fixed = List.of("mean", "basis", "bank", "deviation");
    assertThat(Trainer.of(model, SGD.withFrozen(fixed)).plan().warnings()).isEmpty();
  }
}
