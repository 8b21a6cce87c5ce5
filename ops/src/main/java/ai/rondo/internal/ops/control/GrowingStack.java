package ai.rondo.internal.ops.control;

import ai.rondo.graph.Graph;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.SubgraphRunner;
import ai.rondo.internal.tensor.Shapes;

/** A scan output of a Loop, whose length is known only at the end. Its room doubles as it fills. */
final class GrowingStack {
  private static final int FIRST_ROOM = 4;

  private final SubgraphRunner body;
  private final boolean declared;
  private final Stack pending;
  private final Stack result;
  private final Buffer spare;
  private int itemSize;

  GrowingStack(Graph graph, int source, SubgraphRunner body, Buffer output) {
    this.body = body;
    declared = graph.outputs().get(source).type() instanceof ValueType.OfTensor;
    pending = new Stack(graph, source, 0, body.newBuffer());
    result = new Stack(graph, source, 0, output);
    spare = body.newBuffer();
  }

  /** Returns whether the body declares the type of these tensors. */
  boolean isDeclared() {
    return declared;
  }

  /** Adds the body's latest tensor. Index 0 starts afresh, with the room that was last needed. */
  void add(int index, long mostIterations) {
    Buffer item = body.output(pending.source);
    if (index == 0) {
      boolean recurs = item.size() == itemSize && pending.length() > 0;
      long room = FIRST_ROOM;
      while (recurs && room < pending.length()) {
        room *= 2;
      }
      pending.open(item, Shapes.dimension(Math.min(room, mostIterations)));
      itemSize = item.size();
    } else if (index == pending.length()) {
      spare.assign(pending.output());
      pending.reopen(Shapes.dimension(Math.min(2L * index, mostIterations)));
      System.arraycopy(spare.array(), 0, pending.output().array(), 0, spare.size());
    }
    pending.put(index, item);
  }

  /** Writes the output from so many tensors, which are like the body's latest. */
  void finish(int count) {
    result.open(body.output(result.source), count);
    if (count > 0) {
      System.arraycopy(pending.output().array(), 0, result.output().array(), 0, count * itemSize);
    }
  }

  /** Writes the output of a loop whose body never ran. */
  void finishAsDeclared() {
    result.openAsDeclared(0);
  }
}
