package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.CellForm;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.ops.elementwise.Curve;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The gated recurrent unit. With s = x·Wᵀ + Wb:
 *
 * <pre>
 * z  = gate(s_z + h·R_zᵀ + Rb_z)
 * r  = gate(s_r + h·R_rᵀ + Rb_r)
 * n  = candidate(s_n + (r ⊙ h)·R_nᵀ + Rb_n)
 * n  = candidate(s_n + r ⊙ (h·R_nᵀ + Rb_n))    with linear_before_reset
 * h' = z ⊙ h + (1 − z) ⊙ n
 * </pre>
 */
final class GruCell extends Cell {
  // The blocks of the sums and of the deltas.
  private static final int Z = 0;
  private static final int R = 1;
  private static final int N = 2;

  /** The block of the sums at which the three products with R start. B has the same layout. */
  private static final int RECURRENT = 3;

  /** The last block of the deltas: the gradient of h·R_nᵀ with linear_before_reset, else r ⊙ h. */
  private static final int EXTRA = 3;

  // The parts in which R is packed. Forward, with linear_before_reset, the first is all of it.
  private static final int GATES_PART = 0;
  private static final int CANDIDATE_PART = 1;

  private final Activation gate;
  private final Activation candidate;
  private final boolean linearBeforeReset;

  /** Where r ⊙ h lies within a row's states, and its gradient within the gradients. */
  private final int resetAt;

  // The vectors of the row last evaluated.
  private int sumZ;
  private int sumR;
  private int sumN;
  private int z;
  private int r;
  private int n;

  private GruCell(Track track, Activation gate, Activation candidate, boolean linearBeforeReset) {
    super(track, formOf(gate, candidate, linearBeforeReset));
    this.gate = gate;
    this.candidate = candidate;
    this.linearBeforeReset = linearBeforeReset;
    this.resetAt = cellAt;
  }

  static Factory parse(Attributes attributes, int directions) {
    List<Activation> activations =
        Activation.parse(attributes, directions, Curve.SIGMOID, Curve.TANH);
    boolean linearBeforeReset = attributes.getFlag("linear_before_reset");
    return track ->
        new GruCell(
            track,
            activations.get(2 * track.direction),
            activations.get(2 * track.direction + 1),
            linearBeforeReset);
  }

  private static @Nullable CellForm formOf(Activation gate, Activation candidate, boolean linear) {
    if (!gate.isPlain(Curve.SIGMOID) || !candidate.isPlain(Curve.TANH)) {
      return null;
    }
    return linear ? CellForm.GRU_LINEAR : CellForm.GRU_RESET;
  }

  @Override
  void loadBias(int to) {
    track.load(Input.B, to);
  }

  @Override
  void recur(int rows, Rows states, Rows sums) {
    track.recurrence(GATES_PART).multiply(rows, states, hiddenAt, bias, sums, block(RECURRENT));
    if (linearBeforeReset) {
      return;
    }
    if (fused != null) {
      fused.reset(states.array(), rows, states.at(0), sums.at(0));
    }
    for (int row = 0; fused == null && row < rows; row++) {
      v.release();
      evaluateReset(sums.at(row));
      v.storeProduct(states.at(row) + resetAt, r, states.at(row) + hiddenAt);
    }
    track
        .recurrence(CANDIDATE_PART)
        .multiply(rows, states, resetAt, bias, sums, block(RECURRENT + N));
  }

  @Override
  void advanceRow(int states, int sums) {
    evaluate(sums);
    v.storeBlend(states + hiddenAt, z, states + hiddenAt, n);
  }

  private void evaluate(int sums) {
    sumZ = total(sums, Z);
    z = gate.of(v, sumZ);
    if (linearBeforeReset) {
      evaluateReset(sums);
      sumN = v.timesPlus(r, sums + block(RECURRENT + N), sums + block(N));
    } else {
      sumN = total(sums, N);
    }
    n = candidate.of(v, sumN);
  }

  private void evaluateReset(int sums) {
    sumR = total(sums, R);
    r = gate.of(v, sumR);
  }

  private int total(int sums, int block) {
    return v.plus(sums + block(block), sums + block(RECURRENT + block));
  }

  @Override
  int deltaBlocks() {
    return EXTRA + 1;
  }

  @Override
  void differentiate(int rows, Rows states, Rows sums, Rows gradients, Rows deltas) {
    if (linearBeforeReset) {
      super.differentiate(rows, states, sums, gradients, deltas);
    } else {
      differentiateRows(rows, states, sums, gradients, deltas);
    }
  }

  @Override
  void differentiateRow(int states, int sums, int gradients, int deltas) {
    int h = states + hiddenAt;
    int dh = gradients + hiddenAt;
    evaluate(sums);
    int dN = candidate.gradient(v, sumN, n, dh, v.oneMinus(z));
    v.store(deltas + block(Z), gate.gradient(v, sumZ, z, dh, v.minus(h, n)));
    v.store(deltas + block(N), dN);
    v.storeProduct(dh, dh, z);
    if (linearBeforeReset) {
      v.store(deltas + block(R), gate.gradient(v, sumR, r, dN, sums + block(RECURRENT + N)));
      v.store(deltas + block(EXTRA), v.times(dN, r));
    }
  }

  @Override
  void recurBackward(int rows, Rows states, Rows sums, Rows gradients, Rows deltas) {
    if (linearBeforeReset) {
      track
          .recurrence(CANDIDATE_PART)
          .multiply(rows, deltas, block(EXTRA), gradients, gradients, hiddenAt);
    } else {
      track.recurrence(CANDIDATE_PART).multiply(rows, deltas, block(N), null, gradients, resetAt);
      for (int row = 0; row < rows; row++) {
        v.release();
        differentiateReset(states.at(row), sums.at(row), gradients.at(row), deltas.at(row));
      }
    }
    track.recurrence(GATES_PART).multiply(rows, deltas, block(Z), gradients, gradients, hiddenAt);
  }

  private void differentiateReset(int states, int sums, int gradients, int deltas) {
    int h = states + hiddenAt;
    int dh = gradients + hiddenAt;
    int dResetH = gradients + resetAt;
    evaluateReset(sums);
    v.store(deltas + block(R), gate.gradient(v, sumR, r, dResetH, h));
    v.store(deltas + block(EXTRA), v.times(r, h));
    v.store(dh, v.timesPlus(dResetH, r, dh));
  }

  @Override
  List<Term> terms() {
    int dRecurrentN = linearBeforeReset ? EXTRA : N;
    Term.Factor operandN = linearBeforeReset ? Term.Factor.PREVIOUS_H : Term.Factor.LAST_DELTA;
    return List.of(
        new Term(Input.R, Z, Z, 2, Term.Factor.PREVIOUS_H),
        new Term(Input.R, N, dRecurrentN, 1, operandN),
        new Term(Input.B, Z, Z, 3, Term.Factor.ONE),
        new Term(Input.B, RECURRENT + Z, Z, 2, Term.Factor.ONE),
        new Term(Input.B, RECURRENT + N, dRecurrentN, 1, Term.Factor.ONE));
  }
}
