package ai.rondo.onnxruntime;

import static ai.rondo.onnxruntime.Fixtures.H;
import static ai.rondo.onnxruntime.Host.once;
import static ai.rondo.tensor.ElementType.BOOL;
import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.onnxruntime.RondoProvider.Claim;
import ai.rondo.onnxruntime.RondoProvider.Partition;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link Claim#ALL} takes, what it leaves, and that the results are right either way. */
@NeedsShim
class ClaimAllTest {
  private final Fixtures f = new Fixtures(FLOAT);
  private final Host host = new Host();

  @Test
  void aModelIsOnePartitionEvenIfItsPartsAreNotConnected() {
    Model model = f.model(f.layer("LSTM", f.x.tanh()).sigmoid(), f.layer("GRU", f.x), f.x.tanh());
    assertThat(host.runBesideStock(model, f.inputs())).map(Partition::runs).containsExactly(1L);
  }

  @ParameterizedTest
  @EnumSource(names = "STRING", mode = EnumSource.Mode.EXCLUDE)
  void everyTypeCrossesBothWays(ElementType type) {
    Fixtures g = new Fixtures(type);
    Model model = g.model(g.node(g.builder, "Transpose", "t", Map.of(), g.x));
    Tensor x = Tensor.of(new long[] {0, 1, 2, 3, 100, 0, 127, 1}, 1, 2, H).cast(type);
    assertThat(host.run(model, Claim.ALL, Map.of("x", x))).map(Partition::runs).containsExactly(1L);
  }

  @Test
  void anOperatorThatRondoLacksSplitsTheModelAndSmallIslandsStayWithIt() {
    Wire first = f.layer("GRU", f.x).squeeze(1);
    Wire island = f.foreign(f.builder, f.foreign(f.builder, first).sigmoid());
    Model model = f.model(f.layer("LSTM", island), f.foreign(f.builder, f.x.tanh()));
    List<Partition> partitions = host.runBesideStock(model, f.inputs());
    assertThat(partitions).hasSize(2);
    assertThat(partitions.get(0).nodes()).hasSize(2).first().isEqualTo("GRU \"gru\"");
    assertThat(partitions.get(1)).isEqualTo(once("LSTM \"lstm\""));
  }

  @Test
  void aLongChainOfLightNodesIsWorthTheCrossing() {
    Wire chain = f.foreign(f.builder, f.x);
    for (int i = 0; i < 8; i++) {
      chain = chain.tanh();
    }
    assertThat(host.runBesideStock(f.model(chain), f.inputs()).get(0).nodes()).hasSize(8);
  }

  @Test
  void aWeightIsPreparedInThePartitionThatUsesIt() {
    Wire late = f.foreign(f.builder, f.sru(f.builder, "sru", f.x));
    Model model = f.model(f.node(f.builder, "MatMul", "dense", Map.of(), late, f.normalized(H, H)));
    host.engine(Claim.ALL).run(model, f.inputs());
    assertThat(host.partitions().get(1).nodes())
        .containsExactly("ai.rondo::WeightNorm \"norm\"", "MatMul \"dense\"");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void takesNestedControlFlowWhole(boolean condition) {
    Wire choose = f.builder.input(ValueInfo.tensor("choose", BOOL));
    Wire loop =
        loop(body -> choice(body, choose, g -> f.sru(g, "sru", f.x).squeeze(1), this::negated));
    Map<String, Tensor> inputs =
        Map.of("x", f.random(5, 2, H), "choose", Tensor.of(new boolean[] {condition}).reshape());
    assertThat(host.run(f.model(loop), Claim.ALL, inputs)).containsExactly(once("Loop \"loop\""));
  }

  @Test
  void claimsInsideABranchWhoseSiblingHasAnOperatorThatRondoLacks() {
    Wire choose = f.builder.input(ValueInfo.tensor("choose", BOOL));
    Wire y =
        choice(f.builder, choose, g -> f.sru(g, "sru", f.x).squeeze(1), g -> f.foreign(g, f.x));
    host.engine(Claim.ALL)
        .run(
            f.model(y),
            Map.of("x", f.random(5, 2, H), "choose", Tensor.of(new boolean[] {true}).reshape()));
    assertThat(host.partitions()).singleElement().returns(1L, Partition::runs);
    assertThat(host.partitions().get(0).nodes()).startsWith("ai.rondo::SRU \"sru\"");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5})
  void takesAScanWhole(int batch) {
    GraphBuilder body = f.builder.subgraph("body");
    Wire next = body.input(f.declare("state")).add(body.input(f.declare("step"))).tanh();
    body.output(next, f.declare("next"));
    Wire start = f.builder.input(ValueInfo.tensor("start", FLOAT, "N", "H"));
    Map<String, Attribute> attributes =
        Map.of("body", Attribute.of(body.build()), "num_scan_inputs", Attribute.of(1));
    Model model = f.model(f.node(f.builder, "Scan", "scan", attributes, start, f.x));
    assertThat(
            host.run(
                model, Claim.ALL, Map.of("x", f.random(3, batch, H), "start", f.random(batch, H))))
        .containsExactly(once("Scan \"scan\""));
  }

  @Test
  void aSequenceMayLiveInsideAPartitionButDoesNotCross() {
    Wire steps = f.node(f.builder, "SplitToSequence", "split", Map.of(), f.layer("GRU", f.x));
    Wire last =
        f.node(
            f.builder,
            "SequenceAt",
            "last",
            Map.of(),
            steps,
            f.builder.constant("at", Tensor.of(new long[] {-1}).reshape()));
    Model inside = f.model(last);
    assertThat(host.runBesideStock(inside, f.inputs()).get(0).nodes()).hasSize(3);

    Graph graph = inside.graph();
    ValueInfo sequence =
        ValueInfo.of(steps.name(), new ValueType.OfSequence(new ValueType.OfTensor(FLOAT, null)));
    Model crossing = inside.withGraph(graph.withOutputs(List.of(graph.outputs().get(0), sequence)));
    assertThat(host.engine(Claim.ALL).run(crossing, f.inputs())).containsKey(steps.name());
    assertThat(host.partitions()).containsExactly(once("GRU \"gru\""));
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 2048})
  void aLargeStaticallyQuantisedLayerStaysWithOnnxruntime(int columns) {
    Wire scale = f.builder.constant("scale", Tensor.of(new float[] {1f / 64}).reshape());
    Wire zero = f.builder.constant("zero", Tensor.zeros(ElementType.INT8));
    long[] levels = new Random(1).longs((long) H * columns, -64, 64).toArray();
    Wire w = f.builder.constant("bytes", Tensor.of(levels, H, columns).cast(ElementType.INT8));
    Wire x = f.x.apply("QuantizeLinear", scale, zero).apply("DequantizeLinear", scale, zero);
    Model model = f.model(x.matMul(w.apply("DequantizeLinear", scale, zero)), f.layer("GRU", f.x));
    List<String> claimed = host.run(model, Claim.ALL, f.inputs()).get(0).nodes();
    assertThat(claimed).contains("GRU \"gru\"").hasSize(columns == 16 ? 5 : 1);
  }

  @Test
  void aTypeThatRondoLacksStaysWithOnnxruntime() {
    int uint32 = 12;
    Wire unsigned = f.x.apply("Abs", Map.of()).apply("Cast", Map.of("to", Attribute.of(uint32)));
    Wire back = unsigned.apply("Cast", Map.of("to", Attribute.of(FLOAT.onnxCode())));
    assertThat(host.runBesideStock(f.model(f.layer("GRU", back)), f.inputs()))
        .containsExactly(once("GRU \"gru\""));
  }

  /** A tensor of so many axes is beyond Rondo, which finds that only when it reads the weights. */
  @Test
  void aGraphThatRondoCannotLoadStaysWithOnnxruntime() {
    long[] tooManyAxes = new long[Shapes.MAX_RANK + 1];
    Arrays.fill(tooManyAxes, 1);
    Wire deep = f.builder.op("Reshape", Map.of(), f.weight(1), f.builder.ints(tooManyAxes));
    Wire sum =
        f.builder.op(
            "Reshape", Map.of(), f.x.apply("ReduceSum", Map.of()).add(deep), f.builder.ints(1));
    assertThat(host.runBesideStock(f.model(sum), f.inputs())).isEmpty();
  }

  /** Neither side has Col2Im for integers, and it is onnxruntime that says so, at once. */
  @Test
  void aNodeIsNotClaimedForATypeThatItsOperatorLacksInRondo() {
    GraphBuilder graph = new GraphBuilder("test", 18);
    Wire blocks = graph.input(ValueInfo.tensor("x", INT64, "1", "2", "3"));
    graph.output(
        blocks.apply("Col2Im", graph.ints(4), graph.ints(2)),
        ValueInfo.of("y", new ValueType.OfTensor(INT64, null)));
    assertThatThrownBy(() -> host.engine(Claim.ALL).load(graph.buildModel()))
        .hasMessageContaining("Col2Im")
        .hasMessageNotContaining("Rondo");
  }

  @Test
  void aRunBeyondRondosLimitsNamesTheWayOut() {
    Wire size = f.builder.input(ValueInfo.tensor("size", INT64, "1"));
    Model model = f.model(f.weight(1).apply("Expand", size));
    Map<String, Tensor> inputs =
        Map.of("x", f.random(1, 1, H), "size", Tensor.of(new long[] {(1 << 30) + 1}, 1));
    assertThatThrownBy(() -> host.engine(Claim.ALL).run(model, inputs))
        .hasMessageContainingAll("maxTensorElements", "Claim.ALL_RECURRENT");
  }

  private Wire negated(GraphBuilder graph) {
    return graph.op("Neg", Map.of(), f.x);
  }

  private Wire choice(
      GraphBuilder graph,
      Wire condition,
      Function<GraphBuilder, Wire> then,
      Function<GraphBuilder, Wire> otherwise) {
    return graph.op(
        "If",
        Map.of(
            "then_branch",
            branch(graph, "then", then),
            "else_branch",
            branch(graph, "else", otherwise)),
        condition);
  }

  private Attribute branch(GraphBuilder outer, String name, Function<GraphBuilder, Wire> result) {
    GraphBuilder branch = outer.subgraph(name);
    branch.output(result.apply(branch), f.declare(name));
    return Attribute.of(branch.build());
  }

  /** Adds what the body gives to x, three times. */
  private Wire loop(Function<GraphBuilder, Wire> addend) {
    GraphBuilder body = f.loopBody();
    body.output(body.input(f.declare("sum")).add(addend.apply(body)), f.declare("next"));
    return f.loop(body, f.trips(3));
  }
}
