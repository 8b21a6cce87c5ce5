package ai.rondo.streams;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT32;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.NodeProfile;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.SessionStream;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.stream.StateExposer;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fixed lengths, empty chunks, trials, and models with more than one candidate for time. */
class StreamEdgesTest {
  private static final Map<String, Integer> TIME_LAST = Map.of("x", 2, "y", 2);

  private static final TrainingOptions CARRIED =
      TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(1e-9, 0)).withCarriedState();

  private final Random random = new Random(5);
  private final Layers net = new Layers(random, 17, "N", "4", "T");

  private Map<String, Tensor> sequence(int rows, int steps) {
    return Map.of("x", Feeding.random(random, rows, Layers.WIDTH, steps));
  }

  private void assertStreams(Session session, int rows) {
    Map<String, Tensor> inputs = sequence(rows, 9);
    Feeding.check(session::stream, inputs, session.run(inputs), TIME_LAST, 2, 1, 3);
  }

  @Test
  void aCausalConvolutionStreamsWithoutARecurrentNode() {
    assertStreams(
        Session.open(net.finish(net.conv(net.conv(net.x, 3, 1, 2, 0).tanh(), 2, 4, 4, 0))), 2);
  }

  @Test
  void aStepComputesOnlyItsNewFrames() {
    Session exposed =
        Session.open(StateExposer.expose(net.finish(net.conv(net.pad(net.x, 8, 0), 3, 4, 0, 0))));
    Map<String, Value> inputs = new HashMap<>(sequence(1, 1));
    exposed.inputs().stream()
        .skip(1)
        .forEach(state -> inputs.put(state.name(), Tensor.zeros(FLOAT, 1, 4, 8)));
    assertThat(exposed.inputs().get(1)).hasToString("state_past_0: float[N,4,8]");
    assertThat(exposed.profile(inputs, 1))
        .filteredOn(node -> node.operator().equals("Conv"))
        .singleElement()
        .extracting(NodeProfile::outputs)
        .asString()
        .contains("[1,4,1]");
  }

  @Test
  void anEmptyChunkGivesTheLastResultAgainAfterASnapshot() {
    Session session = Session.open(net.finish(net.last(net.recurrent(net.x).add(net.x))));
    SessionStream stream = session.stream();
    Map<String, Tensor> last = stream.step(sequence(2, 3));
    SessionStream restored = session.stream();
    restored.restore(stream.snapshot());
    assertThat(restored.step(sequence(2, 0))).isEqualTo(last);
    assertThat(restored.step(sequence(2, 0))).isEqualTo(last);
  }

  @Test
  void aLengthThatIsFixedWithoutNeedIsOpened() {
    Layers fixed = new Layers(random, 17, "2", "4", "9");
    Session session = Session.open(fixed.finish(fixed.recurrent(fixed.conv(fixed.x, 2, 1, 1, 0))));
    assertThat(session.stream().fixedLength()).isEmpty();
    assertStreams(session, 2);
  }

  @Test
  void aModelThatNeedsItsLengthSaysSoAndStreamsInThat() {
    Function<Integer, Session> exported =
        steps -> {
          Layers fixed = new Layers(new Random(1), 17, "2", "4", steps.toString());
          return Session.open(
              fixed.finish(
                  fixed.recurrent(fixed.slice(fixed.conv(fixed.x, 2, 1, 1, 1), 2, 0, steps))));
        };
    Session session = exported.apply(3);
    assertThat(session.stream().fixedLength()).hasValue(3);
    Map<String, Tensor> inputs = sequence(2, 9);
    Feeding.check(session::stream, inputs, exported.apply(9).run(inputs), TIME_LAST, 3);
  }

  @Test
  void aUsersOperatorIsTriedOncePerSession() {
    AtomicInteger calls = new AtomicInteger();
    SessionOptions options =
        SessionOptions.defaults()
            .withOperator(
                "my",
                "Copy",
                1,
                node ->
                    inputs -> {
                      calls.incrementAndGet();
                      return List.of(inputs.get(0));
                    });
    Session session =
        Session.open(
            net.finish(net.recurrent(net.conv(net.x.apply("my::Copy"), 2, 1, 1, 0))), options);
    assertThat(calls).hasValue(0);
    session.stream();
    int trial = calls.get();
    session.stream().step(sequence(2, 1));
    assertThat(trial).isPositive();
    assertThat(calls).hasValue(trial + 1);
    assertStreams(session, 3);
  }

  @Test
  void aUsersOperatorThatMixesStepsIsRefusedByName() {
    SessionOptions options =
        SessionOptions.defaults()
            .withOperator(
                "my",
                "Centre",
                1,
                node ->
                    inputs -> {
                      double[] values = inputs.get(0).toDoubleArray();
                      double mean = Arrays.stream(values).average().orElse(0);
                      return List.of(
                          Tensor.of(
                                  Arrays.stream(values).map(value -> value - mean).toArray(),
                                  inputs.get(0).shape())
                              .cast(FLOAT));
                    });
    Model model = net.finish(net.recurrent(net.x.apply("my::Centre")));
    assertThatThrownBy(Session.open(model, options)::stream)
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContainingAll("my::Centre", "mixes time steps", "run the whole sequence");
    assertThatThrownBy(() -> Trainer.of(model, CARRIED.withSessionOptions(options)))
        .hasMessageContaining("my::Centre");
  }

  @Test
  void aModelThatIsRightForOneRowAloneIsRefusedAtTheFirstStepWithMore() {
    Wire oneRow = net.x.transpose(0, 2, 1).reshape(1, -1, 4).transpose(0, 2, 1);
    Session session = Session.open(net.finish(net.recurrent(oneRow)));
    assertStreams(session, 1);
    assertThatThrownBy(() -> session.stream().step(sequence(2, 3)))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining("float[1,4,T]");
  }

  @Test
  void anInputWithoutADeclaredRankStreams() {
    Model model = net.finish(net.recurrent(net.weights(4, 4).matMul(net.x)));
    ValueInfo unranked = ValueInfo.of("x", new ValueType.OfTensor(FLOAT, null));
    assertStreams(Session.open(model.withGraph(model.graph().withInputs(List.of(unranked)))), 2);
  }

  @Test
  void aUsersOperatorThatCannotBeTriedIsRefused() {
    SessionOptions options =
        SessionOptions.defaults()
            .withOperator(
                "my",
                "Picky",
                1,
                node ->
                    inputs -> {
                      throw new IllegalArgumentException("not these values");
                    });
    Session session = Session.open(net.finish(net.recurrent(net.x.apply("my::Picky"))), options);
    assertThatThrownBy(session::stream)
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContainingAll("my::Picky", "trial", "not these values");
  }

  @Test
  void zerosShapedAfterTheFirstFrameDoNotStandInTheWay() {
    Wire first = net.x.apply("Gather", Map.of("axis", Attribute.of(2)), net.scalar(0, INT64));
    Wire zeros = net.filled(net.shape(first), 0, FLOAT).unsqueeze(2);
    assertStreams(Session.open(net.finish(net.recurrent(net.x.add(zeros)))), 2);
  }

  @Test
  void aSumOfZerosOverTimeIsAConstant() {
    Wire zeros = net.sumAlong(net.filled(net.shape(net.x), 0, FLOAT), 2);
    assertStreams(Session.open(net.finish(net.recurrent(net.x.add(zeros)))), 2);
  }

  @Test
  void aFilesLearnedInitialStateStartsAStreamOfItsPairs() {
    Wire none = net.graph().wire("");
    Wire y =
        net.x
            .transpose(2, 0, 1)
            .apply(
                "GRU",
                net.weights(1, 12, 4),
                net.weights(1, 12, 4),
                none,
                none,
                net.weights(1, 2, 4));
    Model model = net.finish(y.squeeze(1).transpose(1, 2, 0));
    Map<String, Tensor> inputs = sequence(2, 9);
    Feeding.check(Feeding.exposed(model), inputs, Session.open(model).run(inputs), TIME_LAST, 2, 3);
  }

  @Test
  void samplesThatAreCutIntoFramesStreamInWholeFrames() {
    Layers audio = new Layers(random, 17, "N", "samples");
    Session session =
        Session.open(
            audio.finish(
                audio
                    .recurrent(audio.x.reshape(0, -1, 4).transpose(0, 2, 1))
                    .transpose(0, 2, 1)
                    .reshape(0, -1)));
    Map<String, Tensor> inputs = Map.of("x", Feeding.random(random, 2, 24));
    Feeding.check(session::stream, inputs, session.run(inputs), Map.of("x", 1, "y", 1), 4, 0, 12);
  }

  @Test
  void framesThatAreStackedBetweenLayersStreamInWholeStacks() {
    Wire pairs = net.recurrent(net.x).transpose(0, 2, 1).reshape(0, -1, 8);
    Wire y = net.recurrent(pairs.matMul(net.weights(8, 4)).transpose(0, 2, 1));
    Session session = Session.open(net.finish(net.last(y)));
    Map<String, Tensor> inputs = sequence(2, 12);
    Feeding.check(
        session::stream, inputs, session.run(inputs), Map.of("x", 2, "y", Feeding.LAST), 2, 0, 4);
  }

  @Test
  void aForwardNodeOverTheBandsOfEachFrameIsNotCarried() {
    Wire bands = net.x.transpose(1, 0, 2).reshape(4, -1, 1);
    Wire across = bands.apply("GRU", net.weights(1, 3, 1), net.weights(1, 3, 1));
    Wire shape = net.shape(net.x.transpose(1, 0, 2));
    assertStreams(
        Session.open(net.finish(net.recurrent(across.apply("Reshape", shape).transpose(1, 0, 2)))),
        2);
  }

  @Test
  void lengthsThatRepeatTheChunksOwnAreFollowed() {
    Wire lengths = net.cast(net.expand(net.dimension(net.x, 2), net.dimension(net.x, 0)), INT32);
    Wire y =
        net.x
            .transpose(2, 0, 1)
            .apply(
                "GRU", net.weights(1, 12, 4), net.weights(1, 12, 4), net.graph().wire(""), lengths);
    assertStreams(Session.open(net.finish(y.squeeze(1).transpose(1, 2, 0))), 2);
  }

  @Test
  void aModelForOneFrameStreamsBehindAUsersOperator() {
    Layers frame = new Layers(random, 17, "N", "4");
    Session session =
        Session.open(
            frame.finish(frame.recurrent(frame.x.apply("my::Squash").unsqueeze(2))),
            Layers.OPTIONS);
    Map<String, Tensor> inputs = Map.of("x", Feeding.random(random, 3, 4));
    SessionStream stream = session.stream();
    assertThat(stream.step(inputs))
        .isEqualTo(session.run(inputs))
        .isNotEqualTo(stream.step(inputs));
  }

  @Test
  void aWindowOfFixedLengthMayBeFlattenedIntoFeatures() {
    Layers fixed = new Layers(random, 17, "N", "4", "3");
    Wire y =
        fixed.recurrent(fixed.x).transpose(0, 2, 1).reshape(-1, 12).matMul(fixed.weights(12, 2));
    assertThat(Session.open(fixed.finish(y)).stream().fixedLength()).hasValue(3);
  }

  @Test
  void aFileIsRefusedIfRondoLacksOneOfItsOperators() {
    Layers old = new Layers(random, 11, "N", "4", "T");
    Model model = old.finish(old.recurrent(old.x).apply("CastLike"));
    assertThatThrownBy(() -> StateExposer.expose(model))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContainingAll("CastLike", "cannot tell");
  }

  @Test
  void aSecondInputWithTheSameTimeMayNotBeSummedUp() {
    Wire side = net.graph().input(ValueInfo.tensor("side", FLOAT, "N", "4", "T"));
    Model model = net.finish(net.recurrent(net.x).add(net.reduce("ReduceMean", side, 2)));
    assertThatThrownBy(Session.open(model)::stream).hasMessageContainingAll("ReduceMean", "mixes");
  }

  @Test
  void truncatedBackpropagationCarriesPastFrames() {
    Model model =
        net.finish(net.conv(net.recurrent(net.conv(net.pad(net.x, 2, 0), 3, 1, 0, 0)), 2, 2, 2, 0));
    Tensor x = sequence(2, 8).get("x");
    Tensor y = Session.open(model).run(Map.of("x", x)).get("y");

    Trainer trainer = Trainer.of(model, CARRIED);
    for (int from = 0; from < 8; from += 2) {
      // The target is the whole sequence's answer, which a chunk gives only with its past.
      assertThat(
              trainer.step(
                  Map.of("x", Feeding.cut(x, 2, from, from + 2)),
                  Feeding.cut(y, 2, from, from + 2)))
          .isLessThan(1e-10);
    }
  }

  /** The layers run on two bands of each row, so no input has the size of their states' batch. */
  @ParameterizedTest
  @ValueSource(strings = {"N", ""})
  void aConvertedFileStartsStatesWhoseSizeHasNoName(String batch) {
    Random seeded = new Random(3);
    Layers net = new Layers(seeded, 13, batch, "2", "4", "T");
    Wire one = net.graph().ints(1);
    Wire rows = net.dimension(net.x, 0).mul(one.add(one));
    Wire bands =
        net.x.apply("Reshape", net.concat(0, rows, net.graph().ints(4), net.dimension(net.x, 3)));
    Model model = net.finish(net.recurrent(net.conv(bands, 3, 1, 1, 1)));
    Map<String, Tensor> x = Map.of("x", Feeding.random(seeded, 3, 2, 4, 9));
    Map<String, Tensor> whole = Session.open(model).run(x);
    Feeding.check(Feeding.exposed(model), x, whole, Map.of("x", 3, "y", 2), 1, 4);

    Session converted = Session.open(StateExposer.expose(model));
    Map<String, String> pairs = new HashMap<>(converted.statePairs().require());
    pairs.remove("state_end_out");
    Map<String, Tensor> last = new HashMap<>(x);
    last.put("state_end", Tensor.of(new long[] {1}, 1));
    Feeding.assertClose("y", converted.stream(pairs).step(last).get("y"), whole.get("y"));
  }
}
