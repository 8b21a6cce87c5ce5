package ai.rondo;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.LocalFunction;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stored hidden states depend on what a model computes, not on how it is written or rewritten. */
class StoredStateTest {
  /** The snapshot of {@link #plain} after one step on {@link #X}. Every release must restore it. */
  private static final String VERSION_1 =
      "524e445300000001649f6cd071499af053b631a873f3966b225c2f5eb343f7084d888c970419f45b"
          + "0000000200000001000000030000000100000001000000013fa00000"
          + "00000001000000030000000100000001000000013f10000059244183";

  private static final Map<String, Tensor> X = Map.of("x", Tensor.of(new float[] {1, 2}, 2, 1, 1));
  private static final Tensor A = Tensor.of(new float[] {0.5f}, 1, 1, 1);
  private static final Tensor B = Tensor.of(new float[] {0.25f}, 1, 1, 1);

  private static Node rnn(String x, String weight, String y) {
    return Node.of("RNN", List.of(x, weight, weight), List.of(y))
        .withAttribute("activations", Attribute.texts("Relu"))
        .withAttribute("hidden_size", Attribute.of(1));
  }

  private static Model model(Map<String, Tensor> initializers, Node... nodes) {
    return Model.of(
        new Graph(
            "net",
            List.of(ValueInfo.tensor("x", FLOAT, "T", "N", "1")),
            List.of(ValueInfo.undeclared("y")),
            initializers,
            List.of(nodes),
            Extras.none()),
        17);
  }

  /** Two recurrent nodes side by side, whose states have one shape. */
  private static Model plain() {
    return model(
        Map.of("a", A, "b", B),
        rnn("x", "a", "p"),
        rnn("x", "b", "q"),
        Node.of("Sub", List.of("p", "q"), List.of("y")));
  }

  /**
   * The same in another order, with a function, a Constant node, and a name that a state would get.
   */
  private static Model rewritten() {
    LocalFunction layer =
        new LocalFunction(
            "local",
            "Layer",
            "",
            List.of("in", "w"),
            List.of("out"),
            List.of(),
            Map.of(),
            List.of(rnn("in", "w", "out")),
            Map.of("", 17),
            Extras.none());
    return model(
            Map.of("b", B),
            rnn("x", "b", "state_h_0"),
            Node.of("Sub", List.of("first", "state_h_0"), List.of("y")),
            Node.of("local::Layer", List.of("x", "a"), List.of("first")),
            Node.of("Constant", List.of(), List.of("a")).withAttribute("value", Attribute.of(A)))
        .withOpset("local", 1)
        .withFunctions(List.of(layer));
  }

  @Test
  void aSnapshotFitsTheSameModelHoweverItIsWritten() {
    SessionStream stream = Session.open(plain()).stream();
    stream.step(X);

    SessionStream restored = Session.open(rewritten()).stream();
    restored.restore(HexFormat.of().parseHex(VERSION_1));
    assertThat(restored.step(X)).isEqualTo(stream.step(X));
  }

  @Test
  void aCheckpointFitsTheSameModelHoweverItIsWritten(@TempDir Path folder) {
    TrainingOptions options =
        TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(0.01, 0)).withCarriedState();
    Tensor target = Tensor.zeros(FLOAT, 2);
    Trainer trainer = Trainer.of(plain(), options);
    trainer.step(X, target);
    trainer.saveCheckpoint(folder.resolve("run"));
    Trainer resumed = Trainer.of(rewritten(), options);
    resumed.restoreCheckpoint(folder.resolve("run"));
    assertThat(resumed.step(X, target)).isEqualTo(trainer.step(X, target));
  }
}
