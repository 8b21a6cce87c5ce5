package ai.rondo.internal.compile;

import static ai.rondo.tensor.ElementType.BOOL;
import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ConstantFolderTest {
  private final GraphBuilder builder = new GraphBuilder("g", 17);
  private final Wire x = builder.input(ValueInfo.tensor("x", FLOAT, "2"));
  private final Wire w = builder.constant("w", Tensor.of(new float[] {1, 2}, 2));

  private Attribute branch(Function<GraphBuilder, Wire> body) {
    GraphBuilder branch = builder.subgraph("branch");
    Wire result = body.apply(branch);
    branch.output(result, ValueInfo.undeclared(result.name()));
    return Attribute.of(branch.build());
  }

  /** y = condition ? x + (−w) : a reshape that cannot work. */
  private Model choice(Wire condition) {
    Attribute good = branch(b -> b.op("Add", x, b.op("Neg", w)));
    Attribute broken = branch(b -> b.op("Reshape", w, b.ints(3)));
    builder.output(
        condition.apply("If", Map.of("then_branch", good, "else_branch", broken)),
        ValueInfo.undeclared("y"));
    return builder.buildModel();
  }

  @Test
  void replacesAConstantIfByItsBranch() {
    Graph folded =
        ConstantFolder.fold(choice(builder.constant("yes", Tensor.of(new boolean[] {true}))))
            .graph();
    assertThat(folded.nodes())
        .extracting(Node::opType)
        .containsExactly("Add", "Identity", "Identity");
    assertThat(folded.initializers().values()).containsExactly(Tensor.of(new float[] {-1, -2}, 2));
  }

  @Test
  void foldsInsideBranchesAndLeavesTheirFaultsForTheRun() {
    Model model = choice(builder.input(ValueInfo.tensor("c", BOOL)));
    Node folded = ConstantFolder.fold(model).graph().nodes().get(0);
    assertThat(((Attribute.Body) folded.attributes().get("then_branch")).value().nodes())
        .extracting(Node::opType)
        .containsExactly("Add");

    Session session = Session.open(model);
    Tensor zeros = Tensor.zeros(FLOAT, 2);
    assertThat(
            session
                .run(Map.of("x", zeros, "c", Tensor.of(new boolean[] {true})))
                .get("y")
                .toFloatArray())
        .containsExactly(-1, -2);
    assertThatThrownBy(() -> session.run(Map.of("x", zeros, "c", Tensor.zeros(BOOL))))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageStartingWith("Reshape");
  }

  @Test
  void aFaultThatEveryRunWouldMeetFailsTheLoad() {
    builder.output(w.reshape(3), ValueInfo.undeclared("y"));
    assertThatThrownBy(() -> Session.open(builder.buildModel()))
        .isInstanceOf(InvalidModelException.class)
        .hasMessageStartingWith("Reshape");
  }

  @Test
  void refusesANodeThatBreaksItsSchema() {
    Model model = builder.buildModel();
    Graph graph =
        model
            .graph()
            .withNodes(List.of(Node.of("Log", List.of(w.name()), List.of("y", "z"))))
            .withOutputs(List.of(ValueInfo.undeclared("z")));
    assertThatThrownBy(() -> ConstantFolder.fold(model.withGraph(graph)))
        .isInstanceOf(InvalidModelException.class)
        .hasMessageContaining("has 2 outputs, expected at most 1");
  }

  @Test
  void aSessionFoldsAWeightMadeOfSmallFactorsAndAFileKeepsTheFactors() {
    Wire column = builder.constant("column", Tensor.zeros(ElementType.FLOAT, 300, 1));
    builder.output(column.matMul(column.transpose(1, 0)), ValueInfo.undeclared("weight"));
    Model model = builder.buildModel();
    assertThat(ConstantFolder.fold(model, Environment.plain(), true).graph().nodes()).isEmpty();
    assertThat(ConstantFolder.fold(model).graph().nodes())
        .extracting(Node::opType)
        .contains("MatMul");
  }

  @Test
  void leavesLargeFillsAndRandomNodes() {
    builder.output(builder.ints(1000, 1000).apply("ConstantOfShape"), ValueInfo.undeclared("fill"));
    Wire ratio = builder.constant("ratio", Tensor.of(new float[] {0.5f}));
    builder.output(
        w.apply("Dropout", ratio, builder.constant("training", Tensor.of(new boolean[] {true}))),
        ValueInfo.undeclared("noise"));
    assertThat(ConstantFolder.fold(builder.buildModel()).graph().nodes())
        .extracting(Node::opType)
        .contains("ConstantOfShape", "Dropout");
  }
}
