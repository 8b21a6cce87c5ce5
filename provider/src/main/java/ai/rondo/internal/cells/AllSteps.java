package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Scope.constant;
import static ai.rondo.internal.cells.Scope.shape;
import static ai.rondo.internal.cells.Unfit.known;
import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.schema.Description;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Writes a node that works on one step so that it works on all, along one more axis in front. */
final class AllSteps {
  private final Draft out;
  private final Term result;
  private final Node node;

  /** By position: an operand for all steps, or null for one that is the same in each. */
  private final List<@Nullable Wire> stacked;

  private AllSteps(Draft out, Term result, List<@Nullable Wire> stacked) {
    this.out = out;
    this.result = result;
    this.stacked = stacked;
    node = result.node();
  }

  /**
   * Returns one result of a node for all steps.
   *
   * @param stacked by position: an operand for all steps, or null for one that is the same in each
   */
  static Wire of(Draft out, Scope scope, Term result, List<@Nullable Wire> stacked) {
    require(!scope.operator(result).isEmpty() && result.node().domain().isEmpty());
    return new AllSteps(out, result, stacked).write(scope);
  }

  private Wire write(Scope scope) {
    Description description = Description.of(node);
    return switch (description.rule()) {
      case ELEMENTWISE -> {
        require(!description.has("operands") && !node.opType().startsWith("Optional"));
        yield node.opType().equals("Clip") ? copy(Map.of()) : elementwise();
      }
      case MATMUL -> {
        require(node.opType().equals("MatMul") && shape(result.operand(1)).size() == 2);
        yield copy(Map.of());
      }
      case GEMM -> gemm(known(scope.type(result)));
      case RESHAPE, FLATTEN, SQUEEZE, UNSQUEEZE -> reshape();
      case TRANSPOSE -> {
        List<Long> order = Nodes.integers(node, "perm");
        require(!order.isEmpty());
        yield data()
            .transpose(
                LongStream.concat(LongStream.of(0), order.stream().mapToLong(axis -> axis + 1))
                    .toArray());
      }
      case SLICE, SPLIT -> {
        int axis = Scope.axis(result);
        long start = constant(scope.start(result));
        yield out.slice(data(), axis + 1, start, start + constant(shape(result).get(axis)));
      }
      case CONCAT ->
          out.concat(Scope.axis(result) + 1, stacked.stream().map(Unfit::known).toList());
      case GATHER -> {
        require(stacked.get(0) != null || Scope.axis(result) == 0);
        yield stacked.get(0) == null
            ? out.wire(result.operand(0)).apply("Gather", known(stacked.get(1)))
            : along(0);
      }
      case SOFTMAX -> along(out.opset() < 13 ? 1 : -1);
      case FROM -> {
        require(node.opType().matches("(Layer|RMS)Normalization"));
        yield along(-1);
      }
      case REDUCE -> reduce();
      default -> throw new Unfit();
    };
  }

  /** Returns the first operand, which must be the only one that differs from step to step. */
  private Wire data() {
    require(stacked.stream().skip(1).allMatch(Objects::isNull));
    return known(stacked.get(0));
  }

  private Wire copy(Map<String, Attribute> changed) {
    List<Wire> operands = new ArrayList<>(node.inputs().stream().map(out.graph()::wire).toList());
    operands.set(0, data());
    return apply(operands, changed);
  }

  private Wire apply(List<Wire> operands, Map<String, Attribute> changed) {
    require(result.name().equals(node.output(0)));
    Map<String, Attribute> attributes = new HashMap<>(node.attributes());
    attributes.putAll(changed);
    return out.graph().op(node.operator(), attributes, 1, operands).get(0);
  }

  private Wire along(long fallback) {
    int axis = Scope.axis(Nodes.integer(node, "axis", fallback), shape(result.operand(0)).size());
    return copy(Map.of("axis", Attribute.of(axis + 1)));
  }

  private Wire elementwise() {
    return apply(IntStream.range(0, stacked.size()).mapToObj(this::aligned).toList(), Map.of());
  }

  /** Returns an operand whose steps broadcast against the first axis of the result. */
  private Wire aligned(int position) {
    Wire operand = stacked.get(position);
    if (operand == null) {
      return out.graph().wire(node.input(position));
    }
    int missing = shape(result).size() - shape(result.operand(position)).size();
    return missing == 0 ? operand : operand.unsqueeze(LongStream.rangeClosed(1, missing).toArray());
  }

  private Wire gemm(ElementType type) {
    require(type == ElementType.FLOAT || type == ElementType.DOUBLE);
    require(stacked.get(1) == null && Nodes.integer(node, "transA", 0) == 0);
    require(Nodes.real(node, "alpha", 1) == 1 && Nodes.real(node, "beta", 1) == 1);
    Wire weights = out.graph().wire(node.input(1));
    Wire product =
        known(stacked.get(0))
            .matMul(Nodes.integer(node, "transB", 0) == 0 ? weights : weights.transpose(1, 0));
    return node.input(2).isEmpty() ? product : product.add(aligned(2));
  }

  /** The target comes from the analysis, since the node's own may be computed anew in each step. */
  private Wire reshape() {
    List<Size> from = shape(result.operand(0));
    List<Size> to = shape(result);
    Wire data = known(stacked.get(0));
    Predicate<Size> counts = size -> !size.is(1);
    if (from.stream().filter(counts).toList().equals(to.stream().filter(counts).toList())) {
      return Draft.withUnitAxes(data, 1, from, to);
    }
    List<Wire> target = new ArrayList<>(List.of(out.graph().ints(0)));
    for (Size size : to) {
      require(size.isConstant() || from.contains(size));
      target.add(
          size.isConstant()
              ? out.graph().ints(size.offset())
              : out.dimension(data, from.indexOf(size) + 1));
    }
    return data.apply("Reshape", out.concat(0, target));
  }

  private Wire reduce() {
    int rank = shape(result.operand(0)).size();
    long[] axes =
        Scope.numbers(result, "axes", 1).stream()
            .mapToLong(axis -> Scope.axis(constant(axis), rank) + 1L)
            .toArray();
    require(axes.length > 0 && node.opType().startsWith("Reduce"));
    Wire reduced = out.reduce(node.opType(), data(), axes);
    return Nodes.integer(node, "keepdims", 1) == 0 ? reduced.squeeze(axes) : reduced;
  }
}
