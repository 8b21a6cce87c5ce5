package ai.rondo.internal.plan;

import ai.rondo.Precision;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.DenseTensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

  final Backend backend;
  private final boolean random;

  /** By slot: the constants that a node has wanted in the back end's memory. */
  private final Map<Integer, Buffer> residents = new HashMap<>();

  public Plan(
      List<Instruction> code,
      List<@Nullable Buffer> constants,
      int[] inputs,
      int[] outputs,
      Backend backend) {
    this.backend = backend;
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

  /** Returns the narrowest format in which any node keeps its weights. */
  WeightFormat narrowest() {
    WeightFormat narrowest = WeightFormat.FLOAT32;
    for (Instruction instruction : code) {
      if (instruction instanceof Instruction.Apply apply) {
        narrowest = narrowest.orNarrower(apply.narrowest);
      }
    }
    return narrowest;
  }

  /** Returns the precision that products by weights in a format have. */
  static Precision precisionOf(WeightFormat format) {
    return switch (format) {
      case FLOAT32, FLOAT16 -> Precision.FLOAT;
      case INT16 -> Precision.INT16;
      case INT8 -> Precision.INT8;
    };
  }

  private static void mark(int[] uses, int[] slots, int pc) {
    for (int slot : slots) {
      if (slot != ABSENT) {
        uses[slot] = pc;
      }
    }
  }

  /**
   * Returns a constant in the back end's memory, unless its operator has packed it and given it up.
   */
  @SuppressWarnings("ReferenceEquality")
  synchronized Buffer resident(int slot) {
    Buffer constant = Objects.requireNonNull(constants[slot]);
    Buffer resident = residents.get(slot);
    if (resident == null) {
      boolean hollow = constant.array() == Buffer.Memory.EMPTY;
      resident =
          hollow
              ? constant
              : Buffer.resident(
                  new DenseTensor(constant.type(), constant.shape(), constant.array()), backend);
      residents.put(slot, resident);
    }
    return resident;
  }

  /** Returns whether equal inputs may give different outputs. */
  public boolean isRandom() {
    return random;
  }
}
