package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.Runs;
import java.util.ArrayList;
import java.util.List;

/**
 * The LSTM cell whose output is projected from H elements down to P. With m for what {@link
 * LstmCell} gives as h':
 *
 * <pre>
 * m  = o ⊙ tanh(c')
 * h' = m·Wpᵀ
 * </pre>
 *
 * <p>The place of h in a row's states has room for m, and so has that of its gradient.
 */
final class ProjectedLstmCell extends LstmCell {
  // After those of the gates, the deltas hold the two factors of Wp's gradient: dh' and m.
  private static final int D_OUTPUT = 4;
  private static final int UNPROJECTED = 5;

  private final Projection wp;

  /** A copy of what is multiplied by Wp, since the product takes its place. */
  private final Rows operand;

  ProjectedLstmCell(Track track) {
    super(track, List.of(Activation.SIGMOID, Activation.TANH, Activation.TANH), false);
    this.wp = track.operands.outputProjection().projection(track, 0, true);
    this.operand = track.frame.reserve(track.rows, v.size);
  }

  @Override
  boolean fusesRuns() {
    return false;
  }

  @Override
  void advance(int rows, Rows states, Rows sums) {
    super.advance(rows, states, sums);
    copy(rows, states, hiddenAt, operand, 0, v.size);
    wp.multiply(rows, operand, 0, null, states, hiddenAt);
  }

  @Override
  int deltaBlocks() {
    return UNPROJECTED + 1;
  }

  @Override
  void differentiate(int rows, Rows states, Rows sums, Rows gradients, Rows deltas) {
    int outputSize = track.sizeOf(State.HIDDEN);
    copy(rows, gradients, hiddenAt, operand, 0, outputSize);
    wp.multiply(rows, operand, 0, null, gradients, hiddenAt);
    super.differentiate(rows, states, sums, gradients, deltas);
    copy(rows, operand, 0, deltas, block(D_OUTPUT), outputSize);
    // Nothing reads the old states after this, so the step is taken again in place to find m.
    super.advance(rows, states, sums);
    copy(rows, states, hiddenAt, deltas, block(UNPROJECTED), v.size);
  }

  private static void copy(int rows, Rows source, int from, Rows target, int to, int length) {
    Runs.copyRows(
        rows,
        length,
        source.array(),
        source.at(0) + from,
        source.stride,
        target.array(),
        target.at(0) + to,
        target.stride);
  }

  @Override
  List<Term> terms() {
    List<Term> terms = new ArrayList<>(plainTerms(4));
    terms.add(new Term(Input.WP, 0, D_OUTPUT, 1, Term.Factor.LAST_DELTA));
    return terms;
  }
}
