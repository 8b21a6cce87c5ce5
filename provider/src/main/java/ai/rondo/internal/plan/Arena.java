package ai.rondo.internal.plan;

import ai.rondo.internal.kernel.Device;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lends memory to values while a run is recorded, and takes it back after their last use. Values
 * whose lives don't overlap thus share arrays, and the most recently freed, still in cache, go
 * first.
 */
final class Arena {
  /** A block for tensors of one storage whose sizes are within a factor of two. */
  private static final class Loan extends Ledger.Block {
    final Deque<Loan> shelf;
    final int madeAt;
    int users;

    Loan(Ledger ledger, @Nullable Device device, Deque<Loan> shelf, int madeAt) {
      ledger.super(device);
      this.shelf = shelf;
      this.madeAt = madeAt;
    }
  }

  private final Ledger ledger;
  private final Map<List<Object>, Deque<Loan>> shelves = new HashMap<>();

  /** In the order in which they were made, so that equal runs lay out their memory equally. */
  private final List<Loan> loans = new ArrayList<>();

  Arena(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Lends memory to one user, on behalf of an instruction. It is the device's, if one is given. */
  Buffer.Memory borrow(@Nullable Device device, ElementType type, int size, int pc) {
    List<Object> sizeClass =
        List.of(device != null ? device : Storage.of(type), Integer.highestOneBit(size));
    Deque<Loan> shelf = shelves.computeIfAbsent(sizeClass, key -> new ArrayDeque<>());
    Loan loan = device == null ? shelf.poll() : takeLargeEnough(shelf, size);
    if (loan == null) {
      loan = new Loan(ledger, device, shelf, pc);
      loans.add(loan);
    }
    loan.users = 1;
    loan.hold(type, size);
    return loan;
  }

  /** An array can be swapped for a larger one under the steps that use it, but a region cannot. */
  private static @Nullable Loan takeLargeEnough(Deque<Loan> shelf, int size) {
    for (Iterator<Loan> free = shelf.iterator(); free.hasNext(); ) {
      Loan loan = free.next();
      if (loan.capacity >= size) {
        free.remove();
        return loan;
      }
    }
    return null;
  }

  /** Returns whether memory has one user, and can hold so many elements in place of that user's. */
  static boolean canTakeOver(Buffer.Memory memory, int size) {
    return memory instanceof Loan loan
        ? loan.users == 1 && loan.capacity >= size
        : memory instanceof Donation donation && donation.users == 1;
  }

  /** Counts one more user of the memory, if it is the arena's or was donated. */
  void retain(Buffer.Memory memory) {
    if (memory instanceof Loan loan) {
      loan.users++;
    } else if (memory instanceof Donation donation) {
      donation.users++;
    }
  }

  /** Counts one user less, and shelves the memory after the last. */
  void release(Buffer.Memory memory) {
    if (memory instanceof Loan loan && --loan.users == 0) {
      loan.shelf.push(loan);
    } else if (memory instanceof Donation donation) {
      donation.users--;
    }
  }

  /**
   * Goes back to just before an instruction, when only these values held memory. A loop's body
   * keeps the blocks of the later instructions, as it may be recorded anew on every iteration.
   */
  void rewind(int pc, List<Buffer> live) {
    shelves.values().forEach(Deque::clear);
    loans.forEach(loan -> loan.users = 0);
    live.forEach(value -> retain(value.memory()));
    for (Iterator<Loan> all = loans.iterator(); all.hasNext(); ) {
      Loan loan = all.next();
      if (loan.madeAt >= pc && !ledger.isInBody()) {
        loan.free();
        all.remove();
      } else if (loan.users == 0) {
        loan.shelf.push(loan);
      }
    }
  }
}
