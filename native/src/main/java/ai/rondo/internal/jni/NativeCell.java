package ai.rondo.internal.jni;

import static ai.rondo.internal.kernel.CellLayout.ABSENT;

import ai.rondo.internal.kernel.CellForm;
import ai.rondo.internal.kernel.CellLayout;
import ai.rondo.internal.kernel.FusedCell;
import ai.rondo.internal.kernel.PackedMatrix;
import org.jspecify.annotations.Nullable;

/** The fused cells of cells_forward.c and cells_backward.c. */
@SuppressWarnings("EnumOrdinal") // The C has the same enum, and is built with this class.
final class NativeCell implements FusedCell {
  /** The cost of one hidden unit's gates, measured in multiply-adds of a matrix product. */
  private static final int UNIT_COST = 128;

  // The parts of a step that a command may do, in the order that the C has.
  private static final int WHOLE = 0;
  private static final int ADVANCE = 1;
  private static final int RESET = 2;

  private final CellLayout layout;
  private final CellForm form;
  private final int hidden;
  private final int lanes;

  /** H, rounded up to whole vectors. */
  private final int width;

  /** The most that a product, which writes whole panels, spills past its last column. */
  private final int spill;

  /** How far the gates read in a row of sums. */
  private final int sumsReach;

  private final int rowsPerCall;
  private final int peepholeBlocks;

  NativeCell(int lanes, CellLayout layout) {
    this.layout = layout;
    this.lanes = lanes;
    form = layout.form();
    hidden = layout.hidden();
    if (hidden < 1 || hidden > Integer.MAX_VALUE / 8) {
      throw new IndexOutOfBoundsException("a cell of " + hidden + " units");
    }
    width = (hidden + lanes - 1) & -lanes;
    spill = 2 * lanes - 1;
    sumsReach = (form.sums - 1) * hidden + width;
    rowsPerCall = Math.max(1, Tape.CALL_WORK / UNIT_COST / hidden);
    peepholeBlocks = layout.peepholesAt() == ABSENT ? 0 : form == CellForm.LSTM ? 3 : 2;
  }

  @Override
  public void reset(Object memory, int rows, int statesAt, int sumsAt) {
    require(form == CellForm.GRU_RESET, "has no reset");
    gates(RESET, memory, rows, statesAt, sumsAt);
  }

  @Override
  public void advance(Object memory, int rows, int statesAt, int sumsAt) {
    gates(ADVANCE, memory, rows, statesAt, sumsAt);
  }

  private void gates(int part, Object memory, int rows, int statesAt, int sumsAt) {
    for (long i = 0; i < rows; i += rowsPerCall) {
      int some = (int) Math.min(rowsPerCall, rows - i);
      step(
              Tape.Kind.CELLS,
              memory,
              some,
              1,
              statesAt + i * layout.statesStride(),
              sumsAt + i * layout.sumsStride(),
              sumsReach)
          .put(part)
          .end((long) some * hidden * UNIT_COST);
    }
  }

  @Override
  public void differentiate(
      Object memory,
      int rows,
      int statesAt,
      int sumsAt,
      int gradientsAt,
      int deltasAt,
      int deltasStride) {
    require(form != CellForm.GRU_RESET, "is fused only forward");
    int deltas = (Math.min(4, form.sums) + peepholeBlocks) * hidden;
    for (long i = 0; i < rows; i += rowsPerCall) {
      int some = (int) Math.min(rowsPerCall, rows - i);
      long down = i * layout.statesStride();
      Tape tape =
          step(
              Tape.Kind.SLOPES,
              memory,
              some,
              1,
              statesAt + down,
              sumsAt + i * layout.sumsStride(),
              sumsReach);
      states(tape, memory, some, gradientsAt + down)
          .matrix(memory, deltasAt + i * deltasStride, some, deltasStride, deltas, 1)
          .put(deltasStride)
          .end((long) some * hidden * UNIT_COST);
    }
  }

  @Override
  public void run(
      Object memory,
      int rows,
      int statesAt,
      int sumsAt,
      int steps,
      FusedCell.Recurrence r,
      @Nullable Object y,
      int yAt,
      int yStep,
      int yRow) {
    int blocks =
        switch (form) {
          case RNN_TANH, RNN_RELU, LSTM -> form.sums;
          case GRU_LINEAR -> 3;
          case GRU_RESET -> 2;
          case SRU_TANH, SRU_IDENTITY -> 0;
        };
    NativePanels gates = checked(r.gates(), blocks);
    NativePanels candidate = checked(r.candidate(), form == CellForm.GRU_RESET ? 1 : 0);
    int reach = form.sums * hidden + spill;
    long work = (long) rows * hidden * (UNIT_COST + (long) form.sums * hidden);
    for (long t = 0, most = Math.max(1, Tape.CALL_WORK / Math.max(1, work));
        rows > 0 && t < steps;
        t += most) {
      int some = (int) Math.min(most, steps - t);
      Tape tape =
          step(
                  Tape.Kind.CELLS,
                  memory,
                  rows,
                  some,
                  statesAt,
                  sumsAt + t * rows * layout.sumsStride(),
                  reach)
              .put(WHOLE)
              .put(some)
              .run(layout.biasAt() == ABSENT ? null : memory, layout.biasAt(), reach);
      recurrence(recurrence(tape, gates), candidate)
          .box(y, yAt + t * yStep, some, yStep, rows, yRow, hidden, 1)
          .put(yStep)
          .put(yRow)
          .end(some * work);
    }
  }

  /** Starts a command with the rows of its first step. Each row of sums is read up to its reach. */
  private Tape step(
      Tape.Kind kind, Object memory, int rows, int steps, long statesAt, long sumsAt, int reach) {
    Tape tape =
        NativeRegion.begin(memory, kind)
            .put(form.ordinal())
            .put(rows)
            .put(hidden)
            .put(layout.slot());
    return states(tape, memory, rows, statesAt)
        .put(layout.statesStride())
        .matrix(memory, sumsAt, Math.multiplyExact(steps, rows), layout.sumsStride(), reach, 1)
        .put(layout.sumsStride())
        .run(
            peepholeBlocks == 0 ? null : memory,
            layout.peepholesAt(),
            (peepholeBlocks - 1L) * hidden + width);
  }

  private Tape states(Tape tape, Object memory, int rows, long at) {
    return tape.box(memory, at, rows, layout.statesStride(), form.states, layout.slot(), width, 1);
  }

  private Tape recurrence(Tape tape, @Nullable NativePanels part) {
    return part == null
        ? NativePanels.writeNone(tape).put(0)
        : part.writeTo(tape, 0, 0).put((part.columns() + lanes - 1) & -lanes);
  }

  /** Returns a part of R, which must have so many blocks of H columns, or be null for none. */
  private @Nullable NativePanels checked(@Nullable PackedMatrix part, int blocks) {
    require(
        part == null ? blocks == 0 : part.depth() == hidden && part.columns() == blocks * hidden,
        "has another shape of R");
    return (NativePanels) part;
  }

  private void require(boolean condition, String fault) {
    if (!condition) {
      throw new IllegalArgumentException(form + " " + fault);
    }
  }
}
