package ai.rondo.internal.stream;

import ai.rondo.internal.axes.Arithmetic;
import ai.rondo.internal.axes.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Finds how counts of frames go on as a sequence grows. They are made with sums, quotients, minima
 * and maxima, so from some {@link #start} on, each grows by the same amount in every {@link
 * #period}. What holds up to the end of the first such period therefore holds for any length.
 */
final class Cycle implements Arithmetic<Integer> {
  /** One operation on the numbers in two earlier slots. */
  private record Instruction(int result, Operation operation, int a, int b) {}

  /** The most steps, and the most operations, that the search for the start may take. */
  private static final int MOST_STEPS = 1 << 22;

  private static final long MOST_WORK = 1L << 29;

  /** At this many periods, every minimum and maximum has long since settled on its operand. */
  private static final long FAR = 1L << 26;

  final int start;
  final int period;

  private final List<Instruction> instructions = new ArrayList<>();
  private final Map<Long, Integer> constants = new HashMap<>();
  private final Map<Size, Integer> slots = new HashMap<>();

  /** Slot 0 holds the length. */
  private int slotCount = 1;

  private final long[] growth;
  private final long[] largest;
  private final boolean[] falls;

  /**
   * Examines some counts, which follow from the length alone.
   *
   * @throws ArithmeticException if they do not settle into a cycle soon enough
   */
  Cycle(Size length, Collection<Size> counts) {
    slots.put(length, 0);
    counts.forEach(count -> slots.put(count, Objects.requireNonNull(count.compute(this, slots))));
    period = findPeriod();
    long[] far = at(FAR * period, newSlots());
    growth = at((FAR + 1) * period, newSlots());
    Arrays.setAll(growth, slot -> growth[slot] - far[slot]);
    largest = at(0, newSlots());
    falls = new boolean[slotCount];
    start = findStart();
  }

  /** Returns by how much a count grows in each period. */
  long growth(Size count) {
    return growth[slotOf(count)];
  }

  /** Returns the largest value of a count that does not grow. */
  long largest(Size count) {
    return largest[slotOf(count)];
  }

  /** Returns whether a count is ever smaller for a longer sequence. */
  boolean falls(Size count) {
    return falls[slotOf(count)];
  }

  /** Returns the values of a count for all lengths up to the end of the second period. */
  long[] table(Size count) {
    long[] values = newSlots();
    long[] table = new long[start + 2 * period];
    int slot = slotOf(count);
    Arrays.setAll(table, length -> at(length, values)[slot]);
    return table;
  }

  @Override
  public Integer constant(long value) {
    return constants.computeIfAbsent(value, added -> slotCount++);
  }

  @Override
  public Integer apply(Operation operation, Integer a, Integer b) {
    instructions.add(new Instruction(slotCount, operation, a, b));
    return slotCount++;
  }

  /** A quotient repeats once its dividend has grown by a multiple of the divisor. */
  private int findPeriod() {
    long found = 1;
    long[] values = newSlots();
    for (Instruction instruction : instructions) {
      if (instruction.operation == Operation.QUOTIENT) {
        long before = at(FAR * found, values)[instruction.a];
        long grown = at((FAR + 1) * found, values)[instruction.a] - before;
        long divisor = values[instruction.b];
        found = checked(Math.multiplyExact(found, divisor / Size.gcd(divisor, grown)));
      }
    }
    return (int) found;
  }

  /** Looks for a whole period in which every slot is where its far values say it should be. */
  private int findStart() {
    long[] near = newSlots();
    long[] far = newSlots();
    long[] before = at(0, newSlots());
    int found = 0;
    for (int length = 0; length <= found + period; length++) {
      at(checked(length), near);
      at(FAR * period + length, far);
      for (int slot = 0; slot < slotCount; slot++) {
        largest[slot] = Math.max(largest[slot], near[slot]);
        falls[slot] |= near[slot] < before[slot];
        before[slot] = near[slot];
        if (far[slot] - near[slot] != FAR * growth[slot]) {
          found = length + 1;
        }
      }
    }
    return found;
  }

  private long checked(long steps) {
    if (steps > MOST_STEPS || steps * slotCount > MOST_WORK) {
      throw new ArithmeticException("no cycle within " + steps + " steps");
    }
    return steps;
  }

  private long[] newSlots() {
    long[] values = new long[slotCount];
    constants.forEach((value, slot) -> values[slot] = value);
    return values;
  }

  private long[] at(long length, long[] values) {
    values[0] = length;
    for (Instruction step : instructions) {
      values[step.result] = step.operation.apply(values[step.a], values[step.b]);
    }
    return values;
  }

  private int slotOf(Size count) {
    return Objects.requireNonNull(slots.get(count));
  }
}
