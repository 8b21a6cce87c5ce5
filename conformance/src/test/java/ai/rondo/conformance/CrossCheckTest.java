package ai.rondo.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.SessionOptions;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CrossCheckTest {
  private static final Engine FAULTY_TANH =
      Engine.rondo(
          SessionOptions.defaults()
              .withOperator("", "Tanh", 7, node -> inputs -> List.of(inputs.get(0))));
  private static final Map<String, Tensor> INPUTS =
      Map.of("x", Tensor.of(new float[] {1, -2}, 2), "c", Tensor.of(new boolean[] {false}));

  private static Model branching() {
    GraphBuilder builder = new GraphBuilder("branching", 17);
    Wire x = builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "2")).apply("Neg");
    Wire condition = builder.input(ValueInfo.tensor("c", ElementType.BOOL));
    GraphBuilder yes = builder.subgraph("yes");
    yes.output(yes.op("Abs", x), ValueInfo.tensor("a", ElementType.FLOAT, "2"));
    GraphBuilder no = builder.subgraph("no");
    no.output(no.op("Relu", x).tanh().sigmoid(), ValueInfo.tensor("b", ElementType.FLOAT, "2"));
    builder.output(
        condition
            .apply(
                "If",
                Map.of(
                    "then_branch",
                    Attribute.of(yes.build()),
                    "else_branch",
                    Attribute.of(no.build())))
            .apply("Exp"),
        ValueInfo.tensor("y", ElementType.FLOAT, "2"));
    return builder.buildModel();
  }

  @Test
  void findsTheFaultyNodeInsideTheBranchThatIsTaken() {
    CrossCheck check =
        new CrossCheck(FAULTY_TANH, CrossCheck.reference(), CrossCheck.DEFAULT_TOLERANCE);
    assertThat(check.compare(branching(), INPUTS).get("y").matches()).isFalse();
    assertThat(check.firstDivergence(branching(), INPUTS).orElseThrow().node().opType())
        .isEqualTo("Tanh");
  }

  @Test
  void findsNothingWhenTheEnginesAgree() {
    assertThat(
            new CrossCheck(Engine.rondo(), CrossCheck.reference(), CrossCheck.DEFAULT_TOLERANCE)
                .firstDivergence(branching(), INPUTS))
        .isEmpty();
  }
}
