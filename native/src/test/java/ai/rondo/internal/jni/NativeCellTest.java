package ai.rondo.internal.jni;

import static ai.rondo.internal.kernel.CellLayout.ABSENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.internal.kernel.CellForm;
import ai.rondo.internal.kernel.CellLayout;
import ai.rondo.internal.kernel.FusedCell;
import ai.rondo.internal.kernel.GateKernel;
import ai.rondo.internal.kernel.KernelProvider;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks the fused cells against their equations in double, at sizes around the vector widths. */
class NativeCellTest {
  private static final int[] SIZES = {1, 3, 8, 17, 35};
  private static final int ROWS = 2;
  private static final int STEPS = 3;

  // One array holds these areas.
  private static final int SLOT = 64;
  private static final int ROW = 256;
  private static final int STATES = 0;
  private static final int GRADIENTS = STATES + ROWS * ROW;
  private static final int DELTAS = GRADIENTS + ROWS * ROW;
  private static final int PARAMETERS = DELTAS + ROWS * ROW;
  private static final int SUMS = PARAMETERS + ROW;
  private static final int END = SUMS + STEPS * ROWS * ROW;

  // The variables of one unit: h, c and the mask, then up to six sums, then three peepholes.
  private static final int S = 3;
  private static final int P = 9;

  private final KernelProvider kernels = Native.kernels();
  private final Random random = new Random(1);

  @ParameterizedTest
  @EnumSource
  void advancesAsTheEquationsSay(CellForm form) {
    for (int hidden : SIZES) {
      CellLayout layout = layout(form, hidden);
      float[] before = Native.floats(random, END, 3);
      before[SUMS] = hidden == 8 ? Float.NaN : -100;
      float[] after = before.clone();
      Native.onCopies(m -> kernels.cells().create(layout).advance(m.of(after), ROWS, STATES, SUMS));
      for (int unit = 0; unit < ROWS * hidden; unit++) {
        double[] expected = step(form, variables(layout, before, unit));
        for (int state = 0; state < expected.length; state++) {
          assertThat((double) after[STATES + at(layout, unit) + state * SLOT])
              .isCloseTo(
                  expected[state], within(2e-6 * (1 + Math.abs(nanToZero(expected[state])))));
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "GRU_RESET")
  void slopesAreThoseOfTheEquations(CellForm form) {
    for (int hidden : SIZES) {
      CellLayout layout = layout(form, hidden);
      float[] before = Native.floats(random, END, 2);
      float[] after = before.clone();
      FusedCell cell = kernels.cells().create(layout);
      Native.onCopies(
          m -> cell.differentiate(m.of(after), ROWS, STATES, SUMS, GRADIENTS, DELTAS, ROW));
      int peepholes = layout.peepholesAt() == ABSENT ? 0 : form == CellForm.LSTM ? 3 : 2;
      int sums = Math.min(4, form.sums);
      for (int unit = 0; unit < ROWS * hidden; unit++) {
        int at = at(layout, unit);
        for (int block = 0; block < sums + peepholes; block++) {
          // GRU's last delta is that of its last sum.
          int sum = form == CellForm.GRU_LINEAR && block == 3 ? 5 : block;
          assertThat((double) after[DELTAS + at + block * hidden])
              .isCloseTo(
                  slope(layout, before, unit, block < sums ? S + sum : P + block - sums),
                  within(1e-5));
        }
        int carried = form.states > 1 ? 1 : 0;
        if (form.sums > 1) {
          assertThat((double) after[GRADIENTS + at + carried * SLOT])
              .isCloseTo(slope(layout, before, unit, carried), within(1e-5));
        }
      }
      int past = DELTAS + (sums + peepholes) * hidden;
      assertThat(Arrays.copyOfRange(after, past, DELTAS + ROW))
          .isEqualTo(Arrays.copyOfRange(before, past, DELTAS + ROW));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRunHasTheBitsOfSingleSteps(CellForm form) {
    for (int hidden : SIZES) {
      CellLayout layout = layout(form, hidden);
      FusedCell cell = kernels.cells().create(layout);
      WeightFormat format = Native.formats()[random.nextInt(Native.formats().length)];
      boolean resets = form == CellForm.GRU_RESET;
      int blocks = resets ? 2 : form.sums == 6 ? 3 : form.states == 3 ? 0 : form.sums;
      PackedMatrix gates = blocks == 0 ? null : matrix(format, hidden, blocks);
      PackedMatrix candidate = resets ? matrix(format, hidden, 1) : null;
      float[] start = Native.floats(random, END, 1);
      Region memory = Native.region(start);
      float[] y = new float[STEPS * ROWS * hidden];
      int step = ROWS * hidden;
      Native.onCopies(
          m ->
              cell.run(
                  m.of(start),
                  ROWS,
                  STATES,
                  SUMS,
                  STEPS,
                  new FusedCell.Recurrence(gates, candidate),
                  m.of(y),
                  (STEPS - 1) * step,
                  -step,
                  hidden));

      float[] expected = new float[y.length];
      for (int t = 0; t < STEPS; t++) {
        int sums = SUMS + t * ROWS * ROW;
        if (gates != null) {
          recur(layout, memory, STATES, gates, sums, form.sums == 6 ? 3 : 0);
        }
        if (resets) {
          cell.reset(memory, ROWS, STATES, sums);
          recur(layout, memory, STATES + SLOT, candidate, sums, 5);
        }
        cell.advance(memory, ROWS, STATES, sums);
        for (int row = 0; row < ROWS; row++) {
          memory.read(row * ROW, expected, (STEPS - 1 - t) * step + row * hidden, hidden);
        }
      }
      assertThat(y).isEqualTo(expected);
    }
  }

  @Test
  void separateGatesAgreeWithTheScalarOnes() {
    for (int n : SIZES) {
      float[] actual = Native.floats(random, 8 * n, 1);
      actual[0] = n == 8 ? Float.NaN : 1e-32f;
      float[] expected = actual.clone();
      Native.onCopies(m -> gates(kernels, m.of(actual), n));
      gates(Native.SCALAR, expected, n);
      assertThat(actual).containsExactly(expected, within(3e-7f));
      assertThat(actual[4 * n]).as("a tiny product, or NaN").isIn(n == 8 ? Float.NaN : 0f);
    }
  }

  private static void gates(KernelProvider provider, Object m, int n) {
    GateKernel<Object> gates = Native.backend(provider).gates(ElementType.FLOAT);
    gates.product(m, 4 * n, 0, n, n);
    gates.sumOfProducts(m, 5 * n, 0, n, 2 * n, 3 * n, n);
    gates.blend(m, 6 * n, n, 0, 2 * n, n);
    gates.timesSlope(m, 7 * n, 0, n, 3 * n, -(n % 2), n);
  }

  private void recur(CellLayout layout, Region m, int from, PackedMatrix r, int sums, int block) {
    int shift = block * layout.hidden();
    kernels
        .matrix()
        .multiplier(ROWS, r.columns(), Native.SCRATCH)
        .left(m, from, ROW)
        .start(
            block > 0 && layout.biasAt() == ABSENT ? null : m,
            block > 0 ? PARAMETERS + shift : sums,
            block > 0 ? 0 : ROW)
        .result(m, sums + shift, ROW)
        .multiply(ROWS, r);
  }

  private PackedMatrix matrix(WeightFormat format, int hidden, int blocks) {
    PackedMatrix matrix = kernels.matrix().constant(format, hidden, blocks * hidden);
    matrix.pack(Native.floats(random, blocks * hidden * hidden, 0.3f), 0, 1, hidden);
    return matrix;
  }

  private static CellLayout layout(CellForm form, int hidden) {
    int parameters = hidden == 3 ? ABSENT : PARAMETERS;
    return new CellLayout(
        form,
        hidden,
        SLOT,
        ROW,
        ROW,
        form.sums == 4 ? parameters : ABSENT,
        form.sums == 6 ? parameters : ABSENT);
  }

  private static int at(CellLayout layout, int unit) {
    return unit / layout.hidden() * ROW + unit % layout.hidden();
  }

  private static double[] variables(CellLayout layout, float[] m, int unit) {
    double[] v = new double[P + 3];
    for (int i = 0; i < 3; i++) {
      v[i] = m[STATES + at(layout, unit) + i * SLOT];
      v[P + i] =
          layout.peepholesAt() == ABSENT
              ? 0
              : m[PARAMETERS + i * layout.hidden() + unit % layout.hidden()];
    }
    for (int i = 0; i < layout.form().sums; i++) {
      v[S + i] = m[SUMS + at(layout, unit) + i * layout.hidden()];
    }
    return v;
  }

  /** Returns the central difference, in one variable, of the new states times their gradients. */
  private static double slope(CellLayout layout, float[] m, int unit, int variable) {
    double slope = 0;
    for (double nudge : new double[] {1e-6, -1e-6}) {
      double[] v = variables(layout, m, unit);
      v[variable] += nudge;
      double[] states = step(layout.form(), v);
      for (int i = 0; i < states.length; i++) {
        slope += states[i] * m[GRADIENTS + at(layout, unit) + i * SLOT] / (2 * nudge);
      }
    }
    return slope;
  }

  /** Returns the new h, and the new c if there is one. */
  private static double[] step(CellForm form, double[] v) {
    double c = v[1];
    return switch (form) {
      case RNN_TANH -> new double[] {Math.tanh(v[S])};
      case RNN_RELU -> new double[] {Math.max(0, v[S])};
      case GRU_LINEAR, GRU_RESET -> {
        double z = sigmoid(v[S] + v[S + 3]);
        double r = form == CellForm.GRU_LINEAR ? sigmoid(v[S + 1] + v[S + 4]) : 1;
        yield new double[] {z * v[0] + (1 - z) * Math.tanh(v[S + 2] + r * v[S + 5])};
      }
      case LSTM -> {
        double next =
            sigmoid(v[S + 2] + v[P + 2] * c) * c + sigmoid(v[S] + v[P] * c) * Math.tanh(v[S + 3]);
        yield new double[] {sigmoid(v[S + 1] + v[P + 1] * next) * Math.tanh(next), next};
      }
      case SRU_TANH, SRU_IDENTITY -> {
        double f = sigmoid(v[S + 1] + v[P] * c);
        double r = sigmoid(v[S + 2] + v[P + 1] * c);
        double next = f * c + (1 - f) * v[S];
        double activated = form == CellForm.SRU_TANH ? Math.tanh(next) : next;
        yield new double[] {r * activated * v[2] + (1 - r) * v[S + 3], next};
      }
    };
  }

  private static double sigmoid(double x) {
    return 1 / (1 + Math.exp(-x));
  }

  private static double nanToZero(double x) {
    return Double.isNaN(x) ? 0 : x;
  }
}
