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

  private final CellLayout layout;
  private final CellForm form;
  private final int hidden;

  /** H, rounded up to whole vectors. */
  private final int width;

  /** The most that a product, which writes whole panels, spills past its last column. */
  private final int spill;

  private final int rowsPerCall;
  private final int peepholeBlocks;

  NativeCell(Library library, CellLayout layout) {
    this.layout = layout;
    form = layout.form();
    hidden = layout.hidden();
    if (hidden < 1 || hidden > Integer.MAX_VALUE / 8) {
      throw new IndexOutOfBoundsException("a cell of " + hidden + " units");
    }
    width = (hidden + library.width() - 1) & -library.width();
    spill = 2 * library.width() - 1;
    rowsPerCall = Math.max(1, Ranges.CALL_WORK / UNIT_COST / hidden);
    peepholeBlocks = layout.peepholesAt() == ABSENT ? 0 : form == CellForm.LSTM ? 3 : 2;
  }

  @Override
  public void reset(float[] memory, int rows, int statesAt, int sumsAt) {
    require(form == CellForm.GRU_RESET, "has no reset");
    gates(true, memory, rows, statesAt, sumsAt);
  }

  @Override
  public void advance(float[] memory, int rows, int statesAt, int sumsAt) {
    gates(false, memory, rows, statesAt, sumsAt);
  }

  private void gates(boolean resets, float[] memory, int rows, int statesAt, int sumsAt) {
    checkStep(memory, rows, statesAt, sumsAt);
    for (int i = 0; i < rows; i += rowsPerCall) {
      gates(
          form.ordinal(),
          resets,
          Math.min(rowsPerCall, rows - i),
          hidden,
          memory,
          statesAt + i * layout.statesStride(),
          layout.slot(),
          layout.statesStride(),
          sumsAt + i * layout.sumsStride(),
          layout.sumsStride(),
          layout.peepholesAt());
    }
  }

  @Override
  public void differentiate(
      float[] memory,
      int rows,
      int statesAt,
      int sumsAt,
      int gradientsAt,
      int deltasAt,
      int deltasStride) {
    require(form != CellForm.GRU_RESET, "is fused only forward");
    checkStep(memory, rows, statesAt, sumsAt);
    checkStates(memory, rows, gradientsAt);
    int deltas = (Math.min(4, form.sums) + peepholeBlocks) * hidden;
    Ranges.checkMatrix(memory.length, deltasAt, rows, deltasStride, deltas, 1);
    for (int i = 0; i < rows; i += rowsPerCall) {
      int down = i * layout.statesStride();
      slopes(
          form.ordinal(),
          Math.min(rowsPerCall, rows - i),
          hidden,
          memory,
          statesAt + down,
          layout.slot(),
          layout.statesStride(),
          sumsAt + i * layout.sumsStride(),
          layout.sumsStride(),
          layout.peepholesAt(),
          gradientsAt + down,
          deltasAt + i * deltasStride,
          deltasStride);
    }
  }

  @Override
  public void run(
      float[] memory,
      int rows,
      int statesAt,
      int sumsAt,
      int steps,
      Recurrence r,
      float @Nullable [] y,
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
    boolean halves = gates != null && gates.halves;
    require(candidate == null || candidate.halves == halves, "has parts of R of two types");
    checkStep(memory, rows, statesAt, sumsAt);
    int reach = form.sums * hidden + spill;
    Ranges.checkMatrix(
        memory.length, sumsAt, Math.multiplyExact(steps, rows), layout.sumsStride(), reach, 1);
    if (layout.biasAt() != ABSENT) {
      Ranges.checkRun(memory.length, layout.biasAt(), reach);
    }
    if (y != null) {
      Ranges.checkMatrix(y.length - (hidden - 1L), yAt, steps, yStep, rows, yRow);
    }
    long work = (long) rows * hidden * (UNIT_COST + (long) form.sums * hidden);
    int stepsPerCall =
        work * steps <= Ranges.CALL_WORK ? steps : (int) Math.max(1, Ranges.CALL_WORK / work);
    for (int t = 0; rows > 0 && t < steps; t += stepsPerCall) {
      steps(
          form.ordinal(),
          Math.min(stepsPerCall, steps - t),
          rows,
          hidden,
          memory,
          statesAt,
          layout.slot(),
          layout.statesStride(),
          sumsAt + t * rows * layout.sumsStride(),
          layout.sumsStride(),
          layout.peepholesAt(),
          layout.biasAt(),
          gates == null ? null : gates.checkedArray(),
          gates == null ? 0 : gates.origin(),
          gates == null ? 0 : gates.paddedColumns(),
          candidate == null ? null : candidate.checkedArray(),
          candidate == null ? 0 : candidate.origin(),
          candidate == null ? 0 : candidate.paddedColumns(),
          halves,
          y,
          yAt + t * yStep,
          yStep,
          yRow);
    }
  }

  /** Returns a part of R, which must have so many blocks of H columns, or be null for none. */
  private @Nullable NativePanels checked(@Nullable PackedMatrix part, int blocks) {
    require(
        part == null ? blocks == 0 : part.depth() == hidden && part.columns() == blocks * hidden,
        "has another shape of R");
    return (NativePanels) part;
  }

  private void checkStep(float[] memory, int rows, int statesAt, int sumsAt) {
    checkStates(memory, rows, statesAt);
    Ranges.checkMatrix(
        memory.length, sumsAt, rows, layout.sumsStride(), (form.sums - 1) * hidden + width, 1);
    if (peepholeBlocks > 0) {
      Ranges.checkRun(memory.length, layout.peepholesAt(), (peepholeBlocks - 1) * hidden + width);
    }
  }

  private void checkStates(float[] memory, int rows, int at) {
    Ranges.checkMatrix(
        memory.length - (width - 1L), at, rows, layout.statesStride(), form.states, layout.slot());
  }

  private void require(boolean condition, String fault) {
    if (!condition) {
      throw new IllegalArgumentException(form + " " + fault);
    }
  }

  private static native void gates(
      int form,
      boolean resets,
      int rows,
      int hidden,
      float[] memory,
      int statesAt,
      int slot,
      int statesStride,
      int sumsAt,
      int sumsStride,
      int peepholesAt);

  private static native void slopes(
      int form,
      int rows,
      int hidden,
      float[] memory,
      int statesAt,
      int slot,
      int statesStride,
      int sumsAt,
      int sumsStride,
      int peepholesAt,
      int gradientsAt,
      int deltasAt,
      int deltasStride);

  private static native void steps(
      int form,
      int steps,
      int rows,
      int hidden,
      float[] memory,
      int statesAt,
      int slot,
      int statesStride,
      int sumsAt,
      int sumsStride,
      int peepholesAt,
      int biasAt,
      float @Nullable [] gates,
      int gatesAt,
      int gatesColumns,
      float @Nullable [] candidate,
      int candidateAt,
      int candidateColumns,
      boolean halves,
      float @Nullable [] history,
      int historyAt,
      int historyStep,
      int historyRow);
}
