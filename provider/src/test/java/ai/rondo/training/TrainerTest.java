package ai.rondo.training;

import static ai.rondo.training.Nets.doubles;
import static ai.rondo.training.Probe.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.NonFiniteLossException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class TrainerTest {
  private static final Model NET = Nets.lstm(3, 1, 0);
  private static final TrainingOptions SGD =
      TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(0.1, 0));

  @Test
  void predictionsAreThoseOfTheSavedModel() {
    Trainer trainer =
        Trainer.of(
            Nets.lstm(4, 1, 0.5), TrainingOptions.of(Loss.meanSquaredError(), Optimizer.adam(0.1)));
    Map<String, Tensor> x = Nets.x(9, 4, 3);
    Map<String, Tensor> before = trainer.predict(x);
    Nets.step(trainer, 1);
    assertThat(trainer.predict(x))
        .isEqualTo(Session.open(trainer.model()).run(x))
        .isNotEqualTo(before);
  }

  @Test
  void theSavedModelComputesWhatTheTrainerDoes() {
    Trainer trainer =
        Trainer.of(NET, TrainingOptions.of(Loss.meanSquaredError(), Optimizer.adam(0.05)));
    double before = trainer.evaluate(Nets.x(1, 4, 3), Nets.y(1, 4, 3));
    for (int i = 0; i < 100; i++) {
      Nets.step(trainer, 1);
    }
    assertThat(trainer.evaluate(Nets.x(1, 4, 3), Nets.y(1, 4, 3))).isLessThan(before / 2);
    Model saved = trainer.model();
    assertThat(saved.graph().withInitializers(NET.graph().initializers())).isEqualTo(NET.graph());
    Tensor output = Session.open(ModelFiles.toBytes(saved)).run(Nets.x(2, 4, 3)).get("y");
    assertThat(trainer.evaluate(Nets.x(2, 4, 3), output)).isLessThan(1e-28);
  }

  @Test
  void accumulatedBatchesOfUnequalSizeActAsOne() {
    Trainer parts = Trainer.of(NET, SGD.withAccumulation(2));
    Map<String, Tensor> start = parts.parameters();
    Tensor x = Nets.x(1, 1, 5).get("x").reshape(5, 2);
    Tensor y = Nets.y(1, 5, 1);
    parts.step(Map.of("x", Nets.part(x, 0, 1).reshape(1, 1, 2)), Nets.part(y, 0, 1));
    assertThat(parts.parameters()).isEqualTo(start);
    parts.step(Map.of("x", Nets.part(x, 1, 5).reshape(1, 4, 2)), Nets.part(y, 1, 5));

    Trainer whole = Trainer.of(NET, SGD.withAccumulation(3));
    whole.step(Map.of("x", x.reshape(1, 5, 2)), y);
    whole.flush();
    assertThat(whole.parameters()).isNotEqualTo(start);
    assertClose(parts.parameters(), whole.parameters());
  }

  @Test
  void frozenWeightsStay() {
    Trainer trainer = Trainer.of(NET, SGD.withFrozen(List.of("rnn.*", "head.B")));
    Nets.step(trainer, 1);
    assertThat(trainer.parameters()).containsOnlyKeys("head.W");
    NET.graph()
        .initializers()
        .forEach(
            (name, value) ->
                assertThat(trainer.model().graph().initializers().get(name).equals(value))
                    .as(name)
                    .isEqualTo(!name.equals("head.W")));
  }

  @Test
  void dropoutFollowsTheSeedAndTheStepAndIsOffInEvaluation() {
    Model model = Nets.lstm(3, 1, 0.5);
    TrainingOptions still = TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(0, 0));
    Trainer trainer = Trainer.of(model, still.withSeed(1));
    double first = Nets.step(trainer, 1);
    assertThat(Nets.step(trainer, 1)).isNotEqualTo(first);
    assertThat(Nets.step(Trainer.of(model, still.withSeed(1)), 1)).isEqualTo(first);
    assertThat(Nets.step(Trainer.of(model, still.withSeed(2)), 1)).isNotEqualTo(first);
    assertThat(trainer.evaluate(Nets.x(1, 4, 3), Nets.y(1, 4, 3)))
        .isCloseTo(Nets.step(Trainer.of(NET, still), 1), within(1e-15));
  }

  @Test
  void theSavedModelHasNoDropoutLeftOn() {
    Sketch s = new Sketch(17, 1);
    Wire y =
        s.op(
            "Dropout",
            s.x(8).mul(s.constant(doubles(1, 2, 3, 4, 5, 6, 7, 8))),
            s.real(0.5),
            s.truth(true));
    Session saved = Session.open(Trainer.of(s.finish(List.of(y)), SGD).model());
    assertThat(saved.run(s.inputs).get("y0").toDoubleArray()).doesNotContain(0.0);
  }

  @Test
  void hiddenStateIsCarriedFromChunkToChunk() {
    Trainer trainer =
        Trainer.of(
            NET,
            TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(0, 0)).withCarriedState());
    Tensor x = Nets.x(1, 6, 2).get("x");
    Tensor y = Nets.y(1, 6, 2);
    double first = trainer.step(Map.of("x", Nets.part(x, 0, 3)), Nets.part(y, 0, 3));
    double second = trainer.step(Map.of("x", Nets.part(x, 3, 6)), Nets.part(y, 3, 6));
    assertThat((first + second) / 2).isCloseTo(trainer.evaluate(Map.of("x", x), y), within(1e-14));
    trainer.resetState();
    assertThat(trainer.step(Map.of("x", Nets.part(x, 0, 3)), Nets.part(y, 0, 3))).isEqualTo(first);
  }

  @Test
  void declaredStateIsCarriedButItsGradientIsCut() {
    GraphBuilder builder = new GraphBuilder("sum", 17);
    Wire x = builder.input(ValueInfo.tensor("x", ElementType.DOUBLE, "N", "1"));
    Wire state = builder.input(ValueInfo.tensor("h", ElementType.DOUBLE, "N", "1"));
    builder.output(
        x.matMul(builder.constant("w", doubles(1).reshape(1, 1))).add(state),
        ValueInfo.tensor("next", ElementType.DOUBLE, "N", "1"));
    Trainer trainer = Trainer.of(builder.buildModel(), SGD.withCarriedState(Map.of("next", "h")));
    Map<String, Tensor> ones = Map.of("x", doubles(1, 1).reshape(2, 1));
    // next = 1, so w = 1 − 0.1·2·1. Then next = 0.8 + 1, and w = 0.8 − 0.1·2·1.8.
    assertThat(trainer.step(ones, doubles(0, 0))).isEqualTo(1);
    assertThat(trainer.step(ones, doubles(0, 0))).isCloseTo(1.8 * 1.8, within(1e-12));
    assertClose(trainer.parameters(), Map.of("w", doubles(0.44)));
  }

  @Test
  void constantNodesAndBranchesAreTrainedInPlace() {
    Sketch s = new Sketch(17, 1);
    Wire x = s.given(doubles(1, 1));
    Function<GraphBuilder, Wire> branch =
        in ->
            in.op(
                "Mul",
                x,
                in.add(
                        Node.of("Constant", List.of(), List.of("w"))
                            .withAttribute("value", Attribute.of(doubles(1, 2))))
                    .get(0));
    Model model = s.finish(List.of(s.choose(true, branch, branch)));
    Trainer trainer =
        Trainer.of(model, TrainingOptions.of(Loss.meanSquaredError(), Optimizer.adamW(0.5, 0.1)));
    trainer.step(s.inputs, doubles(0, 0));

    assertThat(trainer.parameters()).hasSize(2);
    assertThat(trainer.model().graph().initializers()).isEmpty();
    Session saved = Session.open(ModelFiles.toBytes(trainer.model()));
    assertThat(saved.run(s.inputs).get("y0").toDoubleArray())
        .containsExactly(new double[] {0.45, 1.4}, within(1e-7));
    s.inputs.put("x1", Tensor.of(new boolean[] {false}));
    assertThat(saved.run(s.inputs).get("y0"))
        .as("the branch not taken, without decay")
        .isEqualTo(doubles(1, 2));
  }

  @Test
  void statisticsStayEvenIfStoredAsCopiesOfWeights() {
    Sketch s = new Sketch(17, 1);
    Wire ones = s.graph.constant("scale", doubles(1, 1));
    Wire zeros = s.graph.constant("bias", doubles(0, 0));
    Wire y =
        s.op(
            "BatchNormalization epsilon=0.0",
            s.given(doubles(1, 2).reshape(1, 2)),
            ones,
            zeros,
            zeros.apply("Identity"),
            ones.apply("Identity"));
    Trainer trainer = Trainer.of(s.finish(List.of(y)), SGD);
    trainer.step(s.inputs, doubles(0, 0));
    assertClose(
        trainer.parameters(), Map.of("scale", doubles(0.9, 0.6), "bias", doubles(-0.1, -0.2)));
    assertClose(Session.open(trainer.model()).run(s.inputs), Map.of("y0", doubles(0.8, 1)));
  }

  @Test
  void aBadBatchStopsTheRunAndChangesNothing() {
    Trainer trainer = Trainer.of(NET, SGD);
    Nets.step(trainer, 1);
    Map<String, Tensor> good = trainer.parameters();
    assertThatThrownBy(() -> trainer.step(Nets.x(1, 1, 1), doubles(Double.NaN)))
        .isInstanceOf(NonFiniteLossException.class)
        .hasMessage("at step 2, the loss is NaN; the weights are unchanged");
    assertThat(trainer.parameters()).isEqualTo(good);
    assertThat(trainer.steps()).isEqualTo(1);
  }

  @Test
  void anUpdateThatMakesTheLossOverflowIsUndone() {
    Sketch s = new Sketch(17, 1);
    Model model =
        s.finish(List.of(s.given(doubles(1, 1)).mul(s.constant(doubles(0, 0))).apply("Exp")));
    Trainer trainer = Trainer.of(model, SGD);
    trainer.step(s.inputs, doubles(1e4, 1e4));
    assertThatThrownBy(() -> trainer.step(s.inputs, doubles(1e4, 1e4)))
        .isInstanceOf(NonFiniteLossException.class)
        .hasMessageContaining("undone");
    assertThat(trainer.parameters().values()).containsExactly(doubles(0, 0));
  }

  @Test
  void threadsChangeNoBit() {
    List<Map<String, Tensor>> results = new ArrayList<>();
    for (int threads : new int[] {1, 3}) {
      Trainer trainer =
          Trainer.of(
              Nets.lstm(64, 1, 0.2),
              SGD.withSessionOptions(SessionOptions.defaults().withThreads(threads)));
      trainer.step(Nets.x(1, 20, 24), Nets.y(1, 20, 24));
      results.add(trainer.parameters());
    }
    assertThat(results.get(1)).isEqualTo(results.get(0));
  }

  @Test
  void memoryGrowsLinearlyWithTheSteps() {
    bytesOfFirstStep(1);
    assertThat((double) bytesOfFirstStep(2000) / bytesOfFirstStep(200)).isBetween(5.0, 11.0);
  }

  /** Everything that a new trainer's first step allocates: its workspace, and all garbage. */
  private static long bytesOfFirstStep(int steps) {
    Trainer trainer =
        Trainer.of(
            Nets.lstm(16, 1, 0.2),
            SGD.withSessionOptions(
                SessionOptions.defaults().withThreads(1).withVectorKernels(false)));
    Map<String, Tensor> x = Nets.x(1, steps, 4);
    Tensor y = Nets.y(1, steps, 4);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    trainer.step(x, y);
    return threads.getCurrentThreadAllocatedBytes() - before;
  }

  @Test
  void mistakesAreNamed() {
    Trainer trainer = Trainer.of(NET, SGD);
    Map<String, Runnable> mistakes =
        Map.of(
            "no weight to freeze matches \"enc*\"",
                () -> Trainer.of(NET, SGD.withFrozen(List.of("enc*"))),
            "nothing to train", () -> Trainer.of(NET, SGD.withFrozen(List.of("*"))),
            "no floating-point constant \"W\"",
                () -> Trainer.of(NET, SGD.withParameters(List.of("W"))),
            "no value \"z\"", () -> Trainer.of(NET, SGD.withOutput("z")),
            "\"h\" is not an input", () -> Trainer.of(NET, SGD.withCarriedState(Map.of("y", "h"))),
            "the target is double[3,4,1], expected [4,3,1]",
                () -> trainer.step(Nets.x(1, 4, 3), Nets.y(1, 3, 4)),
            "no input \"rnn.W\", expected one of [x]",
                () -> trainer.step(Map.of("rnn.W", doubles(1)), doubles(1)),
            "\"x\"", () -> trainer.step(Map.of(), doubles(1)),
            "the learning rate is NaN", () -> trainer.setLearningRate(Double.NaN),
            "the momentum is 1.0", () -> Optimizer.sgd(0.1, 1));
    mistakes.forEach(
        (message, mistake) ->
            assertThatThrownBy(mistake::run)
                .isInstanceOf(InvalidDataException.class)
                .hasMessageContaining(message));
  }
}
