package ai.rondo.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Wire;
import ai.rondo.internal.stream.StateExposer;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which unusual models with strides or look-ahead stream, and which are refused. */
class DelayedModelsTest extends DelayedNetworks {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3})
  void preEmphasisKeepsOnlyTheFirstFramesOfTheSequence(int kept) {
    int count = Math.max(kept, 1);
    Wire head =
        kept == 0
            ? net.x
                .apply("Gather", Map.of("axis", Attribute.of(2)), net.scalar(0, ElementType.INT64))
                .unsqueeze(2)
            : net.slice(net.x, 2, 0, kept);
    Wire rest =
        net.slice(net.x, 2, count, Long.MAX_VALUE).sub(net.slice(net.x, 2, 0, -count).tanh());
    Wire emphasised = net.concat(2, head, rest);
    assertStreams(open(net.recurrent(windows.strided(emphasised, 4, 2, 0, 0))), 23);
  }

  @ParameterizedTest
  @ValueSource(strings = {"CumSum", "CumProd"})
  void aRunningTotalHasTheBitsOfTheWhole(String operator) {
    net = new Layers(random, 26, "N", "4", "T");
    Session session = open(net.x.apply(operator, net.scalar(2, ElementType.INT64)));
    Map<String, Tensor> inputs = chunk(300);
    Tensor whole = session.run(inputs).get("y");
    SessionStream stream = session.stream();
    for (int t = 0; t < 300; t += 3) {
      assertThat(stream.step(Map.of("x", Feeding.cut(inputs.get("x"), 2, t, t + 3))).get("y"))
          .isEqualTo(Feeding.cut(whole, 2, t, t + 3));
    }
  }

  private void assertStreamsAndConverts(Wire y) {
    Model model = net.finish(y);
    Session session = Session.open(model);
    assertStreams(session, 17);
    Map<String, Tensor> inputs = chunk(11);
    Feeding.check(Feeding.exposed(model), inputs, session.run(inputs), AXES, 1, 4);
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "1, 0", "0, 2", "1, 2"})
  void aRunningProductStartsAtOneAndKeepsAZero(int exclusive, int lookAhead) {
    net = new Layers(random, 26, "1", "4", "T");
    Wire factors =
        net.conv(net.x, 3, 1, 2 - lookAhead, lookAhead)
            .add(net.scalar(1, ElementType.FLOAT))
            .apply("Relu");
    assertStreamsAndConverts(
        factors.apply(
            "CumProd",
            Map.of("exclusive", Attribute.of(exclusive)),
            net.scalar(2, ElementType.INT64)));
  }

  /** PyTorch folds frames into an image of one row, and takes its width from their number. */
  @ParameterizedTest
  @CsvSource({"2, 0", "3, 1", "4, 0", "5, 0"})
  void anOverlapAddStreams(int hop, int pad) {
    net = new Layers(random, 18, "1", "4", "T");
    GraphBuilder graph = net.graph();
    Wire width =
        net.dimension(net.x, 2)
            .sub(graph.ints(1))
            .mul(graph.ints(hop))
            .add(graph.ints(4 - 2 * pad));
    Wire image =
        net.recurrent(net.x)
            .apply(
                "Col2Im",
                Map.of("strides", Attribute.ints(1, hop), "pads", Attribute.ints(0, pad, 0, pad)),
                net.concat(0, graph.ints(1), width),
                graph.ints(1, 4));
    assertStreamsAndConverts(image.squeeze(2));
  }

  @Test
  void aGridMayChangeWithTimeButTheSampledImageMayNot() {
    Wire grid = net.recurrent(net.x).reshape(1, 2, 2, -1).transpose(0, 1, 3, 2);
    Wire image = net.weights(1, 3, 5, 5);
    assertStreams(open(image.apply("GridSample", grid).transpose(0, 1, 3, 2)), 9);

    net = new Layers(random, 17, "1", "4", "T");
    Wire sampled = net.recurrent(net.x).unsqueeze(1).apply("GridSample", net.weights(1, 2, 2, 2));
    assertThatThrownBy(open(sampled)::stream).hasMessageContainingAll("GridSample", "mixes");
  }

  @Test
  void paddingThatIsCutOffAgainAddsNoDelay() {
    Wire chomped = net.slice(net.conv(windows.strided(net.x, 2, 2, 1, 0), 3, 2, 4, 4), 2, 0, -4);
    assertThat(open(chomped).stream().timing().outputs().get("y").delay()).isZero();
  }

  @Test
  void anOldOpsetStreamsButMakesNoFile() {
    net = new Layers(random, 9, "N", "4", "T");
    Wire y = net.conv(new Windows(net, random).strided(net.x, 3, 2, 1, 1), 3, 1, 1, 1);
    assertStreams(open(y), 13);
    assertThatThrownBy(() -> StateExposer.expose(net.graph().buildModel()))
        .hasMessageContaining("opset 10");
  }

  @Test
  void aLengthThatNothingNeedsIsOpened() {
    net = new Layers(random, 17, "1", "4", "12");
    assertStreams(open(net.recurrent(new Windows(net, random).strided(net.x, 3, 2, 1, 1))), 12);
  }

  @Test
  void aLengthInAReshapeIsOpenedForAStreamAndAFile() {
    net = new Layers(random, 17, "1", "4", "12");
    Wire frames = new Windows(net, random).strided(net.x, 3, 2, 1, 1);
    Model model = net.finish(net.recurrent(frames.reshape(1, 2, 2, 6).tanh().reshape(1, 4, 6)));
    Session session = Session.open(model);
    assertStreams(session, 12);
    Map<String, Tensor> inputs = chunk(12);
    Feeding.check(Feeding.exposed(model), inputs, session.run(inputs), AXES, 1, 4);
  }

  @Test
  void paddingInFrontThatDependsOnTheLengthIsRefused() {
    Map<String, Attribute> same =
        Map.of("auto_pad", Attribute.of("SAME_UPPER"), "strides", Attribute.ints(2));
    assertThatThrownBy(open(net.recurrent(net.x.apply("Conv", same, net.weights(4, 4, 3))))::stream)
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("padding in front depends on the sequence's length");
  }

  @Test
  void windowsAlongTwoOpenAxesDoNotTellWhichIsTime() {
    net = new Layers(random, 17, "1", "1", "F", "T");
    assertThatThrownBy(open(net.x.apply("Conv", net.weights(1, 1, 3, 3)))::stream)
        .hasMessageContaining("just one open axis");
  }

  @Test
  void theFirstHalfOfASequenceIsRefused() {
    Wire half = net.dimension(net.x, 2).div(net.graph().ints(2));
    Wire y = net.recurrent(net.x).apply("Slice", net.graph().ints(0), half, net.graph().ints(2));
    assertThatThrownBy(open(y)::stream).hasMessageContaining("ever more frames");
  }
}
