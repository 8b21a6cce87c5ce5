package ai.rondo.internal.plan;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.tensor.ElementType;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The memory of a value that a loop carries, which the body's last reader of it may overwrite or
 * extend. An iteration that changes or appends one row then costs that row, not the whole tensor.
 */
final class Donation extends Buffer.Memory {
  /** How many live values view this memory, at the instruction that is being recorded. */
  int users;

  private Ledger.@Nullable Block source;

  /** Stands for this block until the next iteration. */
  void take(Ledger.Block block) {
    source = block;
    array = block.array;
  }

  /** Makes room for so many elements, and keeps those that it has. */
  void extend(ElementType type, int size) {
    Ledger.Block block = Objects.requireNonNull(source);
    block.extend(type, size);
    array = block.array;
  }
}
