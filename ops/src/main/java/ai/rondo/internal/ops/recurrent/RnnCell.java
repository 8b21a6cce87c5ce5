package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.CellForm;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.ops.elementwise.Curve;
import java.util.List;

/** The Elman cell: h' = f(x·Wᵀ + h·Rᵀ + b). */
final class RnnCell extends Cell {
  private final Activation f;

  private RnnCell(Track track, Activation f) {
    super(
        track,
        f.isPlain(Curve.TANH)
            ? CellForm.RNN_TANH
            : f.isPlain(Curve.RELU) ? CellForm.RNN_RELU : null);
    this.f = f;
  }

  static Factory parse(Attributes attributes, int directions) {
    List<Activation> activations = Activation.parse(attributes, directions, Curve.TANH);
    return track -> new RnnCell(track, activations.get(track.direction));
  }

  @Override
  void advanceRow(int states, int sums) {
    v.store(states + hiddenAt, f.of(v, sums));
  }

  @Override
  int deltaBlocks() {
    return 1;
  }

  @Override
  void differentiateRow(int states, int sums, int gradients, int deltas) {
    v.store(deltas, f.gradient(v, sums, f.of(v, sums), gradients + hiddenAt, v.constant(1)));
  }

  @Override
  List<Term> terms() {
    return plainTerms(1);
  }
}
