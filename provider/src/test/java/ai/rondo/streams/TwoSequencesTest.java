package ai.rondo.streams;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A loop that reads step t of two inputs, as a gated cell with a control signal does. */
class TwoSequencesTest {
  @Test
  void bothComeInChunksIfTheirTimeHasOneName() {
    Session session = open("T");
    Random random = new Random(1);
    Map<String, Tensor> inputs =
        Map.of("x", Feeding.random(random, 11, 4), "z", Feeding.random(random, 11, 4));
    Feeding.check(
        session::stream, inputs, session.run(inputs), Map.of("x", 0, "z", 0, "y", 0), 1, 0, 4);
  }

  @Test
  void anotherNameIsRefusedWithTheWayOut() {
    assertThatThrownBy(open("U")::stream)
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContainingAll("steps of \"z\"", "one name");
  }

  private static Session open(String secondTime) {
    Emitter out = new Emitter(new GraphBuilder("two", 17));
    Wire x = out.graph().input(ValueInfo.tensor("x", FLOAT, "T", "4"));
    Wire z = out.graph().input(ValueInfo.tensor("z", FLOAT, secondTime, "4"));
    GraphBuilder body = out.graph().subgraph("step");
    Wire trip = body.input(ValueInfo.tensor("trip", ElementType.INT64));
    body.output(
        body.input(ValueInfo.tensor("going", ElementType.BOOL)), ValueInfo.undeclared("again"));
    Wire h = body.input(ValueInfo.undeclared("h"));
    Wire next = h.mul(body.op("Gather", z, trip)).add(body.op("Gather", x, trip));
    body.output(next, ValueInfo.undeclared("next"));
    body.output(next, ValueInfo.undeclared("result"));
    List<Wire> operands =
        List.of(
            out.select(out.shape(x), 0),
            out.scalar(1, ElementType.BOOL),
            out.graph().constant("first", Tensor.zeros(FLOAT, 4)));
    Wire y = out.graph().op("Loop", Map.of("body", Attribute.of(body.build())), 2, operands).get(1);
    out.graph().output(y, ValueInfo.undeclared("y"));
    return Session.open(out.graph().buildModel());
  }
}
