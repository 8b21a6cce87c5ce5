package ai.rondo.internal.cells;

import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Patch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Undoes a rewrite that onnxruntime makes even at its basic level: a MatMul and a bias on more than
 * two axes become a Gemm between two Reshape nodes. That joins the steps with the batch, so a cell
 * could no longer be seen to read one step.
 */
final class FlatProducts {
  private final Model model;
  private final Environment environment;

  /** Worked out only for a model that has such nodes. */
  private @Nullable Axes axes;

  private FlatProducts(Model model, Environment environment) {
    this.model = model;
    this.environment = environment;
  }

  /** Returns the model with each such Gemm as a MatMul and an Add. */
  static Model restored(Model model, Environment environment) {
    return Patch.apply(model, new FlatProducts(model, environment)::restore);
  }

  private @Nullable List<Node> restore(Node last, Patch patch) {
    GraphIndex index = patch.index();
    Node gemm = last.operator().equals("Reshape") ? index.producer(last.input(0)) : null;
    Node first = gemm != null && isPlainGemm(gemm) ? index.producer(gemm.input(0)) : null;
    if (gemm == null || first == null || !first.operator().equals("Reshape")) {
      return null;
    }
    List<Size> x = shape(first.input(0));
    List<Size> y = shape(last.output(0));
    List<Size> weights = shape(gemm.input(1));
    int rank = x.size();
    if (rank < 3
        || y.size() != rank
        || !x.subList(0, rank - 1).equals(y.subList(0, rank - 1))
        || !weights.equals(List.of(x.get(rank - 1), y.get(rank - 1)))
        || shape(gemm.input(2)).size() != 1) {
      return null;
    }
    String product = patch.freshName(gemm.output(0));
    return List.of(
        Node.of("MatMul", List.of(first.input(0), gemm.input(1)), List.of(product))
            .withName(gemm.name()),
        Node.of("Add", List.of(product, gemm.input(2)), last.outputs()).withName(last.name()));
  }

  private static boolean isPlainGemm(Node node) {
    return node.operator().equals("Gemm")
        && !node.input(2).isEmpty()
        && Nodes.integer(node, "transA", 0) == 0
        && Nodes.integer(node, "transB", 0) == 0
        && Nodes.real(node, "alpha", 1) == 1
        && Nodes.real(node, "beta", 1) == 1;
  }

  /** Returns a value's sizes, or none if they are unknown. */
  private List<Size> shape(String value) {
    if (axes == null) {
      axes = Axes.of(model, environment);
    }
    Term term = axes.find(value);
    List<Size> shape = term == null ? null : term.shape();
    return shape == null ? List.of() : shape;
  }
}
