package ai.rondo.internal.plan;

import ai.rondo.internal.operator.Buffer;
import java.util.Arrays;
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

  /** By slot: the first instruction that reads the value, or the code's length if none does. */
  final int[] firstUse;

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
      mark(lastUse, this.code[pc].reads, pc);
      mark(lastUse, this.code[pc].outputs, pc);
      anyRandom |= this.code[pc] instanceof Instruction.Apply apply && apply.random;
    }
    mark(lastUse, outputs, this.code.length);
    this.random = anyRandom;
    this.firstUse = new int[constants.size()];
    Arrays.fill(firstUse, this.code.length);
    for (int pc = this.code.length - 1; pc >= 0; pc--) {
      mark(firstUse, this.code[pc].reads, pc);
    }
  }

  private static void mark(int[] uses, int[] slots, int pc) {
    for (int slot : slots) {
      if (slot != ABSENT) {
        uses[slot] = pc;
      }
    }
  }

  /** Returns whether equal inputs may give different outputs. */
  public boolean isRandom() {
    return random;
  }
}
