package ai.rondo.internal.ops.recurrent;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import java.util.List;
import java.util.Map;

/**
 * The dimensions of a recurrent node, read from its inputs. At load only the constant inputs are
 * there, and a dimension that they don't determine is {@link #UNKNOWN}.
 */
final class Sizes {
  static final int UNKNOWN = -1;

  /** T. */
  final int steps;

  /** N. */
  final int batch;

  /** I. */
  final int features;

  /** H. */
  final int hidden;

  /** The size of h: P with a projection, and otherwise H. */
  final int output;

  /** The blocks of H rows in W. */
  final int gates;

  private final Layer layer;
  private final Map<Input, Buffer> inputs;

  Sizes(Layer layer, Map<Input, Buffer> inputs) {
    this.layer = layer;
    this.inputs = inputs;
    steps = dim(Input.X, 3, layer.batchFirst ? 1 : 0);
    batch = dim(Input.X, 3, layer.batchFirst ? 0 : 1);
    int depthAxis = layer.quantized ? 1 : 2;
    features = either(dim(Input.W, 3, depthAxis), dim(Input.X, 3, 2));
    hidden =
        either(
            layer.declaredHidden,
            layer.kind == Kind.SRU ? hiddenOfSru() : dim(Input.R, 3, depthAxis));
    output = either(layer.projectedSize, hidden);
    gates = layer.kind == Kind.SRU && dim(Input.W, 3, 1) == 3L * hidden ? 3 : layer.kind.gates;
  }

  /** Returns the number of elements in one row's state. */
  int of(State state) {
    return state == State.HIDDEN ? output : hidden;
  }

  /** Throws {@link InvalidDataException} unless the inputs' shapes fit each other. */
  void check() {
    if (hidden == 0) {
      throw new InvalidDataException("the weights make hidden_size 0, expected at least 1");
    }
    if (output > hidden) {
      throw new InvalidDataException(
          "proj_size is " + output + ", expected at most hidden_size, which is " + hidden);
    }
    for (Map.Entry<Input, Buffer> input : inputs.entrySet()) {
      check(input.getKey(), input.getValue());
    }
    if (gates < layer.kind.gates && features != (long) layer.directions * hidden) {
      throw new InvalidDataException(
          String.format(
              "W is %s, which has no skip block: expected 4 blocks of hidden_size %s rows, or %s"
                  + " columns",
              inputs.get(Input.W), hidden, (long) layer.directions * hidden));
    }
  }

  private void check(Input input, Buffer value) {
    Axis d = new Axis(layer.directions, "D");
    Axis t = new Axis(steps, "T");
    Axis n = new Axis(batch, "N");
    Axis i = new Axis(features, "I");
    Axis h = new Axis(output, "H");
    boolean batchFirst = layer.batchFirst;
    List<Axis> expected =
        switch (input) {
          case X -> batchFirst ? List.of(n, t, i) : List.of(t, n, i);
          case W -> weights(d, i);
          case R -> weights(d, h);
          case B -> List.of(d, blocks(layer.kind == Kind.SRU ? 2 : 2 * gates));
          case LENGTHS -> List.of(n);
          case INITIAL_H -> batchFirst ? List.of(n, d, h) : List.of(d, n, h);
          case INITIAL_C -> batchFirst ? List.of(n, d, blocks(1)) : List.of(d, n, blocks(1));
          case P -> List.of(d, blocks(3));
          case WP -> List.of(d, h, blocks(1));
          case V -> List.of(d, blocks(2));
          case MASK -> List.of(n, blocks(layer.directions));
        };
    boolean fits = value.rank() == expected.size();
    for (int axis = 0; fits && axis < value.rank(); axis++) {
      fits = expected.get(axis).admits(value.dim(axis));
    }
    if (!fits) {
      throw new InvalidDataException(
          "%s is %s, expected %s%s"
              .formatted(input, value, expected.toString().replace(" ", ""), reason(input)));
    }
  }

  private List<Axis> weights(Axis directions, Axis depth) {
    return layer.quantized
        ? List.of(directions, depth, blocks(gates))
        : List.of(directions, blocks(gates), depth);
  }

  private String reason(Input input) {
    if (input == Input.X) {
      return inputs.containsKey(Input.W) ? " for W " + inputs.get(Input.W) : "";
    }
    if (input == Input.LENGTHS) {
      return ", one length for each batch row";
    }
    String projection = layer.projectedSize == UNKNOWN ? "" : " and proj_size " + output;
    return hidden == UNKNOWN ? "" : " for hidden_size " + hidden + projection;
  }

  /** An SRU has no R, so H comes from any input that shows it, or from W if only one k fits. */
  private int hiddenOfSru() {
    int twice = either(dim(Input.B, 2, 1), dim(Input.V, 2, 1));
    if (twice != UNKNOWN) {
      return twice / 2;
    }
    int perRow = dim(Input.MASK, 2, 1);
    int shown =
        either(dim(Input.INITIAL_C, 3, 2), perRow == UNKNOWN ? UNKNOWN : perRow / layer.directions);
    int rows = dim(Input.W, 3, 1);
    if (shown != UNKNOWN || rows == UNKNOWN) {
      return shown;
    }
    boolean three = (long) rows * layer.directions == 3L * features;
    boolean four = rows % 4 == 0;
    return three == four ? UNKNOWN : rows / (three ? 3 : 4);
  }

  private Axis blocks(int count) {
    return new Axis(
        hidden == UNKNOWN ? UNKNOWN : (long) count * hidden, count == 1 ? "H" : count + "H");
  }

  private int dim(Input input, int rank, int axis) {
    Buffer value = inputs.get(input);
    return value != null && value.rank() == rank ? value.dim(axis) : UNKNOWN;
  }

  private static int either(int preferred, int other) {
    return preferred != UNKNOWN ? preferred : other;
  }

  /** An expected dimension, which messages show by name while its size is unknown. */
  private record Axis(long size, String name) {
    boolean admits(int actual) {
      return size == UNKNOWN || size == actual;
    }

    @Override
    public String toString() {
      return size == UNKNOWN ? name : Long.toString(size);
    }
  }
}
