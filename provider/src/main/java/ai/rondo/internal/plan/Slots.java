package ai.rondo.internal.plan;

import ai.rondo.internal.operator.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The values of a plan while it is recorded, and how long each keeps its memory. */
final class Slots {
  private static final int BEFORE_CODE = -1;

  private final Plan plan;
  final Arena arena;
  private final @Nullable Buffer[] values;
  private final int[] definedAt;

  /**
   * By slot: the value's copy on the other side, as {@link Transfers} makes it, and when it did.
   */
  private final @Nullable Buffer[] twins;

  private final int[] twinnedAt;
  private final BitSet fixed = new BitSet();
  private final BitSet holding = new BitSet();
  private final BitSet twinHolding = new BitSet();

  Slots(Plan plan, Arena arena) {
    this.plan = plan;
    this.arena = arena;
    this.values = plan.constants.clone();
    this.definedAt = new int[values.length];
    Arrays.fill(definedAt, BEFORE_CODE);
    this.twins = new Buffer[values.length];
    this.twinnedAt = new int[values.length];
    for (int slot = 0; slot < values.length; slot++) {
      fixed.set(slot, values[slot] != null);
    }
  }

  @Nullable Buffer find(int slot) {
    return slot == Plan.ABSENT ? null : values[slot];
  }

  Buffer get(int slot) {
    return Objects.requireNonNull(find(slot), "a value was read before it was computed");
  }

  /** Returns whether a value is the same on every replay: a constant, or arithmetic on shapes. */
  boolean isFixed(int slot) {
    return slot == Plan.ABSENT || fixed.get(slot);
  }

  @Nullable Buffer twin(int slot) {
    return twins[slot];
  }

  /** Takes over the one use of its memory that a twin was lent for. */
  void defineTwin(int slot, Buffer twin, int pc) {
    twins[slot] = twin;
    twinnedAt[slot] = pc;
    twinHolding.set(slot);
  }

  void setInput(int slot, Buffer value) {
    values[slot] = value;
  }

  void define(int slot, Buffer value, boolean isFixed, int pc) {
    if (slot != Plan.ABSENT) {
      values[slot] = value;
      definedAt[slot] = pc;
      fixed.set(slot, isFixed);
      holding.set(slot);
      arena.retain(value.memory());
    }
  }

  /**
   * Releases the values that no instruction from {@code to} on needs, of those that the ones before
   * it use.
   */
  void advance(int from, int to) {
    for (int pc = from; pc < to; pc++) {
      releaseEnded(plan.code[pc].reads, pc);
      releaseEnded(plan.code[pc].outputs, pc);
    }
  }

  private void releaseEnded(int[] slots, int pc) {
    for (int slot : slots) {
      if (slot != Plan.ABSENT && plan.lastUse[slot] == pc && holding.get(slot)) {
        holding.clear(slot);
        arena.release(get(slot).memory());
      }
      if (slot != Plan.ABSENT && plan.lastUse[slot] == pc && twinHolding.get(slot)) {
        twinHolding.clear(slot);
        arena.release(Objects.requireNonNull(twins[slot]).memory());
      }
    }
  }

  /** Goes back to how things stood just before an instruction. */
  void rewind(int pc) {
    List<Buffer> live = new ArrayList<>();
    holding.clear();
    twinHolding.clear();
    for (int slot : plan.inputs) {
      Buffer input = find(slot);
      if (input != null && input.memory() instanceof Donation donation) {
        donation.users = 0;
        if (plan.lastUse[slot] >= pc) {
          holding.set(slot);
          live.add(input);
        }
      }
    }
    for (int slot = 0; slot < values.length; slot++) {
      Buffer twin = twinnedAt[slot] < pc ? twins[slot] : null;
      twins[slot] = twin;
      if (twin != null && plan.lastUse[slot] >= pc) {
        twinHolding.set(slot);
        live.add(twin);
      }
      if (definedAt[slot] >= pc) {
        values[slot] = null;
        definedAt[slot] = BEFORE_CODE;
      } else if (definedAt[slot] != BEFORE_CODE && plan.lastUse[slot] >= pc) {
        holding.set(slot);
        live.add(get(slot));
      }
    }
    arena.rewind(pc, live);
  }
}
