package ai.rondo.internal.plan;

import ai.rondo.internal.kernel.Device;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.Storage;
import java.util.BitSet;

/**
 * Copies floats between the heap and the back end's memory, for the first node that needs them on
 * the other side. The copy is the value's <em>twin</em>, and lives as long as the value does.
 */
final class Transfers {
  private final Plan plan;
  private final Slots slots;
  private final RunControl control;

  /** The slots of the values that a loop's body takes from outside. */
  final BitSet captures = new BitSet();

  /** Whether those may differ from the last run's. They don't, from one trip to the next. */
  boolean capturesChanged = true;

  Transfers(Plan plan, Slots slots, RunControl control) {
    this.plan = plan;
    this.slots = slots;
    this.control = control;
  }

  static boolean isOnBackEnd(Buffer value) {
    return value.array() instanceof Region;
  }

  /** Returns a value on the wanted side. Any copy is made now, and added to the entry. */
  Buffer place(int slot, boolean onBackEnd, Recording.Entry entry) {
    Buffer value = slots.get(slot);
    if (isOnBackEnd(value) == onBackEnd
        || Storage.of(value.type()) != Storage.FLOATS
        || value.isSequence()) {
      return value;
    }
    if (plan.constants[slot] != null) {
      return plan.resident(slot);
    }
    Buffer known = slots.twin(slot);
    return known != null ? known : copy(slot, value, onBackEnd, entry);
  }

  private Buffer copy(int slot, Buffer value, boolean onBackEnd, Recording.Entry entry) {
    Device device = onBackEnd ? control.device : null;
    boolean lasts = slots.isFixed(slot) || captures.get(slot);
    Buffer.Memory memory =
        lasts
            ? entry.ledger.newBlock(device, value.type(), value.size())
            : slots.arena.borrow(device, value.type(), value.size(), entry.pc);
    Buffer twin = new Buffer(value.type(), value.shape(), memory);
    slots.defineTwin(slot, twin, entry.pc);
    value.copyTo(twin.array());
    if (!slots.isFixed(slot)) {
      entry.transfers.add(
          () -> {
            if (!lasts || capturesChanged) {
              value.copyTo(twin.array());
            }
          });
    }
    return twin;
  }
}
