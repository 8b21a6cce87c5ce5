package ai.rondo.internal.operator;

/** Runs the body of a Loop or Scan. Values from outer scopes reach it by themselves. */
public interface SubgraphRunner {
  /** Sets an input without copying it. The buffer must not be one of this runner's outputs. */
  void bind(int input, Buffer value);

  /**
   * Sets an input to one of this runner's {@linkplain #newBuffer spare buffers}, which the run may
   * overwrite and enlarge. An output that then shares the buffer's array starts at its index 0.
   */
  void donate(int input, Buffer spare);

  /** Runs the body on the bound inputs, whose shapes may differ from run to run. */
  void run();

  /**
   * Runs the body only to learn its outputs' types and shapes. A step that refuses its data, such
   * as a Gather from an input with no steps, gives zeros instead.
   */
  void rehearse();

  /** Returns an output. It is valid until the next run, and may share memory with an input. */
  Buffer output(int output);

  /** Returns a spare buffer that is resized or assigned like a late output, for carried values. */
  Buffer newBuffer();
}
