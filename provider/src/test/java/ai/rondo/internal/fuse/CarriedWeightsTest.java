package ai.rondo.internal.fuse;

import static ai.rondo.tensor.ElementType.BOOL;
import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each model starts from h = [1, 1], and multiplies it by the carried matrix on every trip. */
class CarriedWeightsTest {
  private static final Tensor WEIGHTS = Tensor.of(new float[] {2, 0, 0, 3}, 2, 2);
  private static final Tensor ONES = Tensor.of(new float[] {1, 1}, 1, 2);

  private static Node node(String operator, String output, String... inputs) {
    return Node.of(operator, List.of(inputs), List.of(output));
  }

  private static Graph graph(List<ValueInfo> inputs, List<String> outputs, Node... nodes) {
    List<ValueInfo> declared = outputs.stream().map(ValueInfo::undeclared).toList();
    return new Graph("g", inputs, declared, Map.of(), List.of(nodes), Extras.none());
  }

  private static Model model(Node node) {
    Graph graph =
        graph(List.of(ValueInfo.tensor("trips", INT64)), node.outputs(), node)
            .withInitializers(
                Map.of("ones", ONES, "weights", WEIGHTS, "steps", Tensor.zeros(FLOAT, 3)));
    return new GraphBuilder("g", 17).buildModel().withGraph(graph);
  }

  /** The body reads h and w. Its results are the next h, the next w and any slices to stack. */
  private static Model loop(List<String> results, Node... nodes) {
    List<ValueInfo> inputs =
        List.of(
            ValueInfo.tensor("i", INT64),
            ValueInfo.tensor("go", BOOL),
            ValueInfo.undeclared("h"),
            ValueInfo.undeclared("w"));
    Graph body = graph(inputs, Stream.concat(Stream.of("go"), results.stream()).toList(), nodes);
    List<String> outputs = List.of("y", "last", "stack").subList(0, results.size());
    return model(
        Node.of("Loop", List.of("trips", "", "ones", "weights"), outputs)
            .withAttribute("body", Attribute.of(body)));
  }

  private static Map<String, Tensor> run(Session session, long trips) {
    return session.run(Map.of("trips", Tensor.of(new long[] {trips})));
  }

  /** Returns what the product's second operand is called once the model is fused. */
  private static String operand(Model model) {
    return Graphs.allNodes(Fusions.apply(model).graph()).stream()
        .filter(node -> node.operator().equals("MatMul"))
        .findFirst()
        .orElseThrow()
        .input(1);
  }

  @Test
  void weightsThatAreOnlyHandedOnAreReadAsAConstant() {
    Model model = loop(List.of("next", "w"), node("MatMul", "next", "h", "w"));
    assertThat(operand(model)).isEqualTo("weights");
    Session session = Session.open(model);
    assertThat(run(session, 3).get("y").toFloatArray()).containsExactly(8, 27);
    assertThat(run(session, 3).get("last").toFloatArray()).containsExactly(2, 0, 0, 3);
    assertThat(run(session, 0).get("y").toFloatArray()).containsExactly(1, 1);
    assertThat(run(session, 0).get("last").toFloatArray()).containsExactly(2, 0, 0, 3);
  }

  @Test
  void copiesOfThemAreTheConstantTooAndCanBeStacked() {
    Model model =
        loop(
            List.of("next", "again", "copy"),
            node("Identity", "copy", "w"),
            node("Identity", "again", "copy"),
            node("MatMul", "next", "h", "copy"));
    assertThat(operand(model)).isEqualTo("weights");
    Map<String, Tensor> outputs = run(Session.open(model), 2);
    assertThat(outputs.get("y").toFloatArray()).containsExactly(4, 9);
    assertThat(outputs.get("last").toFloatArray()).containsExactly(2, 0, 0, 3);
    assertThat(outputs.get("stack").toFloatArray()).containsExactly(2, 0, 0, 3, 2, 0, 0, 3);
  }

  @Test
  void weightsThatChangeStayCarried() {
    Model model =
        loop(
            List.of("next", "twice"),
            node("MatMul", "next", "h", "w"),
            node("Add", "twice", "w", "w"));
    assertThat(operand(model)).isEqualTo("w");
    assertThat(run(Session.open(model), 2).get("y").toFloatArray()).containsExactly(8, 18);
  }

  @Test
  void constantsThatTradePlacesStayCarried() {
    Model model = loop(List.of("w", "copy"), node("Identity", "copy", "h"));
    Session session = Session.open(model);
    assertThat(run(session, 1).get("last").toFloatArray()).containsExactly(1, 1);
    assertThat(run(session, 2).get("last").toFloatArray()).containsExactly(2, 0, 0, 3);
  }

  @Test
  void weightsThatTheCallerFeedsAreTheOnesUsed() {
    Model model = loop(List.of("next", "w"), node("MatMul", "next", "h", "w"));
    List<ValueInfo> inputs = new ArrayList<>(model.graph().inputs());
    inputs.add(ValueInfo.tensor("weights", FLOAT, "2", "2"));
    Session session = Session.open(model.withGraph(model.graph().withInputs(inputs)));
    Tensor fed = Tensor.of(new float[] {5, 0, 0, 7}, 2, 2);
    Map<String, Tensor> outputs =
        session.run(Map.of("trips", Tensor.of(new long[] {2}), "weights", fed));
    assertThat(outputs.get("y").toFloatArray()).containsExactly(25, 49);
    assertThat(run(session, 2).get("y").toFloatArray()).containsExactly(4, 9);
  }

  @Test
  void aScanIsTreatedAlike() {
    Graph body =
        graph(
            Stream.of("h", "w", "step").map(ValueInfo::undeclared).toList(),
            List.of("next", "w"),
            node("MatMul", "next", "h", "w"));
    Model model =
        model(
            Node.of("Scan", List.of("ones", "weights", "steps"), List.of("y", "last"))
                .withAttribute("num_scan_inputs", Attribute.of(1))
                .withAttribute("body", Attribute.of(body)));
    assertThat(operand(model)).isEqualTo("weights");
    assertThat(run(Session.open(model), 0).get("y").toFloatArray()).containsExactly(8, 27);
  }
}
