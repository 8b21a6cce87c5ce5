package ai.rondo.audio;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;

import ai.rondo.Session;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.steps.FloatQueue;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;

/** Small models, and sounds, for the tests of audio. */
public final class AudioModels {
  private AudioModels() {}

  /**
   * Returns a model with the ports of Silero VAD. Its probability is the frame's mean level, plus a
   * hundredth of the last probability.
   *
   * @param states "state" for the later versions, or "h" and "c" for version 4
   * @param hearsRate whether the rate changes the result, by a little
   */
  public static Model silero(boolean hearsRate, String... states) {
    GraphBuilder graph = new GraphBuilder("level", 17);
    Wire frame = graph.input(ValueInfo.tensor("input", FLOAT, "batch", "samples"));
    Wire rate = graph.input(ValueInfo.tensor("sr", INT64));
    Wire level = frame.apply("Abs").apply("ReduceMean");
    if (hearsRate) {
      level = level.add(times(graph, rate.apply("Cast", Map.of("to", Attribute.of(1))), 1e-7f));
    }
    for (String name : states) {
      String width = states.length == 1 ? "128" : "64";
      Wire state = graph.input(ValueInfo.tensor(name, FLOAT, "2", "batch", width));
      level = level.add(times(graph, state.apply("ReduceMean").reshape(1, 1), 0.01f));
      graph.output(
          times(graph, state, 0).add(level),
          ValueInfo.undeclared(name + (states.length == 1 ? "N" : "n")));
    }
    graph.output(level, ValueInfo.undeclared("output"));
    return graph.buildModel();
  }

  static Wire times(GraphBuilder graph, Wire value, float factor) {
    return value.mul(graph.constant("factor", Tensor.of(new float[] {factor})));
  }

  /** Opens a model whose one input has a shape such as {@code "1 257 T"}. */
  static Session session(String shape, BiFunction<GraphBuilder, Wire, Wire> body) {
    GraphBuilder graph = new GraphBuilder("model", 17);
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, shape.split(" ", -1)));
    graph.output(body.apply(graph, x), ValueInfo.undeclared("y"));
    return Session.open(graph.buildModel());
  }

  static float[] noise(int length) {
    return Tensor.of(new Random(length).doubles(length, -0.5, 0.5).toArray(), length)
        .toFloatArray();
  }

  /** Returns the audio that a model makes of some at 16 kHz. */
  static float[] play(Session session, AudioOptions options, float[] samples) {
    FloatQueue heard = new FloatQueue();
    AudioStream stream =
        AudioModel.of(session, options).stream(Encoding.FLOAT_32, 16_000).onAudio(heard::add);
    stream.push(samples, 0, samples.length);
    stream.finish();
    float[] all = new float[heard.size()];
    heard.take(all, 0, all.length);
    return all;
  }
}
