package ai.rondo.internal.jni;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.ByteMatrix;
import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.CellForm;
import ai.rondo.internal.kernel.CellLayout;
import ai.rondo.internal.kernel.ColumnTerms;
import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.FusedCell;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.kernel.KernelProvider;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Rectifier;
import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.kernel.WindowKernels;
import ai.rondo.tensor.ElementType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

/**
 * Calls the kernels with random sizes, offsets and strides, some of them wild, and finds for each
 * call the shortest array that Java lets through. Under the guard pages of {@code guard.c}, a check
 * that is one element too lenient then stops the VM.
 *
 * <p>{@code -Drondo.fuzz.trials} and {@code -Drondo.fuzz.seed} make it longer, and different.
 */
class NativeFuzzTest {
  private static final int TRIALS = Integer.getInteger("rondo.fuzz.trials", 150);
  private static final int LONGEST = 1 << 13;
  private static final List<CellForm> FORMS = List.of(CellForm.values());
  private static final int[] WILD = {-1, -40, Integer.MIN_VALUE, Integer.MAX_VALUE, 1 << 30};

  private final KernelProvider kernels = Native.kernels();
  private final MatrixKernels matrix = kernels.matrix();
  private final Random random = new Random(Long.getLong("rondo.fuzz.seed", 1));

  /**
   * One call, with all its numbers drawn, that takes its memory from an array of a given length.
   */
  private interface Trial {
    IntConsumer draw();
  }

  @Test
  void products() {
    fuzz(
        () -> {
          PackedMatrix b = weights(random.nextBoolean(), random.nextInt(12), random.nextInt(140));
          int[] n = numbers(7, 40);
          int rows = number(14);
          int skipped = random.nextInt(4) == 0 ? matrix.columnUnit() : 0;
          int columns = number(b.columns() + 3);
          Rectifier f = random.nextBoolean() ? new Rectifier(0, 0, 1) : null;
          Multiplier multiplier = matrix.multiplier(1, 1, Native.SCRATCH);
          return length -> {
            float[] m = new float[length];
            multiplier
                .start(m, n[0], n[1])
                .left(m, n[2], n[3], n[4])
                .result(m, n[5], n[6])
                .rectify(f)
                .columnRange(skipped, columns)
                .multiply(rows, b);
          };
        });
  }

  @Test
  void quantisedProducts() {
    IntegerKernels integers = kernels.integers();
    fuzz(
        () -> {
          ByteMatrix b = new ByteMatrix(integers, random.nextInt(70), random.nextInt(140));
          ColumnTerms terms = new ColumnTerms(integers, b.columns(), random.nextBoolean());
          ByteMultiplier multiplier =
              integers.multiplier(
                  1, b.depth(), b.columns(), (type, length) -> () -> new byte[length]);
          int[] n = numbers(6, 40);
          int rows = number(14);
          int kind = random.nextInt(4);
          return length -> {
            float[] m = new float[length];
            multiplier.left(kind % 2 == 0 ? m : new byte[length], n[0], n[1]).quantizedBy(1, 7);
            if (kind < 2) {
              multiplier.start(m, n[2], n[3]).result(m, n[4], n[5], 1);
            } else {
              multiplier.result(new long[length], n[4], n[5]);
            }
            multiplier.multiply(rows, b, terms);
          };
        });
  }

  @Test
  void convolutions() {
    WindowKernels<float[]> windows = kernels.windows();
    fuzz(
        () -> {
          int[] offsets = random.ints(1 + random.nextInt(9), 0, 60).toArray();
          Stencil stencil = new Stencil(offsets, number(90));
          int skipped = random.nextInt(3);
          FilterBank bank =
              new FilterBank(
                  1 + random.nextInt(3), 1 + random.nextInt(9), offsets.length + skipped, skipped);
          int positions = windows.lanes() * random.nextInt(12);
          int first = random.nextInt(8) == 0 ? number(9) : 0;
          int count = random.nextInt(8) == 0 ? number(30) : bank.groups() * bank.filters();
          int[] n = numbers(2, 300);
          int tight = random.nextInt(4);
          return length -> {
            float[][] m = new float[4][];
            Arrays.setAll(m, i -> new float[i == tight ? length : LONGEST]);
            windows.correlate(
                stencil, positions, bank, first, count, m[0], m[1], m[2], n[0], m[3], n[1]);
          };
        });
  }

  @Test
  void copiesAndPools() {
    fuzz(
        () -> {
          Segments runs = new Segments(3, 1 + random.nextInt(4));
          runs.clear(200, 100);
          for (int run = 1 + random.nextInt(3); run > 0; run--) {
            runs.add(random.nextInt(40), random.nextInt(60), 1 + random.nextInt(40));
          }
          int[] offsets = numbers(1 + random.nextInt(4), 30);
          int[] n = numbers(3, 300);
          int planes = number(4);
          int kind = random.nextInt(4);
          return length -> {
            float[] x = new float[kind % 2 == 0 ? length : LONGEST];
            float[] y = new float[kind % 2 == 0 ? LONGEST : length];
            if (kind < 2) {
              kernels.windows().copy(runs, planes, x, n[0], y, n[1]);
            } else {
              kernels.windows().largest(runs, offsets, planes, x, n[0], n[2], y, n[1]);
            }
          };
        });
  }

  @Test
  void packing() {
    fuzz(
        () -> {
          PackedMatrix b = weights(random.nextBoolean(), random.nextInt(70), random.nextInt(70));
          int[] n = numbers(3, 40);
          n[1 + random.nextInt(2)] = 1;
          return length -> b.pack(new float[length], n[0], n[1], n[2]);
        });
  }

  @Test
  void cells() {
    fuzz(
        () -> {
          CellForm form = FORMS.get(random.nextInt(FORMS.size()));
          int hidden = 1 + random.nextInt(40);
          int[] n = numbers(10, 300);
          FusedCell cell =
              kernels.cells().create(new CellLayout(form, hidden, n[0], n[1], n[2], n[3], n[4]));
          int rows = number(4);
          int steps = number(4);
          int kind = random.nextInt(4);
          FusedCell.Recurrence r = recurrence(form, hidden);
          int[] y = numbers(3, 900);
          return length -> {
            float[] m = new float[length];
            switch (kind) {
              case 0 -> cell.advance(m, rows, n[5], n[6]);
              case 1 -> cell.reset(m, rows, n[5], n[6]);
              case 2 -> cell.differentiate(m, rows, n[5], n[6], n[7], n[8], n[9]);
              default -> cell.run(m, rows, n[5], n[6], steps, r, m, y[0], y[1], y[2]);
            }
          };
        });
  }

  @Test
  void arrays() {
    Method[] methods = ArrayKernels.class.getMethods();
    Arrays.sort(methods, Comparator.comparing(Method::toString));
    fuzz(
        () -> {
          Method method = methods[random.nextInt(methods.length)];
          Class<?>[] types = method.getParameterTypes();
          int[] n = numbers(types.length, 700);
          return length -> {
            float[] m = new float[length];
            Object[] arguments = new Object[types.length];
            Arrays.setAll(arguments, i -> argument(types[i], n[i], m));
            invoke(method, arguments);
          };
        });
  }

  private static Object argument(Class<?> type, int number, float[] memory) {
    if (type == int.class) {
      return number;
    }
    if (type == double.class) {
      return 0.5;
    }
    if (type == Rectifier.class) {
      return new Rectifier(0, 0, 1);
    }
    return type == double[].class ? new double[] {1, 2} : memory;
  }

  private void invoke(Method method, Object[] arguments) {
    try {
      method.invoke(kernels.arrays(), arguments);
    } catch (InvocationTargetException e) {
      throw (RuntimeException) e.getCause();
    } catch (IllegalAccessException e) {
      throw new LinkageError(method.getName(), e);
    }
  }

  private void fuzz(Trial trial) {
    int accepted = 0;
    for (int i = 0; i < TRIALS; i++) {
      IntConsumer call = trial.draw();
      if (!passes(call, LONGEST)) {
        continue;
      }
      accepted++;
      for (int refused = -1, passed = LONGEST; passed - refused > 1; ) {
        int length = (refused + passed) / 2;
        if (passes(call, length)) {
          passed = length;
        } else {
          refused = length;
        }
      }
    }
    assertThat(accepted).as("calls that Java let through").isStrictlyBetween(TRIALS / 4, TRIALS);
  }

  private static boolean passes(IntConsumer call, int length) {
    try {
      call.accept(length);
      return true;
    } catch (IndexOutOfBoundsException | IllegalArgumentException | ArithmeticException e) {
      return false;
    }
  }

  private FusedCell.Recurrence recurrence(CellForm form, int hidden) {
    boolean halves = random.nextBoolean();
    return switch (form) {
      case SRU_TANH, SRU_IDENTITY -> new FusedCell.Recurrence(null, null);
      case GRU_RESET ->
          new FusedCell.Recurrence(
              weights(halves, hidden, 2 * hidden), weights(halves, hidden, hidden));
      case GRU_LINEAR -> new FusedCell.Recurrence(weights(halves, hidden, 3 * hidden), null);
      default -> new FusedCell.Recurrence(weights(halves, hidden, form.sums * hidden), null);
    };
  }

  private PackedMatrix weights(boolean halves, int depth, int columns) {
    return matrix.constant(halves ? ElementType.FLOAT16 : ElementType.FLOAT, depth, columns);
  }

  private int[] numbers(int count, int bound) {
    int[] numbers = new int[count];
    Arrays.setAll(numbers, i -> number(bound));
    return numbers;
  }

  private int number(int bound) {
    return random.nextInt(40) == 0 ? WILD[random.nextInt(WILD.length)] : random.nextInt(bound);
  }
}
