package ai.rondo;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;

/**
 * Bounds on what a model may ask of the JVM. Each is checked before memory is allocated, and
 * passing one throws {@link LimitExceededException}. The defaults lie well above real use.
 */
public final class Limits {
  private static final Limits DEFAULTS =
      new Limits(
          Integer.MAX_VALUE,
          1_000_000,
          64,
          1 << 30,
          Runtime.getRuntime().maxMemory() / 4 * 3,
          10_000_000);

  private final long maxModelBytes;
  private final int maxNodes;
  private final int maxNesting;
  private final long maxTensorElements;
  private final long maxRunBytes;
  private final long maxLoopIterations;

  private Limits(
      long maxModelBytes,
      int maxNodes,
      int maxNesting,
      long maxTensorElements,
      long maxRunBytes,
      long maxLoopIterations) {
    this.maxModelBytes = positive("maxModelBytes", maxModelBytes);
    this.maxNodes = (int) positive("maxNodes", maxNodes);
    this.maxNesting = (int) positive("maxNesting", maxNesting);
    this.maxTensorElements = positive("maxTensorElements", maxTensorElements);
    this.maxRunBytes = positive("maxRunBytes", maxRunBytes);
    this.maxLoopIterations = positive("maxLoopIterations", maxLoopIterations);
  }

  /** Returns the default limits. */
  public static Limits defaults() {
    return DEFAULTS;
  }

  /** Returns the most bytes of a model file with its external data; by default 2 GiB. */
  public long maxModelBytes() {
    return maxModelBytes;
  }

  /** Returns the most nodes once functions are inlined; by default a million. */
  public int maxNodes() {
    return maxNodes;
  }

  /** Returns how deeply subgraphs and function calls may nest; by default 64. */
  public int maxNesting() {
    return maxNesting;
  }

  /** Returns the most elements of one computed tensor; by default 2<sup>30</sup>. */
  public long maxTensorElements() {
    return maxTensorElements;
  }

  /**
   * Returns the most bytes of tensors that one run may hold; by default three quarters of the heap.
   */
  public long maxRunBytes() {
    return maxRunBytes;
  }

  /** Returns the most iterations of one {@code Loop}; by default ten million. */
  public long maxLoopIterations() {
    return maxLoopIterations;
  }

  /** Returns a copy with another {@link #maxModelBytes()}. */
  public Limits withMaxModelBytes(long bytes) {
    return new Limits(
        bytes, maxNodes, maxNesting, maxTensorElements, maxRunBytes, maxLoopIterations);
  }

  /** Returns a copy with another {@link #maxNodes()}. */
  public Limits withMaxNodes(int nodes) {
    return new Limits(
        maxModelBytes, nodes, maxNesting, maxTensorElements, maxRunBytes, maxLoopIterations);
  }

  /** Returns a copy with another {@link #maxNesting()}. */
  public Limits withMaxNesting(int depth) {
    return new Limits(
        maxModelBytes, maxNodes, depth, maxTensorElements, maxRunBytes, maxLoopIterations);
  }

  /** Returns a copy with another {@link #maxTensorElements()}. */
  public Limits withMaxTensorElements(long elements) {
    return new Limits(
        maxModelBytes, maxNodes, maxNesting, elements, maxRunBytes, maxLoopIterations);
  }

  /** Returns a copy with another {@link #maxRunBytes()}. */
  public Limits withMaxRunBytes(long bytes) {
    return new Limits(
        maxModelBytes, maxNodes, maxNesting, maxTensorElements, bytes, maxLoopIterations);
  }

  /** Returns a copy with another {@link #maxLoopIterations()}. */
  public Limits withMaxLoopIterations(long iterations) {
    return new Limits(
        maxModelBytes, maxNodes, maxNesting, maxTensorElements, maxRunBytes, iterations);
  }

  private static long positive(String name, long value) {
    if (value < 1) {
      throw new InvalidDataException(name + " is " + value + ", expected at least 1");
    }
    return value;
  }
}
