package ai.rondo.internal.ports;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PortsTest {
  private final GraphBuilder graph = new GraphBuilder("net", 17);

  private static ValueInfo declare(String name, String shape) {
    return ValueInfo.tensor(name, FLOAT, shape.replace("?", "").split(" ", -1));
  }

  private Wire input(String name, String shape) {
    return graph.input(declare(name, shape));
  }

  /** Returns Y and the final state of a GRU of 3 units over [T,N,4]. */
  private List<Wire> gru(Wire x, Wire state) {
    Wire w = graph.constant("w", Tensor.zeros(FLOAT, 1, 9, 4));
    Wire r = graph.constant("r", Tensor.zeros(FLOAT, 1, 9, 3));
    return graph.op("GRU", Map.of(), 2, List.of(x, w, r, graph.wire(""), graph.wire(""), state));
  }

  private Ports finish(Wire y, String shape) {
    graph.output(y, declare("y", shape));
    return Ports.of(graph.buildModel());
  }

  private static List<Integer> axes(Ports ports, String name, String shape) {
    Port port = ports.of(declare(name, shape));
    return List.of(port.batchAxis(), port.timeAxis());
  }

  @Test
  void theGraphTellsTheAxesOfATimeFirstModelThatNamesNothing() {
    Ports ports =
        finish(
            gru(input("x", "? ? 4"), input("h", "1 ? 3")).get(0).squeeze(1).transpose(1, 2, 0),
            "? 3 ?");
    assertThat(axes(ports, "x", "? ? 4")).containsExactly(1, 0);
    assertThat(axes(ports, "h", "1 ? 3")).containsExactly(1, Port.NONE);
    assertThat(axes(ports, "y", "? 3 ?")).containsExactly(0, 2);
    assertThat(ports.of(declare("x", "? ? 4")).sampleAxis(7, 50, 4)).isEqualTo(1);
  }

  @Test
  void theOnlyOpenAxisIsNoBatchIfItIsTime() {
    Ports ports =
        finish(gru(input("x", "1 ? 4").transpose(1, 0, 2), graph.wire("")).get(1), "1 1 3");
    assertThat(axes(ports, "x", "1 ? 4")).containsExactly(0, 1);
    assertThat(ports.of(declare("x", "1 ? 4")).sampleAxis(50, 7, 4)).isZero();
  }

  @ParameterizedTest
  @CsvSource({"T batch 4,1", "? ? 4,0", "1 unk__7 4,1", "1 samples,-1", "height width,-1"})
  void namesTellTheBatchWhereTheGraphDoesNot(String shape, int batch) {
    assertThat(axes(finish(input("x", shape).tanh(), shape), "x", shape))
        .containsExactly(batch, Port.NONE);
  }

  @Test
  void aModelThatRondoCannotLoadIsDescribedByItsDeclarations() {
    graph.output(input("x", "T N 4").tanh(), declare("y", "T N 4"));
    Model sound = graph.buildModel();
    Ports ports = Ports.of(sound.withGraph(sound.graph().withNodes(List.of())));
    assertThat(axes(ports, "x", "T N 4")).containsExactly(1, Port.NONE);
  }

  @Test
  void stepsLieWhereTheColumnsDoNotOrElseAlongTime() {
    Wire y = gru(input("x", "N 4 4").transpose(2, 0, 1), graph.wire("")).get(1);
    Port square = finish(y, "1 N 3").of(declare("x", "N 4 4"));
    assertThat(square.stepAxis(0, 4)).isEqualTo(2);
    assertThat(new Port(declare("x", "N 9 4"), 0, 2, false).stepAxis(0, 4)).isEqualTo(1);
  }

  @Test
  void anInputIsAStateOnlyIfItDoesNothingButStartANode() {
    Wire x = input("x", "T N 4");
    Wire speaker = input("speaker", "1 N 3");
    Wire first = gru(x, input("h", "N 3").unsqueeze(0)).get(1).tanh();
    Ports ports = finish(first.add(gru(x, speaker).get(1)).add(speaker), "1 N 3");
    assertThat(ports.inputs())
        .filteredOn(input -> ports.of(input).isState())
        .map(ValueInfo::name)
        .containsExactly("h");
  }

  @Test
  void aStateTakesTheSizeThatTheGraphDemandsWhateverItsName() {
    // Each of 5 bands is a row of the layer, though the state's rows are named as the input's.
    Wire bands = input("x", "T N 20").reshape(0, -1, 4);
    Ports ports = finish(gru(bands, input("h", "1 N 3")).get(1), "1 N 3");
    Map<String, Tensor> given = Map.of("x", Tensor.zeros(FLOAT, 7, 2, 20));
    assertThat(ports.firstValue(declare("h", "1 N 3"), given))
        .isEqualTo(Tensor.zeros(FLOAT, 1, 10, 3));
    assertThat(
            Session.open(graph.buildModel()).stream(Map.of("y", "h")).step(given).get("y").shape())
        .containsExactly(1, 10, 3);
  }

  @Test
  void aStateThatNothingTiesDownTakesItsNameOrTheRowsOfTheInputs() {
    Wire x = input("x", "? T 4");
    Ports ports = finish(graph.op("my::Cell", x, input("a", "2 ? 3"), input("b", "T other")), "?");
    Map<String, Tensor> given = Map.of("x", Tensor.zeros(FLOAT, 5, 7, 4));
    assertThat(ports.firstShape(declare("a", "2 ? 3"), given)).containsExactly(2, 5, 3);
    assertThat(ports.firstShape(declare("b", "T other"), given)).containsExactly(7, 1);
  }
}
