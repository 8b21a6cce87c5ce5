package ai.rondo.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams with state pairs carry what the pairs leave out, or are refused. */
class PairedStreamsTest {
  private static final int GRAPHS = Integer.getInteger("rondo.graphs", 150);

  private Random random = new Random(1);
  private int rows = 1;
  private Layers layers = new Layers(random, 13, "1", "4", "T");
  private ExposedLayers exposed = new ExposedLayers(layers, "1", rows);

  private void start(int opset, String batch, String steps) {
    layers = new Layers(random, opset, batch, "4", steps);
    exposed = new ExposedLayers(layers, batch, rows);
  }

  private Session open(Wire y) {
    return Session.open(layers.finish(y), Layers.OPTIONS);
  }

  private Map<String, Tensor> run(Session session, Tensor x, Map<String, Tensor> states) {
    Map<String, Tensor> inputs = new HashMap<>(states);
    inputs.put("x", x);
    return session.run(inputs);
  }

  private void assertChunksMatchWhole(Session session, Session whole, int axis, int... sizes) {
    Tensor x = Feeding.random(random, rows, Layers.WIDTH, 24);
    Map<String, Tensor> first = new TreeMap<>(exposed.zeros);
    // Every other sequence starts from states that the caller gives.
    boolean given = random.nextBoolean();
    first.replaceAll((name, zeros) -> given ? Feeding.random(random, zeros.shape()) : zeros);
    Feeding.check(
        () -> session.stream(exposed.pairs, given ? first : Map.of()),
        Map.of("x", x),
        Map.of("y", run(whole, x, first).get("y")),
        Map.of("x", 2, "y", axis),
        sizes);
  }

  /** Checks that each step is one run of the model, with the pairs fed back. */
  private void assertStepsAreRuns(Session session, SessionStream stream, int length) {
    Map<String, Tensor> states = new HashMap<>(exposed.zeros);
    for (int step = 0; step < 3; step++) {
      Tensor x = Feeding.random(random, rows, Layers.WIDTH, length);
      Map<String, Tensor> expected = run(session, x, states);
      assertThat(stream.step(Map.of("x", x))).isEqualTo(expected);
      exposed.pairs.forEach((output, input) -> states.put(input, expected.get(output)));
    }
  }

  private Wire bidirectional(Wire v) {
    Wire both =
        v.transpose(2, 0, 1)
            .apply(
                "RNN",
                Map.of("direction", Attribute.of("bidirectional")),
                layers.weights(2, 4, 4),
                layers.weights(2, 4, 4));
    return layers.slice(both, 1, 1, 2).squeeze(1).transpose(1, 2, 0);
  }

  @Test
  void aRandomGraphWithSomeStatesExposedIsRefusedOrRight() {
    int refused = 0;
    for (int seed = 0; seed < GRAPHS; seed++) {
      random = new Random(seed * 7919L);
      try {
        refused += streamsARandomGraph() ? 0 : 1;
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("graph " + seed + ": " + e.getMessage(), e);
      }
    }
    assertThat(refused).isBetween(GRAPHS / 10, GRAPHS * 3 / 5);
  }

  private boolean streamsARandomGraph() {
    rows = 1 + random.nextInt(3);
    start(List.of(11, 13, 18).get(random.nextInt(3)), random.nextBoolean() ? "N" : "" + rows, "T");
    List<UnaryOperator<Wire>> withState =
        List.of(
            exposed::gru,
            exposed::lstm,
            exposed::halfLstm,
            exposed::cachedConv,
            v -> exposed.loop(v, random));
    List<UnaryOperator<Wire>> chosen = new ArrayList<>();
    for (int i = random.nextInt(2); i >= 0; i--) {
      chosen.add(withState.get(random.nextInt(withState.size())));
    }
    boolean causal = random.nextBoolean();
    for (int i = random.nextInt(4); i >= 0; i--) {
      List<UnaryOperator<Wire>> choices = causal || i > 0 ? layers.causal() : layers.doubtful();
      chosen.add(choices.get(random.nextInt(choices.size())));
    }
    if (random.nextInt(3) == 0) {
      List<UnaryOperator<Wire>> loops = causal ? layers.loops() : layers.doubtfulLoops();
      chosen.add(loops.get(random.nextInt(loops.size())));
    }
    boolean delayed = random.nextInt(3) == 0;
    Windows windows = new Windows(layers, random);
    List<UnaryOperator<Wire>> resampling = windows.resampling();
    if (delayed) {
      List<UnaryOperator<Wire>> choices =
          random.nextBoolean() ? resampling : windows.lookingAhead();
      chosen.add(choices.get(random.nextInt(choices.size())));
    }
    Collections.shuffle(chosen, random);
    Wire y = layers.x;
    for (UnaryOperator<Wire> layer : chosen) {
      y =
          random.nextInt(4) == 0 && !resampling.contains(layer)
              ? layer.apply(y).add(y)
              : layer.apply(y);
    }
    // With strides or look-ahead, one result for each step marks a model of whole windows.
    boolean lastStep = causal && !delayed && random.nextInt(3) == 0;
    Session session = open(lastStep ? layers.last(y).tanh() : y);
    int axis = lastStep ? Feeding.LAST : 2;
    try {
      assertChunksMatchWhole(session, session, axis, random.ints(4, 1, 6).toArray());
    } catch (UnsupportedModelException e) {
      assertThat(causal).as(e.getMessage()).isFalse();
      return false;
    }
    if (causal && !lastStep) {
      assertChunksMatchWhole(session, session, axis, 0, 3, 0, 0, 1);
    }
    return true;
  }

  @Test
  void aModelOfSingleFramesCarriesWhatItsPairsLeaveOut() {
    List<Session> sessions = new ArrayList<>();
    for (String steps : List.of("1", "T")) {
      random = new Random(2);
      start(13, "1", steps);
      sessions.add(open(layers.recurrent(exposed.gru(layers.conv(layers.x, 3, 1, 2, 0)))));
    }
    assertChunksMatchWhole(sessions.get(0), sessions.get(1), 2, 1);
  }

  /** A longer chunk would be added to the one frame of the state, with no error. */
  @Test
  void anUnrolledCellKeepsItsModelToSingleFrames() {
    start(13, "1", "1");
    SessionStream stream = open(layers.recurrent(exposed.leaky(layers.x))).stream(exposed.pairs);
    assertThat(stream.fixedLength()).hasValue(1);
    assertThatThrownBy(() -> stream.step(Map.of("x", Feeding.random(random, 1, 4, 2))))
        .hasMessageContaining("input \"x\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"T", "1", "8"})
  void aBidirectionalLayerBehindThePairsIsRefused(String steps) {
    start(13, "1", steps);
    Session session = open(layers.reduce("ReduceMean", bidirectional(exposed.gru(layers.x)), 2));
    assertThatThrownBy(() -> session.stream(exposed.pairs))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContainingAll("RNN", "bidirectional", "streamWindows");
    assertStepsAreRuns(
        session, session.streamWindows(exposed.pairs, Map.of()), steps.equals("1") ? 1 : 8);
  }

  /** This is how Silero's third and fourth versions are built. */
  @ParameterizedTest
  @ValueSource(strings = {"T", "8"})
  void aModelWithOneResultForEachWindowRunsAsItIs(String steps) {
    start(13, "1", steps);
    Wire centred = layers.x.sub(layers.reduce("ReduceMean", layers.x, 2));
    Wire frames = exposed.lstm(layers.conv(centred, 3, 1, 1, 1));
    Session session = open(layers.reduce("ReduceMean", frames, 2));
    assertStepsAreRuns(session, session.stream(exposed.pairs), 8);
  }

  @Test
  void layersWithinAWindowStartAfreshInEach() {
    Wire within = bidirectional(layers.recurrent(layers.conv(layers.x, 3, 1, 2, 0)));
    Session session = open(exposed.gru(layers.reduce("ReduceMean", within, 2)));
    assertStepsAreRuns(session, session.stream(exposed.pairs), 8);
  }

  @Test
  void aStateThatTheAuthorComputesWithIsTrusted() {
    Session session = open(exposed.gru(exposed.runningSum(layers.x)));
    assertChunksMatchWhole(session, session, 2, 3, 1);
  }

  @Test
  void aRunningSumThatAPairHandsOnIsNotCarriedTwice() {
    Session session = open(layers.recurrent(exposed.runningSum(layers.x)));
    assertThatThrownBy(() -> session.stream(exposed.pairs)).hasMessageContaining("own handling");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStateBehindADynamicRangeIsNotDropped(boolean recurrent) {
    List<Wire> bytes =
        layers.graph().op("DynamicQuantizeLinear", Map.of(), 3, List.of(exposed.gru(layers.x)));
    Wire y = bytes.get(0).apply("DequantizeLinear", bytes.get(1), bytes.get(2));
    Session session = open(recurrent ? layers.recurrent(y) : layers.conv(y, 3, 1, 2, 0));
    assertThatThrownBy(() -> session.stream(exposed.pairs))
        .isInstanceOf(UnsupportedModelException.class);
  }

  @Test
  void anAutoencoderBehindThePairsIsRefused() {
    start(13, "1", "6");
    Wire code = layers.slice(exposed.gru(layers.x), 2, -1, Layers.END);
    Session session = open(layers.recurrent(code.apply("Tile", layers.graph().ints(1, 1, 6))));
    assertThatThrownBy(() -> session.stream(exposed.pairs))
        .isInstanceOf(UnsupportedModelException.class);
  }

  @Test
  void theCausalPaddingOfOneFrameIsCarriedBeforeAnUnrolledCell() {
    start(13, "1", "1");
    Wire mix =
        layers.graph().constant("w", Tensor.of(new float[] {1, 10, 1, 10, 1, 10, 1, 10}, 4, 1, 2));
    Map<String, Attribute> causal = Map.of("pads", Attribute.ints(1, 0), "group", Attribute.of(4));
    SessionStream stream =
        open(exposed.leaky(layers.x.apply("Conv", causal, mix))).stream(exposed.pairs);
    Map<String, Tensor> ones = Map.of("x", Tensor.of(new float[] {1, 1, 1, 1}, 1, 4, 1));
    assertThat(stream.step(ones).get("y").toFloatArray()).containsOnly(10);
    assertThat(stream.step(ones).get("y").toFloatArray()).containsOnly(10 / 2 + 11);
  }

  @Test
  void aLateCutBehindThePairsIsRefused() {
    Wire y = exposed.gru(layers.x);
    Wire late = layers.slice(y, 2, 5000, Layers.END).mul(layers.scalar(0, ElementType.FLOAT));
    Session session = open(layers.concat(2, layers.slice(y, 2, 0, 5000), late));
    assertThatThrownBy(() -> session.stream(exposed.pairs))
        .isInstanceOf(UnsupportedModelException.class);
  }

  @Test
  void aSnapshotThatLacksWhatThePairsLeaveOutIsRefused() {
    Session session = open(exposed.gru(layers.conv(layers.x, 3, 1, 2, 0)));
    Map<String, Tensor> chunk = Map.of("x", Feeding.random(random, 1, 4, 3));
    SessionStream earlier = session.streamWindows(exposed.pairs, Map.of());
    earlier.step(chunk);
    SessionStream stream = session.stream(exposed.pairs);
    assertThatThrownBy(() -> stream.restore(earlier.snapshot()))
        .hasMessageContaining("other states");
  }

  @Test
  void aCacheStartsFromTheValueThatIsGiven() {
    Session session = open(exposed.gru(exposed.cachedConv(layers.x)));
    Map<String, Tensor> first = new TreeMap<>(exposed.zeros);
    first.replaceAll((name, zeros) -> Feeding.random(random, zeros.shape()));
    Tensor x = Feeding.random(random, 1, Layers.WIDTH, 3);
    assertThat(session.stream(exposed.pairs, first).step(Map.of("x", x)))
        .isEqualTo(run(session, x, first));
  }

  /** These are what exporters leave of an RNN, an LSTM and a GRU that are given no state. */
  @ParameterizedTest
  @ValueSource(strings = {"product", "gate", "difference"})
  void aCellThatTakesOneStepFromZerosIsRefusedInAModelOfSingleFrames(String kind) {
    for (String steps : List.of("1", "T")) {
      start(13, "1", steps);
      Wire v = exposed.gru(layers.x);
      Wire zeros = layers.graph().constant("zeros", Tensor.zeros(ElementType.FLOAT, 4, 1));
      Wire kept =
          switch (kind) {
            case "product" -> zeros.matMul(layers.weights(1, 1));
            case "gate" -> v.sigmoid().mul(zeros);
            default -> zeros.sub(v.tanh()).mul(v.sigmoid());
          };
      Session session = open(kept.add(v));
      if (steps.equals("T")) {
        assertChunksMatchWhole(session, session, 2, 1, 3);
      } else {
        assertThatThrownBy(() -> session.stream(exposed.pairs))
            .isInstanceOf(UnsupportedModelException.class)
            .hasMessageContainingAll("one step from zeros", "streamWindows");
        assertStepsAreRuns(session, session.streamWindows(exposed.pairs, Map.of()), 1);
      }
    }
  }
}
