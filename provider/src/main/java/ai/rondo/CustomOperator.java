package ai.rondo;

import ai.rondo.graph.Node;
import ai.rondo.tensor.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An operator of your own, registered with {@link SessionOptions#withOperator}. */
@FunctionalInterface
public interface CustomOperator {
  /** Reads and checks one node's attributes, at load, and returns what computes that node. */
  Computation load(Node node);

  /** One node's work. It is called on every run, from any number of threads at once. */
  @FunctionalInterface
  interface Computation {
    /** Returns one tensor for each of the node's outputs. An omitted input is null. */
    List<Tensor> compute(List<@Nullable Tensor> inputs);
  }
}
