package ai.rondo.internal.operator;

/**
 * An operator's work for fixed shapes. It belongs to one workspace, so it may keep mutable state.
 *
 * <p>A step fetches its arrays from their {@link Buffer}s on every run, writes every element of its
 * outputs, never writes to its inputs, and allocates nothing.
 */
@FunctionalInterface
public interface Step {
  /** The step of an operator whose outputs are all views. */
  Step NONE = () -> {};

  void run();
}
