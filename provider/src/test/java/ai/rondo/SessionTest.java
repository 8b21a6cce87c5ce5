package ai.rondo;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.RondoException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SessionTest {
  private static final Map<String, Tensor> X =
      Map.of("x", Tensor.of(new float[] {1, 2, 3, 4}, 2, 2));

  /** sum = x + w, y = sum · sum, z = −other; w is an input with a default. */
  private static Model model() {
    Graph graph =
        new Graph(
            "g",
            List.of(ValueInfo.tensor("x", FLOAT, "N", "2"), ValueInfo.tensor("w", FLOAT, "2")),
            List.of(ValueInfo.tensor("y", FLOAT, "N", "2")),
            Map.of("w", Tensor.of(new float[] {10, 20}, 2)),
            List.of(
                Node.of("Mul", List.of("sum", "sum"), List.of("y")),
                Node.of("Add", List.of("x", "w"), List.of("sum")),
                Node.of("Neg", List.of("w"), List.of("negated"))),
            Extras.none());
    return Model.of(graph, 17);
  }

  @Test
  void opensFromBytesAndStreamsAndSortsTheNodes() {
    byte[] bytes = ModelFiles.toBytes(model());
    for (Session session :
        List.of(Session.open(bytes), Session.open(new ByteArrayInputStream(bytes)))) {
      assertThat(session.run(X).get("y").toFloatArray()).containsExactly(121, 484, 169, 576);
    }
  }

  @Test
  void describesItself() {
    Session session = Session.open(model(), SessionOptions.defaults().withVectorKernels(false));
    assertThat(session.inputs()).extracting(ValueInfo::toString).containsExactly("x: float[N,2]");
    assertThat(session.outputs()).extracting(ValueInfo::name).containsExactly("y");
    assertThat(session.metadata().producerName()).isEqualTo("Rondo");
    assertThat(session.kernels()).startsWith("scalar");
  }

  @Test
  void anInitializerThatIsAnInputCanBeFedForOneRun() {
    Session session = Session.open(model());
    Map<String, Tensor> both = Map.of("x", X.get("x"), "w", Tensor.zeros(FLOAT, 2));
    assertThat(session.run(both).get("y").toFloatArray()).containsExactly(1, 4, 9, 16);
    assertThat(session.run(X).get("y").toFloatArray()).containsExactly(121, 484, 169, 576);
  }

  @Test
  void givesAnyValueAndNeedsOnlyTheInputsThatItDependsOn() {
    Session session = Session.open(model());
    Map<String, Tensor> out =
        session.run(X, RunOptions.defaults().withOutputs(List.of("sum", "x")));
    assertThat(out.keySet()).containsExactly("sum", "x");
    assertThat(out.get("sum").toFloatArray()).containsExactly(11, 22, 13, 24);
    RunOptions negated = RunOptions.defaults().withOutputs(List.of("negated"));
    assertThat(session.run(Map.of(), negated).get("negated").toFloatArray())
        .containsExactly(-10, -20);
    assertThat(session.run(X, negated).get("negated").toFloatArray()).containsExactly(-10, -20);
    assertThatThrownBy(() -> session.run(X, RunOptions.defaults().withOutputs(List.of("why"))))
        .isInstanceOf(InvalidDataException.class)
        .hasMessage("the model has no value \"why\"; its outputs are [y]");
  }

  @Test
  void namesWhatIsWrongWithTheInputs() {
    Session session = Session.open(model());
    session.run(X);
    assertRefused(session, Map.of(), "input \"x\" is missing; expected float[N,2]");
    assertRefused(
        session, Map.of("X", X.get("x")), "the model has no input \"X\"; its inputs are [x]");
    assertRefused(
        session,
        Map.of("x", X.get("x"), "extra", X.get("x")),
        "the model has no input \"extra\"; its inputs are [x]");
    assertRefused(
        session,
        Map.of("x", Tensor.zeros(FLOAT, 2, 3)),
        "input \"x\" is float[2,3], expected float[N,2]");
    assertRefused(
        session,
        Map.of("x", Tensor.zeros(FLOAT, 2)),
        "input \"x\" is float[2], expected float[N,2]");
    assertRefused(
        session,
        Map.of("x", Tensor.of(new double[2], 1, 2)),
        "input \"x\" is double[1,2], expected float[N,2]");
  }

  @Test
  @SuppressWarnings("NullAway")
  void aNullArgumentIsNamed() {
    assertThatThrownBy(() -> Session.open(getClass().getResourceAsStream("missing.onnx")))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContainingAll("the stream for the model is null", "getResourceAsStream");
    Session session = Session.open(model());
    Map.<String, Runnable>of(
            "path", () -> Session.open((Path) null),
            "bytes", () -> Session.open((byte[]) null),
            "model", () -> Session.open((Model) null),
            "options", () -> Session.open(new byte[0], null),
            "inputs", () -> session.run(null),
            "limits", () -> SessionOptions.defaults().withLimits(null),
            "outputToInput", () -> session.stream(null),
            "one of the streams",
                () -> session.stepAll(Collections.singletonList(null), List.of(X)))
        .forEach(
            (name, call) ->
                assertThatThrownBy(call::run)
                    .isInstanceOf(NullPointerException.class)
                    .hasMessage(name + " is null"));
  }

  private static void assertRefused(Session session, Map<String, Tensor> inputs, String message) {
    assertThatThrownBy(() -> session.run(inputs))
        .isInstanceOf(InvalidDataException.class)
        .hasMessage(message);
  }

  @Test
  void sharesNoArrayWithTheCaller() {
    Session session = Session.open(model());
    float[] reused = {1, 2};
    Tensor first =
        session
            .run(
                Map.of("x", Tensor.wrap(reused, 1, 2)),
                RunOptions.defaults().withOutputs(List.of("x", "y")))
            .get("x");
    reused[0] = 5;
    first.toFloatArray()[1] = 7;
    Tensor y = session.run(Map.of("x", Tensor.wrap(reused, 1, 2))).get("y");
    session.run(Map.of("x", Tensor.zeros(FLOAT, 1, 2)));
    assertThat(first.toFloatArray()).containsExactly(1, 2);
    assertThat(y.toFloatArray()).containsExactly(225, 484);
  }

  @Test
  void runsTheUsersOperatorAtTheVersionThatTheModelImports() {
    GraphBuilder builder = new GraphBuilder("g", 17);
    Wire x = builder.input(ValueInfo.tensor("x", FLOAT, "2", "2"));
    builder.output(
        x.apply("example::Reshaped", Map.of("rows", Attribute.of(4))).apply("Neg"),
        ValueInfo.undeclared("y"));
    SessionOptions options =
        SessionOptions.defaults()
            .withOperator(
                "example",
                "Reshaped",
                1,
                node -> {
                  int rows = (int) ((Attribute.Int) node.attributes().get("rows")).value();
                  return inputs -> List.of(inputs.get(0).reshape(rows, 4 / rows));
                })
            .withOperator(
                "example",
                "Reshaped",
                3,
                node ->
                    inputs -> {
                      throw new IllegalStateException("version 3");
                    });
    assertThat(Session.open(builder.buildModel().withOpset("example", 2), options).run(X).get("y"))
        .isEqualTo(Tensor.of(new float[] {-1, -2, -3, -4}, 4, 1));
    Session newer = Session.open(builder.buildModel().withOpset("example", 3), options);
    assertThatThrownBy(() -> newer.run(X))
        .isInstanceOf(RondoException.class)
        .hasMessageContainingAll("example::Reshaped", "version 3");
  }

  @Test
  void profilesTheNodesThatRun() {
    List<NodeProfile> profile = Session.open(model()).profile(X, 3);
    assertThat(profile).extracting(NodeProfile::operator).containsExactly("Add", "Mul");
    assertThat(profile).extracting(NodeProfile::outputs).containsOnly("float[2,2]");
    assertThat(profile).extracting(NodeProfile::flops).containsOnly(4L);
  }
}
