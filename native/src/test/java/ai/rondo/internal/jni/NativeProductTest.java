package ai.rondo.internal.jni;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Checks the product, bit for bit, against one fused sum per element in the order of the depth. */
class NativeProductTest {
  private final MatrixKernels kernels = Native.kernels().matrix();
  private final Multiplier multiplier = kernels.multiplier(1, 1, Native.SCRATCH);
  private final Random random = new Random(1);

  @Test
  void everyTileAndEdge() {
    for (int rows = 0; rows <= 14; rows++) {
      for (int columns = 0; columns <= 9 * kernels.columnUnit(); columns += 1 + columns / 12) {
        check(rows, random.nextInt(10), columns);
      }
    }
  }

  @Test
  void acrossBlocks() {
    for (int trial = 0; trial < 8; trial++) {
      check(1 + trial, 512 + 75 * trial, 37);
      check(131 + trial, 4, 19);
      check(1 + trial, 3, 509 + trial);
    }
    for (int rows : new int[] {4, 17}) {
      // A matrix this large is fetched ahead, in a loop of its own.
      check(rows, 541, 730);
    }
  }

  @Test
  void rangesOutsideTheirArraysAreRefused() {
    PackedMatrix b = kernels.constant(WeightFormat.FLOAT32, 3, 5);
    Region ten = Native.region(new float[10]);
    for (Consumer<Multiplier> fault :
        List.<Consumer<Multiplier>>of(
            m -> m.left(ten, 5, 3),
            m -> m.left(ten, -1, 3),
            m -> m.left(ten, 2, -3),
            m -> m.left(ten, 0, 1, Integer.MAX_VALUE),
            m -> m.result(ten, 1, 5),
            m -> m.start(ten, 6, 0),
            m -> m.depthRange(1, 3),
            m -> m.columnRange(kernels.columnUnit(), 1))) {
      fault.accept(multiplier.left(ten, 0, 3).result(Native.region(new float[10]), 0, 5));
      assertThatThrownBy(() -> multiplier.multiply(2, b))
          .isInstanceOf(IndexOutOfBoundsException.class);
    }
    assertThatThrownBy(() -> b.pack(Native.region(new float[14]), 0, 5, 1))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> b.pack(new float[14], 0, 5, 1))
        .isInstanceOf(IndexOutOfBoundsException.class);
    PackedMatrix cramped =
        kernels.temporary(3, 5, (type, length) -> () -> Native.region(new float[length - 1]));
    assertThatThrownBy(() -> cramped.pack(new float[15], 0, 5, 1))
        .isInstanceOf(IndexOutOfBoundsException.class);
  }

  private void check(int rows, int depth, int columns) {
    boolean aTransposed = random.nextBoolean();
    int aRow = aTransposed ? 1 : depth + 2;
    int aDepth = aTransposed ? rows + 1 : 1;
    int skippedRows = random.nextInt(2);
    int skipped = random.nextInt(2) * kernels.columnUnit();
    int bDepth = skippedRows + depth;
    int bColumns = skipped + columns;
    boolean bTransposed = random.nextBoolean();
    int depthStride = bTransposed ? 1 : bColumns;
    int columnStride = bTransposed ? bDepth : 1;
    int cRow = columns + 3;
    ElementType type = random.nextBoolean() ? ElementType.FLOAT : ElementType.FLOAT16;
    float[] a = Native.floats(random, 1 + (rows + 1) * (depth + 2), 10);
    float[] b = Native.floats(random, 2 + bDepth * bColumns, 10);
    b = Tensor.wrap(b, b.length).cast(type).toFloatArray();
    float[] c = Native.floats(random, 3 + rows * cRow, 10);
    float[] other = Native.floats(random, c.length + columns, 10);
    float[] start = new float[][] {null, c, other, other, other}[random.nextInt(5)];
    int startRow = start == other && random.nextBoolean() ? 0 : cRow;

    float[] expected = c.clone();
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < columns; j++) {
        float sum = start == null ? 0 : start[3 + i * startRow + j];
        for (int k = 0; k < depth; k++) {
          int bAt = 2 + (skippedRows + k) * depthStride + (skipped + j) * columnStride;
          sum = Math.fma(a[1 + i * aRow + k * aDepth], b[bAt], sum);
        }
        expected[3 + i * cRow + j] = sum;
      }
    }

    PackedMatrix packed = kernels.constant(WeightFormat.exactFor(type), bDepth, bColumns);
    packed.pack(random.nextBoolean() ? b : Native.region(b), 2, depthStride, columnStride);
    Native.onCopies(
        m ->
            multiplier
                .start(m.of(start), 3, startRow)
                .left(m.of(a), 1, aRow, aDepth)
                .result(m.of(c), 3, cRow)
                .rightToLeft(random.nextBoolean())
                .depthRange(skippedRows, depth)
                .columnRange(skipped, columns)
                .multiply(rows, packed));
    assertThat(c).as("%d x %d x %d, %s", rows, depth, columns, type).isEqualTo(expected);
  }
}
