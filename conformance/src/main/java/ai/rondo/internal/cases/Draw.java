package ai.rondo.internal.cases;

import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;

/** Draws one set of inputs, once every shape is settled. */
public final class Draw {
  private static final int SAMPLE_RATE = 16_000;
  private static final int SEQUENCE_ITEMS = 3;

  private final Map<String, List<Node>> readers;
  private final Map<String, int[]> shapes = new HashMap<>();
  private final int steps;
  private final Random random;

  /**
   * Prepares to draw.
   *
   * @param inputShapes the shape of every input
   * @param steps the length to assume where the graph does not show it
   */
  public Draw(Graph graph, Map<String, int[]> inputShapes, int steps, long seed) {
    this.readers = Role.readers(graph);
    this.steps = steps;
    this.random = new Random(seed);
    graph.initializers().forEach((name, tensor) -> shapes.put(name, tensor.shape()));
    shapes.putAll(inputShapes);
  }

  /** Returns a value for an input, of which {@code element} is the type or the items' type. */
  public Value value(ValueInfo input, ElementType element) {
    if (input.type() instanceof ValueType.OfSequence) {
      return new TensorSequence(
          element,
          Stream.generate(() -> tensor(input.name(), element)).limit(SEQUENCE_ITEMS).toList());
    }
    return tensor(input.name(), element);
  }

  private Tensor tensor(String name, ElementType type) {
    if (type == ElementType.STRING) {
      return tensor(name, ElementType.INT64).cast(type);
    }
    int[] shape = Objects.requireNonNull(shapes.get(name));
    Role role = Role.of(name, type, readers);
    int bound = bound(role, type);
    Storage storage = Storage.of(type);
    int size = Shapes.size(shape);
    if ((long) size * storage.bytes() > Runtime.getRuntime().maxMemory() / 4) {
      throw new LimitExceededException(
          "input \"" + name + "\" is " + type + Shapes.format(shape) + ", too large for this heap");
    }
    Object values = storage.allocate(size);
    for (int i = 0; i < size; i++) {
      double value =
          switch (role.kind()) {
            case SAMPLE_RATE -> SAMPLE_RATE;
            case INDEX -> random.nextInt(bound);
            case LENGTH -> i == 0 ? bound : 1 + random.nextInt(bound);
            case POSITIVE -> 1 + random.nextDouble();
            // Large recurrent weights are chaotic, and no two runtimes would agree.
            case WEIGHT ->
                random.nextDouble(-1, 1)
                    / Math.sqrt(shape.length == 0 ? 1 : shape[shape.length - 1]);
            case PLAIN -> type.isFloatingPoint() ? random.nextDouble(-1, 1) : random.nextInt(2);
          };
      Storage.set(values, i, value);
    }
    Storage.narrow(type, values, size);
    return new DenseTensor(type, shape, values);
  }

  /** Returns the size of the axis that an index points into, or that a length counts along. */
  private int bound(Role role, ElementType type) {
    boolean length = role.kind() == Role.Kind.LENGTH;
    int bound = length ? steps : Math.min(2, steps);
    Node node = role.reader();
    if (node != null) {
      int[] data = shapes.getOrDefault(node.input(0), new int[0]);
      long axis = Nodes.integer(node, length ? "layout" : "axis", 0);
      if (axis >= -data.length && axis < data.length && !node.opType().equals("Loop")) {
        bound = data[Shapes.axis(axis, data.length)];
      }
    }
    return Math.max(1, type.bytes() == 1 ? Math.min(bound, Byte.MAX_VALUE) : bound);
  }
}
