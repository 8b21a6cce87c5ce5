package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Node;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.cells.Polynomial.Block;
import ai.rondo.internal.cells.Polynomial.Product;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.tensor.Tensor;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Multiplies out the arithmetic that makes a value, as far back as activations and products. */
final class Algebra {
  /** The activations that ONNX's recurrent nodes have. */
  private static final Set<String> ACTIVATIONS =
      Set.of("Sigmoid", "Tanh", "Relu", "HardSigmoid", "LeakyRelu", "Elu", "Softsign", "Softplus");

  /** No gate of a standard cell takes more nodes. */
  private static final int MAX_NODES = 100;

  final Parts parts;
  final Scope scope;

  /**
   * What goes into a product or an activation. A cell's states do, so that multiplying out one step
   * of an unrolled cell stops at the step before.
   */
  private final Set<Part> boundaries = new HashSet<>();

  private int nodesLeft;

  Algebra(Parts parts) {
    this.parts = parts;
    scope = parts.scope;
    for (Term term : scope.axes().terms()) {
      String operator = scope.operator(term);
      if (operator.equals("MatMul") || operator.equals("Gemm") || ACTIVATIONS.contains(operator)) {
        List<Part> operands = Unfit.attempt(() -> operands(Part.of(term.operand(0))));
        boundaries.addAll(operands == null ? List.of() : operands);
      }
    }
  }

  boolean isActivation(Part part) {
    return ACTIVATIONS.contains(scope.operator(part.value()));
  }

  /** Returns what an activation is applied to. */
  Part argument(Part activation) {
    require(isActivation(activation));
    return parts.source(activation.in(activation.value().operand(0)));
  }

  /** Multiplies out a source. */
  Polynomial expand(Part source) {
    nodesLeft = MAX_NODES;
    return arithmetic(source);
  }

  private Polynomial arithmetic(Part part) {
    require(nodesLeft-- > 0);
    return switch (scope.operator(part.value())) {
      case "Add", "Sum" ->
          part.value().operands().stream()
              .map(operand -> operand(part, operand))
              .reduce(Polynomial::plus)
              .orElseThrow();
      case "Sub" -> operand(part, 0).plus(operand(part, 1).times(-1));
      case "Neg" -> operand(part, 0).times(-1);
      case "Mul" -> operand(part, 0).times(operand(part, 1));
      case "MatMul" -> product(part, false);
      case "Gemm" -> gemm(part);
      default -> Polynomial.of(part);
    };
  }

  private Polynomial operand(Part result, int position) {
    return operand(result, result.value().operand(position));
  }

  private Polynomial operand(Part result, Term operand) {
    Tensor constant = scope.index().constant(parts.duplicates.first(operand).name());
    if (constant != null && constant.size() == 1) {
      return Polynomial.of(constant.toDoubleArray()[0]);
    }
    Part part = result.in(operand);
    require(part.all().width() == result.all().width());
    Part source = parts.source(part);
    return boundaries.contains(source) ? Polynomial.of(source) : arithmetic(source);
  }

  private Polynomial gemm(Part part) {
    Node node = part.value().node();
    require(Nodes.integer(node, "transA", 0) == 0);
    Polynomial product =
        product(part, Nodes.integer(node, "transB", 0) != 0).times(Nodes.real(node, "alpha", 1));
    return node.input(2).isEmpty()
        ? product
        : product.plus(operand(part, 2).times(Nodes.real(node, "beta", 1)));
  }

  /** A product of joined values, such as [x,h]·W, is the sum of their products. */
  private Polynomial product(Part part, boolean byOutput) {
    Term matrix = parts.duplicates.first(part.value().operand(1));
    require(Scope.shape(matrix).size() == 2);
    Polynomial sum = new Polynomial(Map.of());
    int input = 0;
    for (Part operand : operands(part.in(part.value().operand(0)).all())) {
      Block weights = new Block(matrix, byOutput, input, part.from());
      sum = sum.plus(Polynomial.of(new Product(operand, weights)));
      input += operand.width();
    }
    return sum;
  }

  private List<Part> operands(Part joined) {
    Part source = parts.source(joined);
    List<Part> pieces =
        !source.isStep() && scope.operator(source.value()).equals("Concat")
            ? Unfit.attempt(() -> Parts.pieces(source))
            : null;
    return pieces == null
        ? List.of(source)
        : pieces.stream().flatMap(piece -> operands(piece).stream()).toList();
  }
}
