package ai.rondo.internal.axes;

import ai.rondo.Limits;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.RondoException;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.compile.Planner;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.plan.Plan;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.RunControl;
import ai.rondo.internal.plan.Signature;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The axis rule of a user's operator, which has no description and so is tried. For each open size
 * of its inputs, such as T, the operator runs alone on a short seeded sequence, whole and in
 * pieces. If the pieces make up the whole, the operator keeps positions along that axis apart.
 */
final class OperatorTrial {
  /** The lengths of the pieces. */
  private static final int[] PIECES = {1, 2, 5, 23, 1};

  /** The length of each open axis but the one that is being cut. */
  private static final int OTHERS = 3;

  private final Site site;
  private final Program program;
  private final Limits limits;

  private OperatorTrial(Site site, Model model, Environment environment) {
    this.site = site;
    limits = environment.limits();
    List<ValueInfo> inputs =
        Graphs.reads(site.node).stream().distinct().map(ValueInfo::undeclared).toList();
    List<ValueInfo> outputs = List.of(ValueInfo.undeclared(site.result.name));
    Graph alone = new Graph("", inputs, outputs, Map.of(), List.of(site.node), Extras.none());
    Environment throwaway = new Environment(environment.operators(), environment.backend(), limits);
    Plan plan = Planner.plan(model.withGraph(alone), throwaway);
    program =
        new Program(plan, new Signature(inputs, inputs, outputs), limits, throwaway.workspaces());
  }

  /** Lays out the axes of a node's result, or leaves it undecided if the operator cannot be run. */
  static void apply(Site site, Model model, Environment environment) {
    try {
      new OperatorTrial(site, model, environment).run();
    } catch (RondoException e) {
      site.result.obstacle = "a trial on seeded inputs failed (" + e.getMessage() + ")";
      throw new Site.Undecided();
    }
  }

  private void run() {
    site.axes.addAll(Elements.sizes(compute(seeded(Size.ONE, false))));
    Set<Size> tried = new HashSet<>();
    for (int input : site.given()) {
      for (int axis = 0; axis < site.rank(input); axis++) {
        Size size = site.shape(input).get(axis);
        if (size.isConstant()) {
          site.link(input, axis, Link.DROPPED, Link.Plain.UNDECIDED);
        } else if (tried.add(size)) {
          cutAlong(size);
        }
      }
    }
  }

  /** Links the inputs' axes of one open size to the result, if the pieces make up the whole. */
  private void cutAlong(Size size) {
    Map<String, Tensor> inputs = seeded(size, false);
    if (hasNaN(compute(inputs))) {
      // NaN would hide every difference, and comes mostly from a root or logarithm of the input.
      inputs = seeded(size, true);
    }
    Tensor whole = compute(inputs);
    int[] shape = whole.shape();
    if (hasNaN(whole) || shape.length != site.axes.size()) {
      throw new Site.Undecided();
    }
    int[] changed =
        IntStream.range(0, shape.length)
            .filter(
                axis -> site.axes.get(axis).isConstant() && !site.axes.get(axis).is(shape[axis]))
            .toArray();
    boolean follows = changed.length == 1 && shape[changed[0]] == IntStream.of(PIECES).sum();
    IntStream.of(changed).forEach(axis -> site.axes.set(axis, follows ? size : Size.unknown(size)));
    if (follows) {
      boolean apart = piecesMatch(size, inputs, whole, changed[0]);
      for (int input : site.given()) {
        int from = site.input(input).soleAxis(size);
        if (from >= 0) {
          site.link(input, from, changed[0], apart ? Link.Plain.SAME : Link.Plain.MIXED);
        }
      }
    }
  }

  private boolean piecesMatch(Size size, Map<String, Tensor> inputs, Tensor whole, int axis) {
    int start = 0;
    for (int length : PIECES) {
      int[] positions = IntStream.range(start, start + length).toArray();
      Map<String, Tensor> piece = new HashMap<>(inputs);
      for (Term operand : site.result.operands()) {
        int along = operand.soleAxis(size);
        if (along >= 0) {
          Tensor all = Objects.requireNonNull(inputs.get(operand.name));
          piece.put(operand.name, Slices.take(all, along, positions));
        }
      }
      if (!agree(compute(piece), Slices.take(whole, axis, positions))) {
        return false;
      }
      start += length;
    }
    return true;
  }

  /** Floats may differ by rounding, measured against the largest of the expected values. */
  private static boolean agree(Tensor actual, Tensor expected) {
    if (!expected.type().isFloatingPoint() || !Arrays.equals(actual.shape(), expected.shape())) {
      return actual.equals(expected);
    }
    double[] a = actual.toDoubleArray();
    double[] b = expected.toDoubleArray();
    double scale = Arrays.stream(b).map(Math::abs).filter(Double::isFinite).max().orElse(0);
    double allowed = scale * (Storage.isHalf(expected.type()) ? 1e-2 : 2e-5);
    return IntStream.range(0, a.length)
        .allMatch(i -> a[i] == b[i] || Math.abs(a[i] - b[i]) <= allowed);
  }

  private static boolean hasNaN(Tensor value) {
    return value.type().isFloatingPoint()
        && Arrays.stream(value.toDoubleArray()).anyMatch(Double::isNaN);
  }

  private Tensor compute(Map<String, Tensor> inputs) {
    return Objects.requireNonNull(
        program.run(inputs, RunControl.NO_TIMEOUT, Tensor.class).get(site.result.name));
  }

  /**
   * Returns inputs that are long along one size. Floats are mostly small, with peaks of up to 16
   * that set off a limiter. Integers may be indices, so they are only 0 and 1.
   */
  private Map<String, Tensor> seeded(Size cut, boolean positive) {
    Random random = new Random(1);
    int length = IntStream.of(PIECES).sum();
    Map<String, Tensor> inputs = new HashMap<>();
    for (Term operand : site.result.operands()) {
      if (operand.constant != null) {
        inputs.put(operand.name, operand.constant);
        continue;
      }
      int[] shape =
          Site.known(operand.shape).stream()
              .mapToInt(
                  size ->
                      size.isConstant()
                          ? Shapes.dimension(size.offset())
                          : size.equals(cut) ? length : OTHERS)
              .toArray();
      int count = Shapes.size(shape);
      if (count > limits.maxTensorElements() || count > limits.maxRunBytes() / Double.BYTES) {
        throw new LimitExceededException(
            "shape " + Shapes.format(shape) + " is over maxTensorElements or maxRunBytes");
      }
      ElementType type =
          Objects.requireNonNullElse(site.index.elementType(operand.name), ElementType.FLOAT);
      Tensor values =
          type.isFloatingPoint()
              ? Tensor.wrap(
                  random.doubles(count, positive ? 0.1 : -1, 1).map(x -> 16 * x * x * x).toArray(),
                  shape)
              : Tensor.wrap(random.longs(count, 0, 2).toArray(), shape);
      inputs.put(operand.name, values.cast(type));
    }
    return inputs;
  }
}
