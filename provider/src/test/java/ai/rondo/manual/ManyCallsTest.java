package ai.rondo.manual;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * The example of stepAll in docs/streaming.md, on a stand-in that has Silero VAD's inputs and
 * outputs.
 */
class ManyCallsTest {
  static final class Call {
    static final Tensor RATE = Tensor.of(new long[] {16_000});

    final float[] frame = new float[576];
    final float[] speech = new float[1];
    final Map<String, Tensor> inputs = Map.of("input", Tensor.wrap(frame, 1, 576), "sr", RATE);
    final Map<String, Tensor> outputs = Map.of("output", Tensor.wrap(speech, 1, 1));
    final SessionStream stream;

    Call(Session silero) {
      stream = silero.stream(Map.of("stateN", "state"));
    }
  }

  /** Gives each call whose frame has been filled its probability of speech. */
  static void tick(Session silero, List<Call> ready) {
    silero.stepAll(
        ready.stream().map(call -> call.stream).toList(),
        ready.stream().map(call -> call.inputs).toList(),
        ready.stream().map(call -> call.outputs).toList());
  }

  @Test
  void callsComeAndGo() {
    // The state is the sum of all samples so far.
    GraphBuilder builder = new GraphBuilder("sum", 17);
    Wire frame = builder.input(ValueInfo.tensor("input", FLOAT, "batch", "576"));
    builder.input(ValueInfo.tensor("sr", INT64));
    Wire state = builder.input(ValueInfo.tensor("state", FLOAT, "batch", "1"));
    Wire next = frame.apply("ReduceSum", builder.ints(1)).add(state);
    builder.output(next, ValueInfo.undeclared("output"));
    builder.output(next, ValueInfo.undeclared("stateN"));
    Session session = Session.open(builder.buildModel());

    List<Call> calls = List.of(new Call(session), new Call(session), new Call(session));
    for (int i = 0; i < calls.size(); i++) {
      calls.get(i).frame[0] = i + 1;
    }
    tick(session, calls.subList(0, 2));
    tick(session, calls.subList(1, 3));
    assertThat(calls).map(call -> call.speech[0]).containsExactly(1f, 4f, 3f);
    assertThat(calls.get(1).stream.reasonToStepAlone()).isEmpty();
  }
}
