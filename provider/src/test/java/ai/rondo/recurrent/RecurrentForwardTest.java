package ai.rondo.recurrent;

import static ai.rondo.recurrent.Closeness.assertClose;
import static ai.rondo.tensor.ElementType.DOUBLE;
import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.FLOAT16;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class RecurrentForwardTest {
  @Provide
  Arbitrary<RecurrentNode> nodes() {
    return RandomNodes.arbitrary(0, 40);
  }

  @Property(tries = 400, seed = "2")
  void agreesWithTheReferenceInEveryTypeAndOnBothKernels(@ForAll("nodes") RecurrentNode node) {
    Map<String, Tensor> expected = Reference.run(node);
    assertClose(run(node, DOUBLE, true), expected, 1e-13);
    assertClose(run(node, FLOAT, true), expected, 1e-5);
    assertClose(run(node, FLOAT, false), expected, 1e-5);
    assertClose(run(node, FLOAT16, true), expected, 5e-4);
  }

  @Property(tries = 100, seed = "3")
  void keepsNothingFromTheRunBefore(@ForAll("nodes") RecurrentNode node) {
    node.constants.clear();
    Session session = Session.open(node.model(FLOAT));
    Map<String, Tensor> spoiled = new HashMap<>();
    node.feeds(FLOAT)
        .forEach(
            (name, value) ->
                spoiled.put(
                    name,
                    name.equals("sequence_lens")
                        ? filled(value, node.steps)
                        : filled(value, Double.NaN)));
    session.run(spoiled);
    assertClose(session.run(node.feeds(FLOAT)), Reference.run(node), 1e-5);
  }

  private static Tensor filled(Tensor like, double value) {
    double[] values = new double[like.size()];
    Arrays.fill(values, value);
    return Tensor.of(values, like.shape()).cast(like.type());
  }

  private static Map<String, Tensor> run(RecurrentNode node, ElementType type, boolean vector) {
    return Session.open(node.model(type), SessionOptions.defaults().withVectorKernels(vector))
        .run(node.feeds(type));
  }
}
