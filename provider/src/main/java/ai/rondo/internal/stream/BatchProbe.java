package ai.rondo.internal.stream;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A trial that a batch size gives each row the very bits that it has alone. The analysis of the
 * graph shows that rows don't mix, but not that every kernel sums in one order at every size.
 *
 * <p>The rows are noise, because the silence and zero states that streams start with hide rounding.
 */
final class BatchProbe {
  /** An odd number, so that equal rows don't all fall on the same place in a kernel's tile. */
  private static final int KINDS = 3;

  private final Row[] alone = new Row[KINDS];

  /** The bytes that the run of one row takes. */
  final long bytesAlone;

  /** Runs rows that have a sample's shapes, its integers and its values without a batch axis. */
  BatchProbe(Row sample, BatchAxes axes) {
    SplittableRandom random = new SplittableRandom(1);
    long bytes = 0;
    for (int kind = 0; kind < KINDS; kind++) {
      Value[] arguments = sample.arguments.clone();
      for (int i = 0; i < arguments.length; i++) {
        DenseTensor like = sample.argument(i);
        if (axes.inputs[i] != BatchAxes.NONE && like.type().isFloatingPoint()) {
          double[] noise = random.doubles(like.size(), -0.5, 0.5).toArray();
          arguments[i] = Tensor.wrap(noise, like.shape()).cast(like.type());
        }
      }
      alone[kind] = new Row(sample.plan, arguments);
      bytes = alone[kind].runAlone();
    }
    bytesAlone = bytes;
  }

  /** Returns the first of so many linked rows without results. */
  Row rows(int count) {
    Row first = null;
    for (int i = count - 1; i >= 0; i--) {
      Row row = new Row(alone[0].plan, alone[i % KINDS].arguments);
      row.next = first;
      first = row;
    }
    return Objects.requireNonNull(first);
  }

  /** Returns whether {@link #rows} have been given the results that they have alone. */
  boolean agrees(Row first) {
    int position = 0;
    for (@Nullable Row row = first; row != null; row = row.next) {
      if (!tensors(row).equals(tensors(alone[position++ % KINDS]))) {
        return false;
      }
    }
    return true;
  }

  private static List<Tensor> tensors(Row row) {
    return Arrays.stream(row.results).map(Buffer::toTensor).toList();
  }
}
