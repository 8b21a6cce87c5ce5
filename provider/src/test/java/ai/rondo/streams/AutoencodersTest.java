package ai.rondo.streams;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A decoder needs the encoder's last state, however that reaches it and however long time is. */
class AutoencodersTest {
  private final Random random = new Random(5);

  private static Wire decode(Layers net, Wire x, Wire first) {
    Wire none = net.graph().wire("");
    return x.transpose(2, 0, 1)
        .apply("RNN", net.weights(1, 4, 4), net.weights(1, 4, 4), none, none, first);
  }

  private static Wire encode(Layers net) {
    return net.slice(net.recurrent(net.x), 2, -1, Layers.END);
  }

  private static void assertRefused(Layers net, Wire y) {
    assertThatThrownBy(Session.open(net.finish(y))::stream)
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("whole sequence");
  }

  @ParameterizedTest
  @ValueSource(strings = {"T", "6", "1"})
  void theLastStateMayNotStartADecoder(String steps) {
    Layers net = new Layers(random, 17, "1", "4", steps);
    assertRefused(net, decode(net, net.x, encode(net).transpose(2, 0, 1)));
  }

  @Test
  void norADecoderThatReadsZeros() {
    Layers net = new Layers(random, 17, "1", "4", "6");
    Wire zeros = net.graph().constant("zeros", Tensor.zeros(ElementType.FLOAT, 1, 4, 6));
    assertRefused(net, decode(net, zeros, encode(net).transpose(2, 0, 1)));
  }

  @Test
  void norMayItBeRepeatedForEachStep() {
    Layers net = new Layers(random, 17, "1", "4", "6");
    assertRefused(net, net.recurrent(encode(net).apply("Tile", net.graph().ints(1, 1, 6))));
  }

  @Test
  void aForecastOfItsOwnLengthDescribesTheSequenceSoFar() {
    Layers net = new Layers(random, 17, "1", "4", "T");
    Wire forecast = net.recurrent(encode(net).apply("Tile", net.graph().ints(1, 1, 3)));
    Session session = Session.open(net.finish(forecast));
    Map<String, Tensor> inputs = Map.of("x", Feeding.random(random, 1, 4, 7));
    Feeding.check(
        session::stream, inputs, session.run(inputs), Map.of("x", 2, "y", Feeding.LAST), 2);
  }
}
