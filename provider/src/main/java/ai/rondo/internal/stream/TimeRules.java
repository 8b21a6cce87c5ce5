package ai.rondo.internal.stream;

import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.stream.Timing.Along;
import ai.rondo.tensor.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What each operator does to a time axis, as far as can be told without knowing shapes. */
final class TimeRules {
  /**
   * What becomes of time in a node.
   *
   * @param timing the timing of its outputs
   * @param mixes whether one step's result depends on other steps, or on where a chunk starts
   */
  record Effect(Timing timing, boolean mixes) {}

  private static final Effect UNKNOWN = new Effect(Timing.UNTRACKED, false);
  private static final Effect MIXES = new Effect(Timing.UNTRACKED, true);
  private static final Effect LAST_STEP = new Effect(Timing.SUMMARY, false);

  private final Origins origins;
  private final int opset;

  TimeRules(Origins origins, int opset) {
    this.origins = origins;
    this.opset = opset;
  }

  /** Returns what a node does when one of its inputs has this time axis. */
  Effect effect(Node node, int input, Along time) {
    String operator = node.operator();
    if (Description.of(node).rule() == AxisRule.ELEMENTWISE
        || operator.equals("BatchNormalization")) {
      return elementwise(node, time);
    }
    return switch (operator) {
      case "Concat" -> new Effect(time, time.is(Nodes.integer(node, "axis", 0)));
      case "MatMul" -> matMul(node, input, time);
      case "Gemm" -> gemm(node, input, time);
      case "Gather" -> input == 0 ? gather(node, time) : lookUp(node, time);
      default -> input == 0 ? onFirstInput(node, time) : UNKNOWN;
    };
  }

  private Effect onFirstInput(Node node, Along time) {
    long axis = Nodes.integer(node, "axis", 0);
    return switch (node.operator()) {
      case "Transpose" -> transpose(origins.integers(node, "perm", 1), time);
      case "Unsqueeze" -> unsqueeze(origins.integers(node, "axes", 1), time);
      case "Squeeze" -> squeeze(origins.integers(node, "axes", 1), time);
      case "Reshape" -> reshape(origins.integers(node, "shape", 1), time);
      case "Slice" -> slice(node, time);
      case "Pad" -> pad(node, time);
      case "Split", "GatherElements", "ScatterElements" -> new Effect(time, time.is(axis));
      case "TopK" -> new Effect(time, time.is(Nodes.integer(node, "axis", -1)));
      case "Softmax", "LogSoftmax" ->
          opset < 13
              ? fromAxis(Nodes.integer(node, "axis", 1), time)
              : new Effect(time, time.is(Nodes.integer(node, "axis", -1)));
      case "LayerNormalization" -> fromAxis(Nodes.integer(node, "axis", -1), time);
      case "InstanceNormalization", "GlobalAveragePool", "GlobalMaxPool" -> fromAxis(2, time);
      case "Trilu" -> fromAxis(-2, time);
      case "CumSum" -> along(origins.integers(node, "axis", 1), time);
      case "ReverseSequence" -> new Effect(time, time.is(Nodes.integer(node, "time_axis", 0)));
      case "ArgMax", "ArgMin" -> reduce(node, List.of(axis), time);
      case "Conv", "ConvTranspose", "MaxPool", "AveragePool" -> window(node, time);
      default ->
          node.operator().startsWith("Reduce")
              ? reduce(node, origins.integers(node, "axes", 1), time)
              : UNKNOWN;
    };
  }

  /**
   * A constant that differs from step to step, such as a table of positions, starts anew in each
   * chunk.
   */
  private Effect elementwise(Node node, Along time) {
    Along result = time;
    boolean positional = false;
    for (String input :
        node.operator().equals("BatchNormalization") || node.operator().equals("CastLike")
            ? List.<String>of()
            : node.inputs()) {
      int[] shape = constantShape(input);
      int axis = shape.length - (time.rank() - time.axis());
      positional |= axis >= 0 && shape[axis] > 1;
      result = result.broadcast(shape.length);
    }
    return new Effect(result, positional);
  }

  private Effect matMul(Node node, int input, Along time) {
    Tensor other = origins.constant(node.input(1 - input));
    int otherRank = other == null ? 2 : other.shape().length;
    if (time.rank() == 1 || time.is(input == 0 ? -1 : -2)) {
      return MIXES;
    }
    return otherRank < 2 ? UNKNOWN : new Effect(time.broadcast(otherRank), false);
  }

  private static Effect gemm(Node node, int input, Along time) {
    if (input > 1 || time.rank() != 2) {
      return UNKNOWN;
    }
    boolean transposed = Nodes.integer(node, input == 0 ? "transA" : "transB", 0) != 0;
    return time.is(transposed ? 1 - input : input) ? new Effect(new Along(input, 2), false) : MIXES;
  }

  private Effect gather(Node node, Along time) {
    long axis = Nodes.integer(node, "axis", 0);
    Tensor indices = origins.constant(node.input(1));
    if (indices == null) {
      return UNKNOWN;
    }
    if (time.is(axis)) {
      return indices.size() == 1 && indices.toLongArray()[0] == -1
          ? LAST_STEP
          : indices.shape().length == 1 ? new Effect(time, true) : MIXES;
    }
    int added = indices.shape().length - 1;
    return new Effect(
        new Along(
            time.axis() + (resolve(axis, time.rank()) < time.axis() ? added : 0),
            time.rank() + added),
        false);
  }

  private Effect lookUp(Node node, Along time) {
    int rank = constantShape(node.input(0)).length;
    long axis = resolve(Nodes.integer(node, "axis", 0), rank);
    return axis < 0 || axis >= rank
        ? UNKNOWN
        : new Effect(new Along((int) axis + time.axis(), rank - 1 + time.rank()), false);
  }

  private static Effect transpose(@Nullable List<Long> perm, Along time) {
    if (perm == null || (!perm.isEmpty() && perm.size() != time.rank())) {
      return UNKNOWN;
    }
    int axis = perm.isEmpty() ? time.rank() - 1 - time.axis() : perm.indexOf((long) time.axis());
    return axis < 0 ? UNKNOWN : new Effect(new Along(axis, time.rank()), false);
  }

  private static Effect unsqueeze(@Nullable List<Long> axes, Along time) {
    if (axes == null) {
      return UNKNOWN;
    }
    int rank = time.rank() + axes.size();
    int axis = time.axis();
    for (long added : axes.stream().mapToLong(given -> resolve(given, rank)).sorted().toArray()) {
      axis += added <= axis ? 1 : 0;
    }
    return new Effect(new Along(axis, rank), false);
  }

  /** Squeezing time itself is how a model made for one frame at a time goes on. */
  private static Effect squeeze(@Nullable List<Long> axes, Along time) {
    if (axes == null || axes.isEmpty() || axes.stream().anyMatch(time::is)) {
      return UNKNOWN;
    }
    long before = axes.stream().filter(axis -> resolve(axis, time.rank()) < time.axis()).count();
    int axis = time.axis() - (int) before;
    int rank = time.rank() - axes.size();
    return axis < 0 || axis >= rank ? UNKNOWN : new Effect(new Along(axis, rank), false);
  }

  /** A 0 in the target copies the size of the same axis. */
  private static Effect reshape(@Nullable List<Long> shape, Along time) {
    return shape != null && time.axis() < shape.size() && shape.get(time.axis()) == 0
        ? new Effect(new Along(time.axis(), shape.size()), false)
        : UNKNOWN;
  }

  /**
   * Returns where a Reshape puts a time axis that varies in length and that it does not copy: only
   * a -1 can take that. Time may share the axis with the batch. A last axis is not told, as there
   * time has become features.
   */
  Timing absorbed(Node node) {
    List<Long> shape =
        node.operator().equals("Reshape") ? origins.integers(node, "shape", 1) : null;
    int axis = shape == null ? -1 : shape.indexOf(-1L);
    return shape != null && axis >= 0 && axis < shape.size() - 1
        ? new Along(axis, shape.size())
        : Timing.UNTRACKED;
  }

  private Effect slice(Node node, Along time) {
    List<Long> starts = origins.integers(node, "starts", 1);
    List<Long> ends = origins.integers(node, "ends", 2);
    List<Long> axes = origins.integers(node, "axes", 3);
    List<Long> steps = origins.integers(node, "steps", 4);
    if (axes == null || (axes.isEmpty() && starts == null)) {
      return UNKNOWN;
    }
    int at = axes.isEmpty() ? time.axis() : position(axes, time);
    if (at < 0 || (starts != null && at >= starts.size())) {
      return new Effect(time, false);
    }
    if (steps != null && at < steps.size() && steps.get(at) != 1) {
      return new Effect(time, true);
    }
    if (starts == null || ends == null || at >= ends.size()) {
      return UNKNOWN;
    }
    // Exporters write "to the end" as some huge number.
    boolean toEnd = ends.get(at) >= 1 << 29;
    return toEnd && starts.get(at) == -1
        ? LAST_STEP
        : new Effect(time, !toEnd || starts.get(at) != 0);
  }

  private Effect pad(Node node, Along time) {
    List<Long> pads = origins.integers(node, "pads", 1);
    List<Long> axes = origins.integers(node, "axes", 3);
    if (pads == null || axes == null) {
      return new Effect(time, false);
    }
    int at = axes.isEmpty() ? time.axis() : position(axes, time);
    return new Effect(
        time, at >= 0 && (differs(pads, at, 0) || differs(pads, at + pads.size() / 2, 0)));
  }

  private static Effect reduce(Node node, @Nullable List<Long> axes, Along time) {
    if (axes == null) {
      return UNKNOWN;
    }
    if (axes.isEmpty() && Nodes.integer(node, "noop_with_empty_axes", 0) != 0) {
      return new Effect(time, false);
    }
    if (axes.isEmpty() || position(axes, time) >= 0) {
      return MIXES;
    }
    return Nodes.integer(node, "keepdims", 1) != 0 ? new Effect(time, false) : squeeze(axes, time);
  }

  private Effect window(Node node, Along time) {
    int at = time.axis() - 2;
    if (at < 0) {
      return new Effect(time, time.axis() == 1 && node.operator().startsWith("Conv"));
    }
    int[] weights = constantShape(node.input(1));
    List<Long> pads = Nodes.integers(node, "pads");
    return new Effect(
        time,
        (time.axis() < weights.length && weights[time.axis()] != 1)
            || differs(Nodes.integers(node, "kernel_shape"), at, 1)
            || differs(Nodes.integers(node, "strides"), at, 1)
            || differs(Nodes.integers(node, "output_padding"), at, 0)
            || differs(pads, at, 0)
            || differs(pads, at + pads.size() / 2, 0));
  }

  private static Effect along(@Nullable List<Long> axes, Along time) {
    return new Effect(time, axes != null && position(axes, time) >= 0);
  }

  private static Effect fromAxis(long first, Along time) {
    return new Effect(time, time.axis() >= resolve(first, time.rank()));
  }

  private int[] constantShape(String value) {
    Tensor constant = origins.constant(value);
    return constant == null ? new int[0] : constant.shape();
  }

  private static boolean differs(List<Long> values, int index, long usual) {
    return index < values.size() && values.get(index) != usual;
  }

  private static int position(List<Long> axes, Along time) {
    return Math.max(
        axes.indexOf((long) time.axis()), axes.indexOf((long) time.axis() - time.rank()));
  }

  private static long resolve(long axis, int rank) {
    return axis < 0 ? axis + rank : axis;
  }
}
