package ai.rondo.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.internal.tensor.Casts;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.Random;
import org.junit.jupiter.api.Test;

/**
 * Checks every product kernel, bit for bit, against one sum per element in the order of the depth.
 */
class MatrixKernelsTest {
  private static final int[] ROWS = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 25, 31, 97, 98};
  private static final int[] DEPTHS = {0, 1, 7, 33, 401};
  private static final int[] COLUMNS = {0, 1, 5, 8, 16, 24, 32, 47, 64, 100, 128, 241};

  private enum Start {
    NONE,
    BIAS,
    MATRIX,
    IN_PLACE
  }

  private final Random random = new Random(1);
  private final Scratch scratch =
      (type, length) -> {
        Object leftovers = random(type, length);
        return () -> leftovers;
      };

  @Test
  void vectorFloats() {
    Backend backend = Backends.create(true, 1);
    checkAllShapes(backend, ElementType.FLOAT, backend.description().endsWith(", FMA"));
  }

  @Test
  void vectorFloatsAcrossBlocksOfRowsAndDepth() {
    Backend backend = Backends.create(true, 1);
    MatrixKernels kernels = backend.matrix(ElementType.FLOAT);
    boolean fused = backend.description().endsWith(", FMA");
    int columns = 2 * kernels.columnUnit() + 1;
    for (Start start : Start.values()) {
      for (int depth : new int[] {512, 513, 1030}) {
        for (int rows : new int[] {2, 5, 7}) {
          check(kernels, ElementType.FLOAT, fused, rows, depth, columns, start);
        }
      }
      for (int rows = 144; rows <= 147; rows++) {
        check(kernels, ElementType.FLOAT, fused, rows, 3, columns, start);
      }
    }
    check(kernels, ElementType.FLOAT, fused, 147, 513, 1, Start.MATRIX);
  }

  @Test
  void scalarFloats() {
    checkAllShapes(Backends.create(false, 1), ElementType.FLOAT, false);
  }

  @Test
  void doubles() {
    checkAllShapes(Backends.create(true, 1), ElementType.DOUBLE, false);
  }

  @Test
  void longs() {
    checkAllShapes(Backends.create(true, 1), ElementType.INT64, false);
  }

  private void checkAllShapes(Backend backend, ElementType type, boolean fused) {
    for (int rows : ROWS) {
      for (int columns : COLUMNS) {
        for (Start start : Start.values()) {
          int depth = DEPTHS[random.nextInt(DEPTHS.length - (rows > 13 ? 1 : 0))];
          check(backend.matrix(type), type, fused, rows, depth, columns, start);
        }
      }
    }
  }

  private void check(
      MatrixKernels kernels,
      ElementType type,
      boolean fused,
      int rows,
      int depth,
      int columns,
      Start kind) {
    boolean aTransposed = random.nextBoolean();
    int aStride = aTransposed ? 1 : depth + 2;
    int aStep = aTransposed ? rows + 1 : 1;
    int cStride = columns + 3;
    // The product takes a range of B that leaves out its first rows and columns.
    int skippedRows = random.nextInt(2);
    int skipped = random.nextInt(2) * kernels.columnUnit();
    int bDepth = depth + skippedRows;
    int bColumns = columns + skipped;
    boolean transposed = random.nextBoolean();
    int depthStride = transposed ? 1 : bColumns;
    int columnStride = transposed ? bDepth : 1;
    Object a = random(type, 1 + (rows + 1) * (depth + 2));
    Object b = random(type, 2 + bDepth * bColumns);
    Object c = random(type, 3 + rows * cStride);
    int startStride = kind == Start.BIAS ? 0 : cStride;
    Object start = kind == Start.IN_PLACE ? c : random(type, 3 + rows * startStride + columns);

    Object expected = Casts.converted(type, c, type, Storage.length(c));
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < columns; j++) {
        int startAt = 3 + i * startStride + j;
        double sum = kind == Start.NONE ? 0 : Storage.get(start, startAt);
        for (int k = 0; k < depth; k++) {
          double x = Storage.get(a, 1 + i * aStride + k * aStep);
          double y =
              Storage.get(b, 2 + (skippedRows + k) * depthStride + (skipped + j) * columnStride);
          sum =
              type == ElementType.FLOAT
                  ? addFloats(fused, (float) x, (float) y, (float) sum)
                  : sum + x * y;
        }
        Storage.set(expected, 3 + i * cStride + j, sum);
      }
    }

    PackedMatrix packed =
        kernels.temporary(bDepth + 1, bColumns + 1, scratch).resize(bDepth, bColumns);
    packed.pack(b, 2, depthStride, columnStride);
    Multiplier multiplier =
        kernels.multiplier(random.nextInt(4) == 0 ? rows / 2 : rows, columns, scratch);
    if (kind != Start.NONE) {
      multiplier.start(start, 3, startStride);
    }
    multiplier
        .left(a, 1, aStride, aStep)
        .result(c, 3, cStride)
        .rightToLeft(random.nextBoolean())
        .depthRange(skippedRows, depth)
        .columnRange(skipped, columns)
        .multiply(rows, packed);
    assertThat(c).as("%d x %d x %d, %s", rows, depth, columns, kind).isEqualTo(expected);
  }

  private static float addFloats(boolean fused, float x, float y, float sum) {
    return fused ? Math.fma(x, y, sum) : sum + x * y;
  }

  private Object random(ElementType type, int length) {
    Object array = Storage.of(type).allocate(length);
    for (int i = 0; i < length; i++) {
      Storage.set(array, i, 20 * random.nextFloat() - 10);
    }
    return array;
  }
}
