package ai.rondo.internal.jni;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.internal.kernel.ArrayKernels.Repeats;
import ai.rondo.internal.kernel.AttentionKernel;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.ByteMatrix;
import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.CellForm;
import ai.rondo.internal.kernel.CellLayout;
import ai.rondo.internal.kernel.ColumnTerms;
import ai.rondo.internal.kernel.Device;
import ai.rondo.internal.kernel.DynamicRanges;
import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.FourierKernel;
import ai.rondo.internal.kernel.FusedCell;
import ai.rondo.internal.kernel.GateKernel;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.kernel.KernelProvider;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.internal.kernel.WindowKernels;
import ai.rondo.internal.kernel.WinogradKernels;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/**
 * Writes every kind of command with random sizes, offsets and strides, some of them wild, and finds
 * for each the shortest region that Java lets through. Between {@link GuardedPages}, a check that
 * is one element too lenient then stops the VM. Half the calls are also recorded and replayed.
 *
 * <p>{@code -Drondo.fuzz.trials} and {@code -Drondo.fuzz.seed} make it longer, and different.
 */
class NativeFuzzTest {
  private static final int TRIALS = Integer.getInteger("rondo.fuzz.trials", 150);
  private static final int LONGEST = 1 << 13;
  private static final int OPERANDS = 4;
  private static final List<CellForm> FORMS = List.of(CellForm.values());
  private static final int[] WILD = {-1, -40, Integer.MIN_VALUE, Integer.MAX_VALUE, 1 << 30};

  private final KernelProvider kernels = Native.kernels();
  private final WeightFormat[] formats = Native.formats();
  private final Backend backend = Native.backend(kernels);
  private final MatrixKernels matrix = kernels.matrix();
  private final Random random = new Random(Long.getLong("rondo.fuzz.seed", 1));

  /** A wild count with a stride of 0 is in range, and its work ends only with the deadline. */
  private final Device device =
      kernels.newDevice(
          () -> {
            throw new CancellationException();
          });

  private final Region ample = device.allocate(LONGEST);

  /** Lends the device's memory, so that what is written there can be recorded. */
  private final Scratch scratch =
      (type, length) -> {
        Region region = device.allocate(length);
        return () -> region;
      };

  @Test
  void maps() {
    fuzz(
        3,
        () -> {
          Op op = pick(Op.values());
          Repeats repeats =
              op.compareTo(Op.ADD) >= 0 || random.nextInt(9) == 0
                  ? pick(Repeats.values())
                  : Repeats.NEITHER;
          int[] n = numbers(3, 200);
          int[] row = strides(3);
          int rows = number(5);
          int length = number(70);
          return m ->
              m[2].map(
                  op, 0.5, 2, repeats, rows, length, m[0], n[0], row[0], m[1], n[1], row[1], n[2],
                  row[2]);
        });
  }

  @Test
  void folds() {
    fuzz(
        3,
        () -> {
          Fold fold = pick(Fold.values());
          int[] n = numbers(5, 200);
          int[] row = strides(2);
          int rows = number(5);
          return m ->
              m[2].fold(fold, n[0], rows, n[1], m[0], n[2], row[0], m[1], n[3], row[1], n[4]);
        });
  }

  @Test
  void copies() {
    fuzz(
        2,
        () -> {
          int[] at = numbers(2, 200);
          int[] s = strides(6);
          int planes = number(4);
          int rows = random.nextInt(4) == 0 ? 2 : number(20);
          int columns = number(40);
          return m ->
              m[1].copy(
                  planes, rows, columns, m[0], at[0], s[0], s[1], s[2], at[1], s[3], s[4], s[5]);
        });
  }

  @Test
  void products() {
    fuzz(
        3,
        () -> {
          PackedMatrix b = matrix.constant(pick(formats), random.nextInt(40), random.nextInt(140));
          int[] n = numbers(7, 40);
          n[4] = random.nextBoolean() ? 1 : n[4];
          int top = random.nextInt(Math.min(6, b.depth() + 1));
          int rows = number(14);
          int skipped = random.nextInt(4) == 0 ? matrix.columnUnit() : 0;
          int columns = number(b.columns() + 3);
          boolean reversed = random.nextBoolean();
          Multiplier multiplier = matrix.multiplier(1, 1, scratch);
          return m ->
              multiplier
                  .start(m[0], n[0], n[1])
                  .left(m[1], n[2], n[3], n[4])
                  .result(m[2], n[5], n[6])
                  .rightToLeft(reversed)
                  .depthRange(top, b.depth() - top)
                  .columnRange(skipped, columns)
                  .multiply(rows, b);
        });
  }

  @Test
  void packing() {
    fuzz(
        1,
        () -> {
          int depth = random.nextInt(70);
          int columns = random.nextInt(70);
          PackedMatrix b =
              random.nextBoolean()
                  ? matrix.temporary(depth, columns, scratch)
                  : matrix.constant(formats[random.nextInt(2)], depth, columns);
          int[] n = numbers(3, 40);
          n[1 + random.nextInt(2)] = random.nextInt(4) == 0 ? 2 : 1;
          boolean fromHeap = random.nextInt(4) == 0;
          return m -> b.pack(fromHeap ? new float[m[0].length] : m[0], n[0], n[1], n[2]);
        });
  }

  @Test
  void quantisedProducts() {
    IntegerKernels integers = kernels.integers();
    fuzz(
        4,
        () -> {
          ByteMatrix b = new ByteMatrix(integers, random.nextInt(70), random.nextInt(140));
          ColumnTerms terms = new ColumnTerms(integers, b.columns(), random.nextBoolean());
          ByteMultiplier multiplier =
              integers.multiplier(1 + random.nextInt(14), b.depth(), b.columns(), scratch);
          int[] n = numbers(9, 40);
          int rows = number(14);
          int kind = random.nextInt(4);
          return m -> {
            if (kind % 2 == 0) {
              multiplier
                  .left(m[0], n[0], n[1])
                  .quantizedBy(new DynamicRanges(() -> m[1], n[6], n[7]), n[8]);
            } else {
              multiplier.left(new byte[m[0].length], n[0], n[1]).zero(true, 7);
            }
            if (kind < 2) {
              multiplier.start(m[2], n[2], n[3]).result(m[3], n[4], n[5], 1);
            } else {
              multiplier.result(new long[m[3].length], n[4], n[5]);
            }
            multiplier.multiply(rows, b, terms);
          };
        });
  }

  @Test
  void ranges() {
    fuzz(
        2,
        () -> {
          int[] n = numbers(3, 70);
          int[] few = numbers(2, 9);
          int rows = number(40);
          return m ->
              kernels
                  .integers()
                  .widen(
                      new DynamicRanges(() -> m[0], few[0], few[1]), rows, n[0], m[1], n[1], n[2]);
        });
  }

  @Test
  void convolutions() {
    WindowKernels<Object> windows = backend.windows(ElementType.FLOAT);
    fuzz(
        4,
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
          int stride = random.nextBoolean() ? positions : number(200);
          WeightFormat format = pick(formats);
          PackedMatrix[] rounded = new PackedMatrix[bank.groups()];
          Arrays.setAll(rounded, group -> matrix.constant(format, bank.depth(), bank.filters()));
          return m ->
              windows.correlate(
                  stencil,
                  positions,
                  bank,
                  first,
                  count,
                  format.isInteger() ? rounded : m[0],
                  m[1],
                  m[2],
                  n[0],
                  m[3],
                  n[1],
                  stride);
        });
  }

  @Test
  void segments() {
    WindowKernels<Object> windows = backend.windows(ElementType.FLOAT);
    fuzz(
        2,
        () -> {
          Segments runs = new Segments(3, 1 + random.nextInt(4));
          runs.clear(200, 100);
          for (int run = 1 + random.nextInt(3); run > 0; run--) {
            runs.add(random.nextInt(40), random.nextInt(60), 1 + random.nextInt(40));
          }
          int[] offsets = numbers(1 + random.nextInt(4), 30);
          int[] n = numbers(3, 300);
          int planes = number(4);
          return random.nextBoolean()
              ? m -> windows.copy(runs, planes, m[0], n[0], m[1], n[1])
              : m -> windows.largest(runs, offsets, planes, m[0], n[0], n[2], m[1], n[1]);
        });
  }

  @Test
  void winogradsTransforms() {
    WinogradKernels<Object> transforms = backend.winograd();
    int lanes = kernels.windows().lanes();
    fuzz(
        3,
        () -> {
          Stencil tile =
              new Stencil(random.ints(WinogradKernels.TERMS, 0, 60).toArray(), number(90));
          int positions = random.nextInt(9) == 0 ? number(40) : lanes * random.nextInt(4);
          int count = number(5);
          int[] n = numbers(4, 300);
          return random.nextBoolean()
              ? m -> transforms.spread(tile, positions, count, m[0], n[0], m[1], n[1], n[2])
              : m -> transforms.gather(positions, count, m[0], n[0], n[1], m[1], n[2], m[2], n[3]);
        });
  }

  @Test
  void fourierTransforms() {
    fuzz(
        4,
        () -> {
          int n = random.nextInt(9) == 0 ? number(40) : 2 << random.nextInt(5);
          int frames = number(FourierKernel.MOST_FRAMES + 2);
          int cosinesAt = random.nextInt(3) == 0 ? -1 : number(20);
          int sinesAt = random.nextInt(3) == 0 ? -1 : number(20);
          // A frame that is not finite takes another path.
          float sample = random.nextBoolean() ? 1 : Float.POSITIVE_INFINITY;
          return m -> {
            kernels.arrays().fill(sample, m[1], 0, m[1].length);
            kernels
                .fourier()
                .transform(
                    new FourierKernel.Basis(n, cosinesAt, sinesAt, 1, m[0]),
                    m[0],
                    frames,
                    m[1],
                    m[2],
                    m[3]);
          };
        });
  }

  @Test
  void attention() {
    fuzz(
        4,
        () -> {
          AttentionKernel.Head h = new AttentionKernel.Head();
          h.steps = number(4);
          h.keys = number(6);
          h.values = number(120);
          h.queries = 1 + number(3);
          h.decaysByRow = random.nextBoolean();
          List<AttentionKernel.Operand> operands =
              new ArrayList<>(List.of(h.q, h.k, h.v, h.y, h.before, h.after, h.work));
          operands.addAll(
              List.of(h.decay, h.rate).subList(random.nextInt(2), 1 + random.nextInt(2)));
          // The first three get a region each, whose shortest length is then found.
          Collections.shuffle(operands, random);
          int[] at = numbers(operands.size(), 40);
          int[] stride = strides(operands.size());
          return m -> {
            for (int i = 0; i < operands.size(); i++) {
              operands.get(i).set(m[Math.min(i, 3)], at[i], stride[i]);
            }
            kernels.attention().advance(h);
          };
        });
  }

  @Test
  void cellsAndTheirSlopes() {
    fuzz(
        2,
        () -> {
          CellForm form = FORMS.get(random.nextInt(FORMS.size()));
          int hidden = 1 + random.nextInt(40);
          int[] n = numbers(10, 300);
          FusedCell cell =
              kernels.cells().create(new CellLayout(form, hidden, n[0], n[1], n[2], n[3], n[4]));
          int rows = number(4);
          int steps = number(4);
          FusedCell.Recurrence r = recurrence(form, hidden);
          int[] y = numbers(3, 900);
          return switch (random.nextInt(4)) {
            case 0 -> m -> cell.advance(m[0], rows, n[5], n[6]);
            case 1 -> m -> cell.reset(m[0], rows, n[5], n[6]);
            case 2 -> m -> cell.differentiate(m[0], rows, n[5], n[6], n[7], n[8], n[9]);
            default -> m -> cell.run(m[0], rows, n[5], n[6], steps, r, m[1], y[0], y[1], y[2]);
          };
        });
  }

  @Test
  void gates() {
    GateKernel<Object> gates = backend.gates(ElementType.FLOAT);
    fuzz(
        1,
        () -> {
          int[] n = numbers(6, 70);
          return switch (random.nextInt(4)) {
            case 0 -> m -> gates.product(m[0], n[0], n[1], n[2], n[5]);
            case 1 -> m -> gates.sumOfProducts(m[0], n[0], n[1], n[2], n[3], n[4], n[5]);
            case 2 -> m -> gates.blend(m[0], n[0], n[1], n[2], n[3], n[5]);
            default -> m -> gates.timesSlope(m[0], n[0], n[1], n[2], n[3], n[4], n[5]);
          };
        });
  }

  /** Draws calls, each with all its numbers, which take so many regions. */
  private void fuzz(int operands, Supplier<Consumer<NativeRegion[]>> calls) {
    int accepted = 0;
    for (int i = 0; i < TRIALS; i++) {
      Consumer<NativeRegion[]> call = calls.get();
      // The region that shrinks stands for one operand, or now and then for them all.
      int tight = random.nextInt(operands + 1) - 1;
      boolean replayed = random.nextBoolean();
      if (!passes(call, tight, LONGEST, replayed)) {
        continue;
      }
      accepted++;
      for (int refused = -1, passed = LONGEST; passed - refused > 1; ) {
        int length = (refused + passed) / 2;
        if (passes(call, tight, length, replayed)) {
          passed = length;
        } else {
          refused = length;
        }
      }
    }
    assertThat(accepted).as("calls that Java let through").isStrictlyBetween(TRIALS / 4, TRIALS);
  }

  private boolean passes(Consumer<NativeRegion[]> call, int tight, int length, boolean replayed) {
    Region region = device.allocate(length);
    NativeRegion[] memory = new NativeRegion[OPERANDS];
    Arrays.setAll(memory, i -> (NativeRegion) (tight < 0 || i == tight ? region : ample));
    try {
      Device.Commands commands = null;
      if (replayed) {
        commands = device.record(() -> call.accept(memory));
      } else {
        call.accept(memory);
        device.flush();
      }
      if (commands != null) {
        Device.Replay replay = device.join(List.of(commands, commands));
        replay.run();
        replay.release();
      }
      return true;
    } catch (IndexOutOfBoundsException
        | IllegalArgumentException
        | ArithmeticException
        | CancellationException e) {
      device.discard();
      return false;
    } finally {
      region.release();
    }
  }

  private <T> T pick(T[] choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Returns strides, most of them the small ones for which the C has loops of their own. */
  private int[] strides(int count) {
    int[] strides = new int[count];
    Arrays.setAll(
        strides,
        i ->
            switch (random.nextInt(8)) {
              case 0, 1, 2 -> 1;
              case 3 -> 2;
              case 4 -> -random.nextInt(3);
              default -> number(70);
            });
    return strides;
  }

  private FusedCell.Recurrence recurrence(CellForm form, int hidden) {
    WeightFormat format = pick(formats);
    IntFunction<PackedMatrix> part = blocks -> matrix.constant(format, hidden, blocks * hidden);
    return switch (form) {
      case SRU_TANH, SRU_IDENTITY -> new FusedCell.Recurrence(null, null);
      case GRU_RESET -> new FusedCell.Recurrence(part.apply(2), part.apply(1));
      case GRU_LINEAR -> new FusedCell.Recurrence(part.apply(3), null);
      default -> new FusedCell.Recurrence(part.apply(form.sums), null);
    };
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
