package ai.rondo.internal.axes;

import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import org.jspecify.annotations.Nullable;

/** Tells where the {@code sequence_lens} of a recurrent node come from. */
public final class RowLengths {
  private RowLengths() {}

  /** Returns the input that gives the lengths of a recurrent node's rows, or null if none does. */
  public static @Nullable Term fedTo(Term recurrent) {
    Term source = lengthsOf(recurrent);
    while (source != null && passesOn(source)) {
      source = source.operand(0);
    }
    return source != null && source.node == null && source.isData ? source : null;
  }

  /** Returns whether a value is its first operand, cast or reshaped. */
  static boolean passesOn(Term term) {
    if (term.node == null || !Description.of(term.node).rearranges()) {
      return false;
    }
    AxisRule rule = Description.of(term.node).rule();
    return rule == AxisRule.ELEMENTWISE || rule == AxisRule.RESHAPE || rule == AxisRule.SQUEEZE;
  }

  /**
   * Returns whether the lengths are omitted, are fed with each chunk, or are the chunk's length.
   * Lengths in doubt pass too, if they follow from shapes alone.
   */
  static boolean countWithinChunk(Term recurrent, Trace trace) {
    Term source = lengthsOf(recurrent);
    if (source == null
        || trace.role(source) == Role.Plain.ROW_LENGTHS
        || (trace.role(source) == Role.Plain.UNKNOWN && !source.isData)) {
      return true;
    }
    while (source.elements == null
        && source.node != null
        && Description.of(source.node).rearranges()) {
      source = source.operand(0);
    }
    Size steps = recurrent.operand(0).size(Recurrence.timeAxis(recurrent.node()));
    return source.elements != null && source.elements.stream().allMatch(steps::equals);
  }

  private static @Nullable Term lengthsOf(Term recurrent) {
    int position = Recurrence.lengthsInput(recurrent.node());
    return position < recurrent.operands.size() ? recurrent.operands.get(position) : null;
  }
}
