package ai.rondo;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidModelException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.LocalFunction;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoadingTest {
  private static final Map<String, Tensor> X = Map.of("x", Tensor.of(new float[] {-2, 4}, 2));

  private static Node node(String operator, String input, String output) {
    return Node.of(operator, List.of(input), List.of(output));
  }

  private static Model model(Node... nodes) {
    return Model.of(
            new Graph(
                "g",
                List.of(ValueInfo.tensor("x", FLOAT, "2")),
                List.of(ValueInfo.undeclared("y")),
                Map.of(),
                List.of(nodes),
                Extras.none()),
            17)
        .withOpset("local", 1);
  }

  private static LocalFunction function(
      String name, Map<String, Attribute> defaults, Node... body) {
    return new LocalFunction(
        "local",
        name,
        "",
        List.of("x"),
        List.of("y"),
        List.of(),
        defaults,
        List.of(body),
        Map.of("", 17, "local", 1),
        Extras.none());
  }

  private static void assertInvalid(Model model, String... parts) {
    assertThatThrownBy(() -> Session.open(model))
        .isInstanceOf(InvalidModelException.class)
        .hasMessageContainingAll(parts);
  }

  @Test
  void theNotesOfToolsAreIgnored() {
    Attribute list = new Attribute.Unsupported("a list of tensors", Extras.none());
    Model model = model(node("Neg", "x", "y").withAttribute("__note", list));
    assertThat(Session.open(model).run(X).get("y").toFloatArray()).containsExactly(2, -4);
    assertInvalid(model(node("Neg", "x", "y").withAttribute("_note", Attribute.of(1))), "_note");
  }

  @Test
  void theAdviceOnAnOldRecurrentModelIsNotTheBareConverter() {
    Model model = model(Node.of("LSTM", List.of("x", "x", "x"), List.of("y"))).withOpset("", 6);
    assertThatThrownBy(() -> Session.open(model))
        .hasMessageContainingAll("Older opsets", "cannot upgrade RNN, GRU or LSTM");
  }

  @Test
  void aUsersOperatorWinsOverALowering() {
    Model model = model(node("com.microsoft::BiasGelu", "x", "y")).withOpset("com.microsoft", 1);
    SessionOptions options =
        SessionOptions.defaults()
            .withOperator("com.microsoft", "BiasGelu", 1, node -> inputs -> List.of(inputs.get(0)));
    assertThat(Session.open(model, options).run(X).get("y")).isEqualTo(X.get("x"));
  }

  @Test
  void reportsEverythingUnsupportedAtOnce() {
    Model model =
        model(
            node("Frob", "x", "a"),
            node("Frob", "a", "b"),
            node("other::Twiddle", "b", "c"),
            node("Cast", "c", "y").withAttribute("to", Attribute.of(14)));
    assertThatThrownBy(() -> Session.open(model))
        .isInstanceOfSatisfying(
            UnsupportedModelException.class, e -> assertThat(e.problems()).hasSize(3))
        .hasMessageContainingAll("Frob", "and 1 more", "other::Twiddle", "Cast");
  }

  @Test
  void reportsEveryUnsupportedModeToo() {
    Model model =
        model(
            node("Cast", "x", "a").withName("one").withAttribute("to", Attribute.of(14)),
            node("Cast", "a", "y").withName("two").withAttribute("to", Attribute.of(17)));
    assertThatThrownBy(() -> Session.open(model))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContainingAll("\"one\"", "\"two\"");
  }

  @Test
  void refusesOpsetsOutsideItsRangeButNotUnusedImports() {
    Model model = model(node("Neg", "x", "y"));
    assertThatThrownBy(() -> Session.open(model.withOpset("", 6)))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("version_converter");
    assertThatThrownBy(() -> Session.open(model.withOpset("", 99)))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("opset 99");
    assertThat(
            Session.open(model.withOpset("ai.onnx.ml", 99).withOpset("ai.rondo", 9))
                .run(X)
                .get("y")
                .toFloatArray())
        .containsExactly(2, -4);
  }

  @Test
  void refusesBadWiring() {
    assertInvalid(model(node("Neg", "y", "a"), node("Neg", "a", "y")), "cycle");
    assertInvalid(model(node("Neg", "ghost", "y")), "\"ghost\" is not defined");
    assertInvalid(model(node("Neg", "x", "y"), node("Abs", "x", "y")), "\"y\" is defined twice");
    assertInvalid(model(node("Neg", "x", "z")), "\"y\" is not defined");
    assertInvalid(model(node("Add", "x", "y")), "input B is missing");
  }

  @Test
  void refusesAttributesThatTheSchemaLacks() {
    assertInvalid(
        model(node("Neg", "x", "y").withAttribute("speed", Attribute.of(1))),
        "unknown attribute speed");
    assertInvalid(
        model(node("Elu", "x", "y").withAttribute("alpha", Attribute.of(1))),
        "alpha",
        "expected Real");
    assertInvalid(model(node("Cast", "x", "y")), "attribute to is missing");
  }

  @Test
  void inlinesFunctionsWithReferencesAndDefaults() {
    Attribute slope = new Attribute.Reference("slope", 1);
    LocalFunction leaky =
        function(
            "Leaky",
            Map.of("slope", Attribute.of(0.5f)),
            node("LeakyRelu", "x", "y").withAttribute("alpha", slope));
    LocalFunction twice =
        function(
            "Twice",
            Map.of("slope", Attribute.of(1f)),
            node("local::Leaky", "x", "a"),
            node("local::Leaky", "a", "y").withAttribute("slope", slope));
    Model model =
        model(
            node("local::Twice", "x", "a").withAttribute("slope", Attribute.of(3f)),
            node("local::Twice", "a", "y"));
    assertThat(
            Session.open(model.withFunctions(List.of(leaky, twice))).run(X).get("y").toFloatArray())
        .containsExactly(-1.5f, 4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Relu", "Celu"})
  void aFilesOwnFunctionWinsOverABuiltInOperator(String name) {
    LocalFunction local = function(name, Map.of(), node("Neg", "x", "y"));
    LocalFunction standard =
        new LocalFunction(
            "",
            name,
            "",
            local.inputs(),
            local.outputs(),
            local.attributeNames(),
            local.attributeDefaults(),
            local.nodes(),
            local.opsets(),
            local.extras());
    Model model = model(node(name, "x", "y")).withFunctions(List.of(standard));
    assertThat(Session.open(model).run(X).get("y").toFloatArray()).containsExactly(2, -4);
  }

  @Test
  void refusesRecursionAndFunctionsThatMultiply() {
    Model again = model(node("local::F0", "x", "y"));
    assertInvalid(
        again.withFunctions(List.of(function("F0", Map.of(), node("local::F0", "x", "y")))),
        "F0 calls itself");

    List<LocalFunction> doubling =
        new ArrayList<>(List.of(function("F40", Map.of(), node("Neg", "x", "y"))));
    for (int i = 0; i < 40; i++) {
      doubling.add(
          function(
              "F" + i,
              Map.of(),
              node("local::F" + (i + 1), "x", "a"),
              node("local::F" + (i + 1), "a", "y")));
    }
    Model bomb = again.withFunctions(doubling);
    assertThatThrownBy(
            () ->
                Session.open(
                    bomb,
                    SessionOptions.defaults().withLimits(Limits.defaults().withMaxNodes(1000))))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("maxNodes");
    assertThatThrownBy(
            () ->
                Session.open(
                    bomb,
                    SessionOptions.defaults().withLimits(Limits.defaults().withMaxNesting(8))))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("maxNesting");
  }

  @Test
  void aChainOfAHundredThousandNodesLoadsAndRuns() {
    Node[] chain = new Node[100_001];
    // Last node first, so that sorting has to follow the whole chain.
    for (int i = 0; i < chain.length; i++) {
      chain[chain.length - 1 - i] =
          node("Neg", i == 0 ? "x" : "v" + i, i == chain.length - 1 ? "y" : "v" + (i + 1));
    }
    SessionOptions tiny =
        SessionOptions.defaults().withLimits(Limits.defaults().withMaxRunBytes(64));
    assertThat(Session.open(model(chain), tiny).run(X).get("y").toFloatArray())
        .containsExactly(2, -4);
  }
}
