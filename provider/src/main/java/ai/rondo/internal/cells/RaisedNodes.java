package ai.rondo.internal.cells;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.graph.Renaming;
import ai.rondo.tensor.ElementType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Tells the recurrent nodes that Rondo has raised from those of the file. */
public final class RaisedNodes {
  /** What the name of a raised node starts with. The file's name for its hidden state follows. */
  static final String NAME = "cell that gives ";

  private RaisedNodes() {}

  static boolean isRaised(Node node) {
    return node.name().startsWith(NAME) && Recurrence.isStandard(node);
  }

  /**
   * Returns a raised model that is right for an empty sequence too. A loop then ends in the states
   * that it starts with, where a recurrent node gives zeros. A stream sees to that by itself.
   */
  public static Model keepingStatesWithoutSteps(Model raised) {
    boolean any = false;
    for (Node node : raised.graph().nodes()) {
      any |= isRaised(node);
    }
    if (!any) {
      return raised;
    }

    Emitter out = new Emitter(Names.builderBeside(raised));
    GraphBuilder graph = out.graph();
    for (Node node : raised.graph().nodes()) {
      Map<String, String> initial = new LinkedHashMap<>();
      Map<String, String> last = new HashMap<>();
      for (int i = 0; isRaised(node) && i < Recurrence.states(node).size(); i++) {
        if (!node.input(Recurrence.initialInput(node, i)).isEmpty()) {
          initial.put(node.output(1 + i), node.input(Recurrence.initialInput(node, i)));
          last.put(node.output(1 + i), graph.freshName("last"));
        }
      }
      graph.add(node.withOutputs(Renaming.of(node.outputs(), last)));
      initial.forEach(
          (state, first) -> {
            Wire steps = out.cast(out.dimension(graph.wire(node.input(0)), 0), ElementType.BOOL);
            graph.add(
                Node.of("Where", List.of(steps.name(), last.get(state), first), List.of(state)));
          });
    }
    return raised.withGraph(
        Graphs.prune(Graphs.joined(raised.graph().withNodes(List.of()), graph.build())));
  }
}
