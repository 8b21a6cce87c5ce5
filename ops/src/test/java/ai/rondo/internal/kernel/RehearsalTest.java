package ai.rondo.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.tensor.ElementType;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RehearsalTest {
  private static final int GATES = 64;
  private static final Duration AMPLE = Duration.ofMinutes(2);
  private static final Scratch SCRATCH =
      (type, length) -> {
        float[] array = new float[length];
        return () -> array;
      };

  private final Boolean setByTheBuild = Rehearsal.forced;

  @AfterEach
  void restoreTheSetting() {
    Rehearsal.forced = setByTheBuild;
  }

  @Test
  void resultsHaveTheSameBitsBeforeDuringAndAfterTheRehearsals() {
    Rehearsal.forced = false;
    float[][] plain = layers();
    Rehearsal.forced = true;
    assertThat(Arrays.deepEquals(layers(), plain)).isTrue();
    Rehearsal.forced = null;
    assertThat(
            WarmUp.untilCompiled(
                () -> assertThat(Arrays.deepEquals(layers(), plain)).isTrue(), AMPLE))
        .as("every rehearsal ended")
        .isTrue();
  }

  private static float[][] layers() {
    return new float[][] {layer(1), layer(2), layer(4), layer(7)};
  }

  private static float[] layer(int rows) {
    int depth = 19;
    int columns = 77;
    Random random = new Random(rows);
    float[] values = new float[depth * columns];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) random.nextGaussian();
    }
    Backend backend = Backends.create(true, 1);
    MatrixKernels matrix = backend.matrix(ElementType.FLOAT);
    PackedMatrix b = matrix.temporary(depth, columns, SCRATCH);
    b.pack(values, 0, columns, 1);
    int n = rows * columns;
    float[] y = new float[5 * n + 4 * GATES];
    matrix
        .multiplier(rows, columns, SCRATCH)
        .left(values, 3, depth + 1)
        .start(values, 5, 0)
        .result(y, 0, columns)
        .multiply(rows, b);
    ArrayKernels arrays = backend.arrays();
    arrays.map(Op.LEAK, 0.5, 0, y, 0, y, 0, n);
    arrays.map(Op.CLAMP, -3, 9, y, 0, y, 0, n);
    arrays.map(Op.SIGMOID, 0, 0, y, 0, y, n, n);
    arrays.map(Op.TANH, 0, 0, y, 0, y, 2 * n, n);
    arrays.map(Op.EXP, 0, 0, y, 0, y, 3 * n, n);
    arrays.map(Op.LOG, 0, 0, y, 0, y, 4 * n, n);
    arrays.map(Op.HORNER, 0.3, -2, y, 0, y, n, y, 0, n);
    GateKernel<Object> gates = backend.gates(ElementType.FLOAT);
    gates.product(y, 5 * n, 0, n, GATES);
    gates.sumOfProducts(y, 5 * n + GATES, 0, n, 2 * n, 3 * n, GATES);
    gates.blend(y, 5 * n + 2 * GATES, n, 0, 2 * n, GATES);
    gates.timesSlope(y, 5 * n + 3 * GATES, 0, n, 2 * n, -1, GATES);
    return y;
  }

  /** Returns the rehearsal of a kernel that is the slower one until it is said to be compiled. */
  private static Rehearsal quickOnce(AtomicBoolean compiled) {
    return new Rehearsal(0) {
      @Override
      protected Runnable trial() {
        return () -> LockSupport.parkNanos(isOver() == compiled.get() ? 0 : 2_000_000);
      }
    };
  }

  @Test
  void aWarmUpWaitsUntilAKernelIsTheQuickerOne() {
    Rehearsal.forced = null;
    AtomicBoolean compiled = new AtomicBoolean();
    Rehearsal rehearsal = quickOnce(compiled);
    assertThat(rehearsal.isOver()).isFalse();
    assertThat(WarmUp.untilCompiled(rehearsal::isOver, Duration.ofMillis(50))).isFalse();
    assertThat(rehearsal.isOver()).isFalse();
    compiled.set(true);
    assertThat(WarmUp.untilCompiled(rehearsal::isOver, AMPLE)).isTrue();
    assertThat(rehearsal.isOver()).isTrue();
  }

  @Test
  void aRehearsalWithoutCallersIsBrokenOffAndTakenUpAgain() throws InterruptedException {
    Rehearsal.forced = null;
    AtomicBoolean compiled = new AtomicBoolean();
    Rehearsal rehearsal = quickOnce(compiled);
    assertThat(rehearsal.isOver()).isFalse();
    while (Rehearsal.isAnyUnderWay()) {
      Thread.sleep(10);
    }
    assertThat(rehearsal.isOver()).as("it ran to its limit").isFalse();
    compiled.set(true);
    assertThat(WarmUp.untilCompiled(rehearsal::isOver, AMPLE)).isTrue();
    assertThat(rehearsal.isOver()).isTrue();
  }

  @Test
  void aWarmUpCallsOnceWithNoTimeOrAfterAnInterrupt() {
    AtomicInteger calls = new AtomicInteger();
    assertThat(WarmUp.untilCompiled(calls::incrementAndGet, Duration.ZERO)).isFalse();
    Thread.currentThread().interrupt();
    assertThat(WarmUp.untilCompiled(calls::incrementAndGet, AMPLE)).isFalse();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(calls).hasValue(2);
  }
}
