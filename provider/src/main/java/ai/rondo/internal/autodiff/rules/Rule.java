package ai.rondo.internal.autodiff.rules;

/** How one operator is differentiated. */
@FunctionalInterface
public interface Rule {
  /** Emits the gradients of the inputs that {@link Backward#needs}, or declares them flat. */
  void apply(Backward b);
}
