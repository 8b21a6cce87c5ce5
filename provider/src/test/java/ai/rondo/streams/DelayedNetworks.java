package ai.rondo.streams;

import ai.rondo.Session;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import java.util.Random;

/** Builds and feeds the networks of the tests on strides and look-ahead. */
abstract class DelayedNetworks {
  static final Map<String, Integer> AXES = Map.of("x", 2, "y", 2);

  final Random random = new Random(1);
  Layers net = new Layers(random, 17, "N", "4", "T");
  final Windows windows = new Windows(net, random);

  Session open(Wire y) {
    return Session.open(net.finish(y));
  }

  Map<String, Tensor> chunk(int steps) {
    return Map.of("x", Feeding.random(random, 1, Layers.WIDTH, steps));
  }

  static int frames(Map<String, Tensor> outputs) {
    return outputs.get("y").shape()[2];
  }

  /** Frames of 40 steps with a hop of 16, a recurrent layer, and a skip around a look-ahead. */
  Wire frontEnd() {
    Wire h = net.recurrent(windows.strided(net.x, 40, 16, 0, 0).tanh());
    return net.conv(h, 3, 1, 1, 1).add(h);
  }

  void assertStreams(Session session, int steps) {
    Map<String, Tensor> inputs = chunk(steps);
    Feeding.check(session::stream, inputs, session.run(inputs), AXES, 1, 0, 5, 2);
  }
}
