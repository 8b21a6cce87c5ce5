package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Iteration;
import ai.rondo.internal.graph.Iteration.Carried;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A carried value in which a loop only collects its results, as {@code ys.append(h)}, {@code ys =
 * cat(ys, h)} and {@code ys[t] = h} do. Carrying its whole gradient back would take quadratic time.
 *
 * <p>The forward loop numbers all elements that go in, and collects those numbers in the same way.
 * They tell where each final element came from, so its gradient is sent there once, and each
 * backward trip picks its own.
 *
 * @param value the carried value
 * @param writer the body's node that adds to it
 * @param items the positions of the writer's inputs that hold what is added
 */
record Collected(Carried value, Node writer, List<Integer> items) {
  /**
   * Returns a carried value as a collection, if it is one.
   *
   * @param seeded the body's outputs that get a gradient
   */
  static Optional<Collected> of(Iteration loop, Carried value, Collection<String> seeded) {
    Map<String, Node> producers = Graphs.producers(loop.body());
    Node writer = producers.get(value.after());
    while (writer != null && writer.operator().equals("Identity")) {
      writer = producers.get(writer.input(0));
    }
    return Optional.ofNullable(writer)
        .map(node -> new Collected(value, node, itemsOf(node, value.before())))
        .filter(found -> !found.items.isEmpty() && !found.isRead(loop.body(), seeded));
  }

  private static List<Integer> itemsOf(Node writer, String collection) {
    int at = writer.inputs().indexOf(collection);
    boolean replaces = Nodes.text(writer, "reduction", "none").equals("none");
    return switch (writer.operator()) {
      case "Concat" ->
          IntStream.range(0, at < 0 ? 0 : writer.inputs().size())
              .filter(input -> input != at)
              .boxed()
              .toList();
      case "SequenceInsert" -> at == 0 ? List.of(1) : List.of();
      case "ScatterElements", "ScatterND" -> at == 0 && replaces ? List.of(2) : List.of();
      default -> List.of();
    };
  }

  /** Returns whether an item or another seeded output depends on the collection's elements. */
  private boolean isRead(Graph body, Collection<String> seeded) {
    List<String> others = new ArrayList<>(seeded);
    others.remove(value.after());
    items.forEach(input -> others.add(writer.input(input)));
    List<Node> nodes = body.nodes().stream().filter(node -> !Nodes.readsShapeOnly(node)).toList();
    return Graphs.sourcesOf(body.withNodes(nodes), others).contains(value.before());
  }

  /**
   * Gives the gradient of the initial value, and those of the items to the body's pass.
   *
   * @return the forward loop, which also collects the numbers
   */
  Iteration seed(Backward b, ReversePass pass, Iteration loop) {
    GraphBuilder outer = b.graph();
    GraphBuilder before = outer.subgraph("before");
    Wire initial = before.wire(value.initial());
    Wire firstNumbers = b.positions(initial);
    Wire initialElements = new GradientEmitter(before).fill(0, initial);
    Wire firstCount = count(b, initialElements);
    before.build().nodes().forEach(b::precedeForward);

    GraphBuilder body = outer.subgraph("numbering");
    String numbersBefore = outer.freshName("numbers");
    String countBefore = outer.freshName("count");
    List<String> operands = new ArrayList<>(writer.inputs());
    operands.set(operands.indexOf(value.before()), numbersBefore);
    Wire counted = body.wire(countBefore);
    for (int input : items) {
      Wire item = body.wire(writer.input(input));
      operands.set(input, b.positions(item).add(counted).name());
      counted = counted.add(count(b, item));
    }
    String numbersAfter = outer.freshName("numbers");
    body.add(writer.withName("").withInputs(operands).withOutputs(List.of(numbersAfter)));

    Wire numbers = outer.wire(outer.freshName("numbers"));
    Wire total = outer.wire(outer.freshName("count"));
    Wire dy = b.dy(value.output());
    Wire zeros = b.expand(b.scalar(0, dy), b.cast(total, ElementType.INT64).unsqueeze(0));
    Wire byNumber = b.scatterAdd(dy, numbers, zeros);
    b.give(
        value.input(),
        () -> pick(outer, byNumber.name(), b.positions(outer.wire(initialElements.name())).name()));
    for (int input : items) {
      pass.accumulate(
          writer.input(input), pick(pass.builder(), byNumber.name(), operands.get(input)));
    }
    return loop.withBody(Graphs.joined(loop.body(), body.build()))
        .carrying(firstNumbers.name(), numbersBefore, numbersAfter, numbers.name())
        .carrying(firstCount.name(), countBefore, counted.name(), total.name());
  }

  /** Returns a tensor's number of elements, as a double like the numbers. */
  private static Wire count(Backward b, Wire tensor) {
    return b.cast(tensor.apply("Size"), ElementType.DOUBLE);
  }

  /** Returns the gradients of the elements that have some numbers, which start at 1. */
  private static Wire pick(GraphBuilder in, String byNumber, String numbers) {
    GradientEmitter emitter = new GradientEmitter(in);
    Wire indices =
        emitter.cast(in.wire(numbers), ElementType.INT64).sub(emitter.scalar(1, ElementType.INT64));
    return in.wire(byNumber).apply("Gather", indices);
  }
}
