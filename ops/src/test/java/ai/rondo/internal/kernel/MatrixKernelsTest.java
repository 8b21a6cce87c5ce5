package ai.rondo.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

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

  @Test
  void vectorFloats() {
    Backend backend = Backends.create(true, 1);
    checkAllShapes(backend, ElementType.FLOAT, backend.description().endsWith(", FMA"));
  }

  @Test
  void vectorFloatsAcrossBlocksOfRowsAndDepth() {
    Backend backend = Backends.create(true, 1);
    MatrixKernels<Object> kernels = backend.matrix(ElementType.FLOAT);
    boolean fused = backend.description().endsWith(", FMA");
    int columns = 2 * kernels.panelWidth() + 1;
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
      MatrixKernels<Object> kernels,
      ElementType type,
      boolean fused,
      int rows,
      int depth,
      int columns,
      Start kind) {
    int aStride = depth + 2;
    int cStride = columns + 3;
    boolean transposed = random.nextBoolean();
    int depthStride = transposed ? 1 : columns;
    int columnStride = transposed ? depth : 1;
    Object a = random(type, 1 + rows * aStride);
    Object b = random(type, 2 + depth * columns);
    Object c = random(type, 3 + rows * cStride);
    int startStride = kind == Start.BIAS ? 0 : cStride;
    Object start = kind == Start.IN_PLACE ? c : random(type, 3 + rows * startStride + columns);

    Object expected = Storage.converted(c, Storage.length(c), type);
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < columns; j++) {
        double sum = kind == Start.NONE ? 0 : Storage.get(start, 3 + i * startStride + j);
        for (int k = 0; k < depth; k++) {
          double x = Storage.get(a, 1 + i * aStride + k);
          double y = Storage.get(b, 2 + k * depthStride + j * columnStride);
          sum =
              type == ElementType.FLOAT
                  ? addFloats(fused, (float) x, (float) y, (float) sum)
                  : sum + x * y;
        }
        Storage.set(expected, 3 + i * cStride + j, sum);
      }
    }

    Object packed = random(type, 5 + kernels.packedLength(depth, columns));
    kernels.pack(b, 2, depthStride, columnStride, depth, columns, packed, 5);
    kernels.multiply(
        rows,
        depth,
        columns,
        a,
        1,
        aStride,
        packed,
        5,
        kind == Start.NONE ? null : start,
        3,
        startStride,
        c,
        3,
        cStride);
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
