package ai.rondo.streams;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.cells.Cells;
import ai.rondo.internal.compile.ConstantFolder;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.load.Pipeline;
import ai.rondo.io.ModelFiles;
import ai.rondo.streams.SpelledCell.Kind;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded cells in every spelling, held against the same nodes run as they are written. */
class RaisedCellsTest {
  private static final int SEEDS = Integer.getInteger("rondo.cells", 12);

  /** Rondo rewrites nothing in a model once a standard operator has been replaced. */
  private static final SessionOptions AS_WRITTEN =
      SessionOptions.defaults().withOperator("", "Celu", 12, node -> inputs -> inputs);

  /** A network of one or two layers, with all its outputs {@code y} and a final state {@code h}. */
  private record Network(Model model, List<String> nodes, boolean backward, int rows) {
    static Network of(Spelling spelling, int seed, boolean nearMiss) {
      Random random = new Random(seed * 7919L + spelling.name().hashCode());
      int rows = 1 + random.nextInt(3);
      boolean backward = random.nextInt(4) == 0;
      String steps = spelling == Spelling.UNROLLED ? "" + Spelling.STEPS : "T";
      Layers out =
          new Layers(
              random,
              List.of(11, 13, 18).get(random.nextInt(3)),
              random.nextBoolean() ? "N" : "" + rows,
              steps,
              "4");
      List<SpelledCell> cells = new ArrayList<>();
      List<Wire> initial = new ArrayList<>();
      for (int layer = random.nextInt(2); layer >= 0; layer--) {
        SpelledCell cell =
            new SpelledCell(out, random, List.of(Kind.values()).get((seed + layer) % 4), nearMiss);
        cells.add(cell);
        for (int i = 0; i < cell.stateCount(); i++) {
          Wire shape = out.concat(0, out.dimension(out.x, 0), out.graph().ints(Layers.WIDTH));
          initial.add(
              random.nextBoolean()
                  ? out.filled(shape, 0, FLOAT)
                  : out.expand(out.weights(Layers.WIDTH), shape));
        }
      }
      Wire head = random.nextBoolean() ? out.weights(Layers.WIDTH, Layers.WIDTH) : null;
      List<Wire> results =
          spelling.write(
              out,
              out.x.transpose(1, 0, 2),
              initial,
              backward,
              (body, x, states) -> {
                List<Wire> next = new ArrayList<>();
                Wire y = head == null ? x : x.tanh();
                for (SpelledCell cell : cells) {
                  int count = cell.stateCount();
                  List<Wire> step =
                      cell.step(body, y, states.subList(next.size(), next.size() + count));
                  next.addAll(step.subList(0, count));
                  y = step.get(count);
                }
                return Spelling.with(next, head == null ? y : y.matMul(head));
              });
      out.graph().output(results.get(initial.size()).transpose(1, 0, 2), ValueInfo.undeclared("y"));
      out.graph().output(results.get(initial.size() - 1), ValueInfo.undeclared("h"));
      return new Network(
          out.graph().buildModel(),
          cells.stream().map(SpelledCell::operator).toList(),
          backward,
          rows);
    }

    Map<String, Tensor> inputs(int steps) {
      return Map.of("x", Feeding.random(new Random(steps), rows, steps, Layers.WIDTH));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aStandardCellBecomesOneNode(Spelling spelling) {
    for (int seed = 0; seed < SEEDS; seed++) {
      Network network = Network.of(spelling, seed, false);
      Model file = Cells.forFile(network.model);
      assertThat(recurrences(file)).as("seed " + seed).isEqualTo(network.nodes);
      assertThat(recurrences(raised(network.model))).isEqualTo(network.nodes);
      Map<String, Tensor> inputs = network.inputs(Spelling.STEPS);
      Map<String, Tensor> expected = Session.open(network.model, AS_WRITTEN).run(inputs);
      assertClose(Session.open(network.model).run(inputs), expected);
      assertClose(Session.open(ModelFiles.toBytes(file)).run(inputs), expected);
      checkStream(network, Session.open(file));
    }
  }

  @ParameterizedTest
  @EnumSource
  void theUnusedImportsThatOnnxruntimeSavesChangeNothing(Spelling spelling) {
    Network network = Network.of(spelling, 0, false);
    Model saved = network.model.withOpset("ai.onnx.preview.training", 1);
    assertThat(recurrences(raised(saved))).isEqualTo(network.nodes);
    assertThat(recurrences(Cells.forFile(saved))).isEqualTo(network.nodes);
  }

  @ParameterizedTest
  @EnumSource
  void aNearMissIsNotRaisedAndStreamsIfItIsALoop(Spelling spelling) {
    for (int seed = 0; seed < SEEDS; seed++) {
      Network network = Network.of(spelling, seed, true);
      assertThat(Cells.forFile(network.model)).as("seed " + seed).isSameAs(network.model);
      Map<String, Tensor> inputs = network.inputs(Spelling.STEPS);
      Session written = Session.open(network.model, AS_WRITTEN);
      assertClose(Session.open(network.model).run(inputs), written.run(inputs));
      if (spelling != Spelling.UNROLLED) {
        checkStream(network, written);
      }
    }
  }

  private static void checkStream(Network network, Session whole) {
    Session session = Session.open(network.model);
    if (network.backward) {
      assertThatThrownBy(session::stream).hasMessageContaining("needs the steps after it");
      return;
    }
    Map<String, Tensor> inputs = network.inputs(Spelling.STEPS);
    Map<String, Integer> axes = Map.of("x", 1, "y", 1, "h", Feeding.LAST);
    Feeding.check(session::stream, inputs, whole.run(inputs), axes, 0, 1, 0, 3);
  }

  @ParameterizedTest
  @EnumSource
  void trainsTheFilesOwnWeightsAsItsNodesWould(Spelling spelling) {
    for (int seed = 0; seed < SEEDS / 2; seed++) {
      Network network = Network.of(spelling, seed, seed % 5 == 4);
      TrainingOptions options = TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(0.3, 0));
      Trainer trainer = Trainer.of(network.model, options);
      Trainer written = Trainer.of(network.model, options.withSessionOptions(AS_WRITTEN));
      Map<String, Tensor> inputs = network.inputs(Spelling.STEPS);
      for (int step = 0; step < 3; step++) {
        trainer.step(inputs, inputs.get("x"));
        written.step(inputs, inputs.get("x"));
      }
      assertClose(trainer.parameters(), written.parameters());
      assertThat(trainer.model().graph().nodes()).isEqualTo(network.model.graph().nodes());
    }
  }

  @Test
  void trainingCarriesTheStateOfALoopFromChunkToChunk() {
    for (int seed = 0; seed < SEEDS / 2; seed++) {
      Network network = Network.of(Spelling.LIST, seed, seed % 2 == 0);
      if (!network.backward) {
        TrainingOptions options =
            TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(1e-12, 0));
        Trainer trainer = Trainer.of(network.model, options.withCarriedState());
        Map<String, Tensor> inputs = network.inputs(6);
        Tensor y = Session.open(network.model, AS_WRITTEN).run(inputs).get("y");
        for (int from = 0; from < 6; from += 2) {
          Tensor x = Feeding.cut(inputs.get("x"), 1, from, from + 2);
          assertThat(trainer.step(Map.of("x", x), Feeding.cut(y, 1, from, from + 2)))
              .isLessThan(1e-10);
        }
      }
    }
  }

  @Test
  void aLoopWithoutStepsEndsInItsFirstState() {
    for (int seed = 0; seed < SEEDS; seed++) {
      Network network =
          Network.of(seed % 2 == 0 ? Spelling.SCAN : Spelling.ASSIGNED, seed / 2, false);
      assertClose(
          Session.open(network.model).run(network.inputs(0)),
          Session.open(network.model, AS_WRITTEN).run(network.inputs(0)));
    }
  }

  @Test
  void anyValueOfAnUnrolledCellCanStillBeFetched() {
    Network network = Network.of(Spelling.UNROLLED, 3, false);
    Session session = Session.open(network.model);
    Session written = Session.open(network.model, AS_WRITTEN);
    Map<String, Tensor> inputs = network.inputs(Spelling.STEPS);
    List<Node> nodes = network.model.graph().nodes();
    for (int i = 0; i < nodes.size(); i += 7) {
      RunOptions options = RunOptions.defaults().withOutputs(List.of(nodes.get(i).output(0), "y"));
      assertClose(session.run(inputs, options), written.run(inputs, options));
    }
  }

  /** onnxruntime orders nodes so, with what reads the early steps after the last one. */
  @Test
  void aChainIsRaisedWholeWhateverTheOrderOfItsReaders() {
    Layers out = new Layers(new Random(1), 18, "5", "2", "4");
    Wire w = out.weights(4, 4);
    Wire r = out.weights(4, 4);
    Wire h = out.weights(2, 4);
    List<Wire> steps = new ArrayList<>();
    for (int t = 0; t < Spelling.STEPS; t++) {
      h = out.select(out.x, t).matMul(w).add(h.matMul(r)).tanh();
      steps.add(h);
    }
    for (int t = Spelling.STEPS - 1; t >= 0; t--) {
      steps.set(t, steps.get(t).unsqueeze(0));
    }
    Model model =
        out.finish(
            out.graph().op("Concat", Map.of("axis", Attribute.of(0)), steps.toArray(Wire[]::new)));
    assertThat(recurrences(raised(model))).containsExactly("RNN");
    Map<String, Tensor> inputs = Map.of("x", Feeding.random(new Random(1), 5, 2, 4));
    assertClose(Session.open(model).run(inputs), Session.open(model, AS_WRITTEN).run(inputs));
  }

  @Test
  void oneStepWithOtherWeightsIsNotMergedWithTheRest() {
    for (int odd = 0; odd < Spelling.STEPS; odd++) {
      Layers out = new Layers(new Random(odd), 18, "5", "2", "4");
      Wire w = out.weights(4, 4);
      Wire r = out.weights(4, 4);
      Wire other = out.weights(4, 4);
      Wire h = out.weights(2, 4);
      for (int t = 0; t < Spelling.STEPS; t++) {
        h = out.select(out.x, t).matMul(w).add(h.matMul(t == odd ? other : r)).tanh();
      }
      Model model = out.finish(h);
      Map<String, Tensor> inputs = Map.of("x", Feeding.random(new Random(1), 5, 2, 4));
      assertClose(Session.open(model).run(inputs), Session.open(model, AS_WRITTEN).run(inputs));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFirstStateThatTheExporterHasFoldedIsFound(Kind kind) {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed * 7919L);
      Layers out = new Layers(random, 18, "" + Spelling.STEPS, "2", "4");
      SpelledCell cell = new SpelledCell(out, random, kind, false);
      Wire row = seed % 2 == 0 ? out.weights(4) : out.scalar(0, FLOAT);
      List<Wire> initial =
          Collections.nCopies(cell.stateCount(), out.expand(row, out.graph().ints(2, 4)));
      Wire y = Spelling.UNROLLED.write(out, out.x, initial, false, cell).get(initial.size());
      Model model = ConstantFolder.fold(out.finish(y));

      Map<String, Tensor> inputs = Map.of("x", Feeding.random(random, Spelling.STEPS, 2, 4));
      Map<String, Tensor> whole = Session.open(model, AS_WRITTEN).run(inputs);
      Feeding.check(Session.open(model)::stream, inputs, whole, Map.of("x", 0, "y", 0), 2, 1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SCAN", "LOOP", "LIST", "WHILE"})
  void aLoopStreamsWhateverItsBodyHolds(Spelling spelling) {
    Layers out = new Layers(new Random(1), 18, "T", "2", "4");
    Wire w = out.weights(1, 12, 4);
    Spelling.Cell opaque =
        (body, x, states) -> {
          Wire h =
              x.add(states.get(0))
                  .unsqueeze(0)
                  .apply("GRU", w, w)
                  .reshape(2, 4)
                  .apply("my::Squash");
          return List.of(h, h);
        };
    Model model =
        out.finish(spelling.write(out, out.x, List.of(out.weights(2, 4)), false, opaque).get(1));
    Map<String, Tensor> inputs = Map.of("x", Feeding.random(new Random(1), 7, 2, 4));
    Map<String, Tensor> whole = Session.open(Cells.asWritten(model), Layers.OPTIONS).run(inputs);
    Session session = Session.open(model, Layers.OPTIONS);
    Feeding.check(session::stream, inputs, whole, Map.of("x", 0, "y", 0), 2, 0, 1);
  }

  @Test
  void aStateThatIsOneNumberIsCarried() {
    Layers out = new Layers(new Random(1), 18, "T", "2", "4");
    Spelling.Cell fading =
        (body, x, states) ->
            List.of(states.get(0).mul(body.scalar(0.9, FLOAT)), x.mul(states.get(0)));
    Model model =
        out.finish(
            Spelling.LIST.write(out, out.x, List.of(out.scalar(2, FLOAT)), false, fading).get(1));
    Map<String, Tensor> inputs = Map.of("x", Feeding.random(new Random(1), 7, 2, 4));
    Map<String, Tensor> whole = Session.open(model, AS_WRITTEN).run(inputs);
    Map<String, Integer> axes = Map.of("x", 0, "y", 0);
    Feeding.check(Session.open(model)::stream, inputs, whole, axes, 0, 2, 1);
    Feeding.check(Feeding.exposed(model), inputs, whole, axes, 2, 1);
  }

  @Test
  void aLoopWhoseStateGrowsStaysALoop() {
    Layers out = new Layers(new Random(1), 18, "T", "2", "4");
    Spelling.Cell counting =
        (body, x, states) ->
            List.of(
                body.concat(0, states.get(0), x),
                x.mul(body.cast(body.dimension(states.get(0), 0), FLOAT)));
    Model model =
        out.finish(
            Spelling.LOOP.write(out, out.x, List.of(out.weights(1, 4)), false, counting).get(1));
    Map<String, Tensor> inputs = Map.of("x", Feeding.random(new Random(1), 3, 2, 4));
    assertClose(Session.open(model).run(inputs), Session.open(model, AS_WRITTEN).run(inputs));
    assertThatThrownBy(Session.open(model)::stream)
        .hasMessageContainingAll("Loop", "keeps the shapes of its states");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 6})
  void aLengthThatOnlyReshapeTargetsFixIsOpen(int steps) {
    Function<Integer, Model> exported =
        length -> {
          Layers out = new Layers(new Random(1), 18, "" + length, "2", "4");
          Wire y = out.x;
          for (int layer = 0; layer < 2; layer++) {
            y = y.apply("GRU", out.weights(1, 12, 4), out.weights(1, 12, 4));
            y = y.transpose(0, 2, 1, 3).reshape(length, -1, 4);
          }
          return out.finish(y);
        };
    Map<String, Tensor> inputs = Map.of("x", Feeding.random(new Random(2), 11, 2, 4));
    Map<String, Tensor> whole = Session.open(exported.apply(11)).run(inputs);
    Session session = Session.open(exported.apply(steps));
    assertThat(session.stream().fixedLength()).isEmpty();
    Feeding.check(session::stream, inputs, whole, Map.of("x", 0, "y", 0), 3, 0, 1);
  }

  @Test
  void theSharedCasesAreRaisedWhereTheySaySo() throws IOException {
    String cases = System.getProperty("rondo.cases", "");
    assumeFalse(cases.isEmpty());
    try (Stream<Path> folders = Files.list(Path.of(cases, "cells"))) {
      for (Path folder : folders.toList()) {
        Path verdict = folder.resolve("raised.txt");
        List<String> found = recurrences(raised(ModelFiles.read(folder.resolve("model.onnx"))));
        if (Files.exists(verdict)) {
          assertThat(found).as("%s", folder).isEqualTo(Files.readAllLines(verdict));
        } else if (!folder.toString().matches(".*(fixed_shapes_lstm|loop_backward)")) {
          assertThat(found).as("%s", folder).containsExactly("Scan");
        }
      }
    }
  }

  private static Model raised(Model model) {
    return new Pipeline(model, Environment.plain()).raised();
  }

  /** Lists the nodes that step, and any activation of a gate that is left outside them. */
  private static List<String> recurrences(Model model) {
    return model.graph().nodes().stream()
        .map(Node::operator)
        .filter(operator -> operator.matches("RNN|GRU|LSTM|Loop|Scan|Relu|HardSigmoid"))
        .toList();
  }

  private static void assertClose(Map<String, Tensor> actual, Map<String, Tensor> expected) {
    assertThat(actual.keySet()).isEqualTo(expected.keySet());
    expected.forEach((name, value) -> Feeding.assertClose(name, actual.get(name), value));
  }
}
