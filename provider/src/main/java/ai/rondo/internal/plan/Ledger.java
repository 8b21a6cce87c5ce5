package ai.rondo.internal.plan;

import ai.rondo.Limits;
import ai.rondo.error.LimitExceededException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * Counts the bytes that part of a workspace holds, and allocates them. Ledgers form a tree whose
 * root enforces the limits.
 */
final class Ledger {
  private final Limits limits;
  private final @Nullable Ledger parent;
  private long bytes;

  Ledger(Limits limits) {
    this(limits, null);
  }

  private Ledger(Limits limits, @Nullable Ledger parent) {
    this.limits = limits;
    this.parent = parent;
  }

  Ledger child() {
    return new Ledger(limits, this);
  }

  long bytes() {
    return bytes;
  }

  /** Counts bytes that are about to be allocated or, if negative, were given up. */
  void add(long more) {
    if (parent != null) {
      parent.add(more);
    } else if (more > limits.maxRunBytes() - bytes) {
      throw new LimitExceededException(
          "needs "
              + more
              + " bytes on top of "
              + bytes
              + ", which is over the limit of "
              + limits.maxRunBytes()
              + " for one run (maxRunBytes)");
    }
    bytes += more;
  }

  /** Refuses outputs whose copies, which may all be of one buffer, would be over the limit. */
  void checkCopies(long size) {
    if (size > limits.maxRunBytes()) {
      throw new LimitExceededException(
          "the outputs take "
              + size
              + " bytes, which is over the limit of "
              + limits.maxRunBytes()
              + " for one run (maxRunBytes)");
    }
  }

  /** Gives up everything that this ledger counts. */
  void clear() {
    if (bytes != 0) {
      add(-bytes);
    }
  }

  /**
   * Returns memory that this ledger counts, and that keeps its array for as long as that will do.
   */
  Block newBlock() {
    return new Block();
  }

  /** Memory that only grows. */
  final class Block extends Buffer.Memory {
    private @Nullable Storage storage;
    private int capacity;

    @Override
    public void reserve(ElementType type, int size) {
      if (size > limits.maxTensorElements()) {
        throw new LimitExceededException(
            "a tensor of "
                + size
                + " elements is over the limit of "
                + limits.maxTensorElements()
                + " (maxTensorElements)");
      }
      Storage wanted = Storage.of(type);
      if (wanted != storage || size > capacity) {
        free();
        add((long) size * wanted.bytes());
        storage = wanted;
        capacity = size;
        array = wanted.allocate(size);
      }
    }

    void free() {
      if (storage != null) {
        add(-(long) capacity * storage.bytes());
      }
      storage = null;
      capacity = 0;
      array = EMPTY;
    }
  }
}
