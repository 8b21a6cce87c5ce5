package ai.rondo.internal.plan;

import ai.rondo.internal.operator.Buffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A graph laid out for running, for any input shapes. Immutable, and shared by threads. */
public final class Plan {
  /** The slot of an omitted input, or of an output that nothing uses. */
  public static final int ABSENT = -1;

  final Instruction[] code;

  /** By slot: the value if it is a constant. */
  final @Nullable Buffer[] constants;

  final int[] inputs;
  final int[] outputs;

  /** By slot: the last instruction that needs the value, or the code's length for an output. */
  final int[] lastUse;

  private final boolean random;

  public Plan(
      List<Instruction> code, List<@Nullable Buffer> constants, int[] inputs, int[] outputs) {
    this.code = code.toArray(new Instruction[0]);
    this.constants = constants.toArray(new Buffer[0]);
    this.inputs = inputs;
    this.outputs = outputs;
    this.lastUse = new int[constants.size()];
    boolean anyRandom = false;
    for (int pc = 0; pc < this.code.length; pc++) {
      markUse(this.code[pc].reads, pc);
      markUse(this.code[pc].outputs, pc);
      anyRandom |= this.code[pc] instanceof Instruction.Apply apply && apply.random;
    }
    markUse(outputs, this.code.length);
    this.random = anyRandom;
  }

  private void markUse(int[] slots, int pc) {
    for (int slot : slots) {
      if (slot != ABSENT) {
        lastUse[slot] = pc;
      }
    }
  }

  /** Returns whether equal inputs may give different outputs. */
  public boolean isRandom() {
    return random;
  }
}
