package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.AttentionKernel;
import ai.rondo.internal.kernel.CellForm;
import ai.rondo.internal.kernel.CellLayout;
import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.FourierKernel;
import ai.rondo.internal.kernel.FusedCell;
import ai.rondo.internal.kernel.GateKernel;
import ai.rondo.internal.kernel.PackedMatrix;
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
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Fuzzes the commands for windows, attention and recurrent cells. */
class NativeLayerFuzzTest extends CommandFuzzer {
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
}
