package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.CellForm;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.ops.elementwise.Curve;
import java.util.List;

/**
 * The simple recurrent unit, which has no product inside its time loop. With s = x·Wᵀ + b:
 *
 * <pre>
 * f  = sigmoid(s_f + v_f ⊙ c)
 * r  = sigmoid(s_r + v_r ⊙ c)
 * c' = f ⊙ c + (1 − f) ⊙ s_candidate
 * y  = r ⊙ activation(c') ⊙ mask + (1 − r) ⊙ s_skip
 * </pre>
 *
 * <p>If W has no skip block, s_skip is this direction's part of x, times {@code skip_scale}.
 */
final class SruCell extends Cell {
  // The blocks of the sums and of the deltas.
  private static final int CANDIDATE = 0;
  private static final int F = 1;
  private static final int R = 2;
  private static final int SKIP = 3;

  // The blocks of V.
  private static final int V_F = 0;
  private static final int V_R = 1;

  /** The block of the deltas at which each step's share of V's gradient starts. */
  private static final int V_DELTAS = 4;

  private final Activation activation;
  private final float skipScale;
  private final boolean skipsX;
  private final boolean hasMask;
  private final int maskAt;

  // The vectors of the row last evaluated.
  private int sumF;
  private int sumR;
  private int f;
  private int r;

  private int activated;
  private int masked;

  private SruCell(Track track, Activation activation, float skipScale) {
    super(track, activation.isPlain(Curve.TANH) ? CellForm.SRU_TANH : CellForm.SRU_IDENTITY);
    this.activation = activation;
    this.skipScale = skipScale;
    this.skipsX = track.operands.sizes.gates == SKIP;
    this.hasMask = track.has(Input.MASK);
    this.maskAt = track.offsetOf(State.MASK);
  }

  static Factory parse(Attributes attributes) {
    boolean tanh = attributes.getChoice("activation", "Tanh", "Identity").equals("Tanh");
    float skipScale = attributes.getFloat("skip_scale");
    return track -> new SruCell(track, tanh ? Activation.TANH : Activation.IDENTITY, skipScale);
  }

  @Override
  void loadBias(int to) {
    track.operands.arrays.fill(0, track.frame.array(), to, block(SKIP + 1));
    track.load(Input.B, to + block(F));
  }

  @Override
  void project(int rows, Rows x, Projection w, Rows sums) {
    super.project(rows, x, w, sums);
    if (skipsX) {
      Object m = x.array();
      int from = x.at(0) + block(track.direction);
      track.operands.arrays.mapRows(
          Op.AFFINE,
          skipScale,
          0,
          ArrayKernels.Repeats.NEITHER,
          rows,
          v.size,
          m,
          from,
          x.stride,
          m,
          from,
          x.stride,
          m,
          sums.at(0) + block(SKIP),
          sums.stride);
    }
  }

  @Override
  void recur(int rows, Rows states, Rows sums) {}

  @Override
  void advanceRow(int states, int sums) {
    evaluate(states, sums, states + cellAt);
    v.storeBlend(states + hiddenAt, r, masked, sums + block(SKIP));
  }

  /** Computes the gates, writes c' to {@code newC}, which may be c, and activates it. */
  private void evaluate(int states, int sums, int newC) {
    int c = states + cellAt;
    sumF = peep(V_F, c, sums + block(F));
    sumR = peep(V_R, c, sums + block(R));
    f = v.sigmoid(sumF);
    r = v.sigmoid(sumR);
    v.storeBlend(newC, f, c, sums + block(CANDIDATE));
    activated = activation.of(v, newC);
    masked = hasMask ? v.times(activated, states + maskAt) : activated;
  }

  @Override
  int deltaBlocks() {
    return hasPeepholes ? V_DELTAS + 2 : V_DELTAS;
  }

  @Override
  void differentiateRow(int states, int sums, int gradients, int deltas) {
    int c = states + cellAt;
    int dy = gradients + hiddenAt;
    int dc = gradients + cellAt;
    int dMask = gradients + maskAt;
    int newC = v.temporary();
    evaluate(states, sums, newC);
    int dMasked = v.times(dy, r);
    int dNewC = v.plus(dc, activation.gradient(v, newC, activated, dMasked, states + maskAt));
    int dF = Activation.SIGMOID.gradient(v, sumF, f, dNewC, v.minus(c, sums + block(CANDIDATE)));
    int dR = Activation.SIGMOID.gradient(v, sumR, r, dy, v.minus(masked, sums + block(SKIP)));
    v.store(deltas + block(CANDIDATE), v.times(dNewC, v.oneMinus(f)));
    v.store(deltas + block(F), dF);
    v.store(deltas + block(R), dR);
    v.store(deltas + block(SKIP), v.times(dy, v.oneMinus(r)));
    if (hasPeepholes) {
      v.store(deltas + block(V_DELTAS + V_F), v.times(dF, c));
      v.store(deltas + block(V_DELTAS + V_R), v.times(dR, c));
    }
    v.store(dc, peep(V_F, dF, peep(V_R, dR, v.times(dNewC, f))));
    v.store(dMask, v.timesPlus(dMasked, activated, dMask));
    // An SRU step doesn't read the previous output, so no gradient flows back to it.
    v.store(dy, v.constant(0));
  }

  @Override
  void recurBackward(int rows, Rows states, Rows sums, Rows gradients, Rows deltas) {}

  @Override
  void addSkipGradient(Rows deltas, Rows dx, int row) {
    if (skipsX) {
      int from = deltas.at(row) + block(SKIP);
      int to = dx.at(row) + block(track.direction);
      track.operands.arrays.map(
          Op.ADD_SCALED,
          skipScale,
          0,
          deltas.array(),
          from,
          dx.array(),
          to,
          dx.array(),
          to,
          v.size);
    }
  }

  @Override
  List<Term> terms() {
    return List.of(
        new Term(Input.B, 0, F, 2, Term.Factor.ONE),
        new Term(Input.V, 0, V_DELTAS, 2, Term.Factor.ONE));
  }
}
