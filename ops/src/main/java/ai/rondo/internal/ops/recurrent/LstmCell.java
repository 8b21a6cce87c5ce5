package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.CellForm;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.ops.elementwise.Curve;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The long short-term memory cell. With s for the sums and p for the peepholes:
 *
 * <pre>
 * i  = gate(s_i + p_i ⊙ c)
 * f  = gate(s_f + p_f ⊙ c), or 1 − i with input_forget
 * g  = candidate(s_g)
 * c' = f ⊙ c + i ⊙ g
 * o  = gate(s_o + p_o ⊙ c')
 * h' = o ⊙ squash(c')
 * </pre>
 */
sealed class LstmCell extends Cell permits ProjectedLstmCell {
  // The blocks of the sums, of the deltas and, but for the last, of the peepholes.
  private static final int I = 0;
  private static final int O = 1;
  private static final int F = 2;
  private static final int G = 3;

  /** The block of the deltas at which each step's share of the peepholes' gradient starts. */
  private static final int PEEPHOLE_DELTAS = 4;

  private final Activation gate;
  private final Activation candidate;
  private final Activation squash;
  private final boolean inputForget;

  /** Vectors of i, o and f together, which take one pass when no gate waits for the new cell. */
  private final Vectors allGates;

  // The vectors of the row last evaluated.
  private int sumI;
  private int sumF;
  private int sumO;
  private int i;
  private int f;
  private int g;
  private int o;
  private int squashed;

  LstmCell(Track track, List<Activation> activations, boolean inputForget) {
    super(track, formOf(activations, inputForget));
    this.gate = activations.get(0);
    this.candidate = activations.get(1);
    this.squash = activations.get(2).withoutClip();
    this.inputForget = inputForget;
    this.allGates = track.vectorsOf(3);
  }

  static Factory parse(Attributes attributes, int directions) {
    List<Activation> activations =
        Activation.parse(attributes, directions, Curve.SIGMOID, Curve.TANH, Curve.TANH);
    boolean inputForget = attributes.getFlag("input_forget");
    return track ->
        new LstmCell(
            track, activations.subList(3 * track.direction, 3 * track.direction + 3), inputForget);
  }

  private static @Nullable CellForm formOf(List<Activation> activations, boolean inputForget) {
    boolean usual =
        activations.get(0).isPlain(Curve.SIGMOID)
            && activations.get(1).isPlain(Curve.TANH)
            && activations.get(2).isPlain(Curve.TANH);
    return usual && !inputForget ? CellForm.LSTM : null;
  }

  @Override
  void advanceRow(int states, int sums) {
    evaluate(states + cellAt, sums, states + cellAt);
    v.storeProduct(states + hiddenAt, o, squashed);
  }

  /** Computes the gates, writes c' to {@code newC}, which may be c, and squashes it. */
  private void evaluate(int c, int sums, int newC) {
    sumI = peep(I, c, sums + block(I));
    sumF = peep(F, c, sums + block(F));
    if (hasPeepholes) {
      i = gate.of(v, sumI);
      f = gate.of(v, sumF);
    } else {
      allGates.release();
      i = gate.of(allGates, sums);
      o = i + block(O);
      f = i + block(F);
    }
    f = inputForget ? v.oneMinus(i) : f;
    g = candidate.of(v, sums + block(G));
    v.storeSumOfProducts(newC, f, c, i, g);
    sumO = peep(O, newC, sums + block(O));
    o = hasPeepholes ? gate.of(v, sumO) : o;
    squashed = squash.of(v, newC);
  }

  @Override
  int deltaBlocks() {
    return hasPeepholes ? PEEPHOLE_DELTAS + 3 : PEEPHOLE_DELTAS;
  }

  @Override
  void differentiateRow(int states, int sums, int gradients, int deltas) {
    int c = states + cellAt;
    int dh = gradients + hiddenAt;
    int dc = gradients + cellAt;
    int newC = v.temporary();
    evaluate(c, sums, newC);
    int dO = gate.gradient(v, sumO, o, dh, squashed);
    int dNewC = peep(O, dO, v.plus(dc, squash.gradient(v, newC, squashed, dh, o)));
    int dG = candidate.gradient(v, sums + block(G), g, dNewC, i);
    int dI = gate.gradient(v, sumI, i, dNewC, inputForget ? v.minus(g, c) : g);
    int dF = inputForget ? v.constant(0) : gate.gradient(v, sumF, f, dNewC, c);
    v.store(dc, peep(I, dI, peep(F, dF, v.times(dNewC, f))));
    v.store(deltas + block(I), dI);
    v.store(deltas + block(O), dO);
    v.store(deltas + block(F), dF);
    v.store(deltas + block(G), dG);
    if (hasPeepholes) {
      v.store(deltas + block(PEEPHOLE_DELTAS + I), v.times(dI, c));
      v.store(deltas + block(PEEPHOLE_DELTAS + O), v.times(dO, newC));
      v.store(deltas + block(PEEPHOLE_DELTAS + F), v.times(dF, c));
    }
  }

  @Override
  List<Term> terms() {
    List<Term> terms = new ArrayList<>(plainTerms(4));
    terms.add(new Term(Input.P, 0, PEEPHOLE_DELTAS, 3, Term.Factor.ONE));
    return terms;
  }
}
