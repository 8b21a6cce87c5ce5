package ai.rondo.internal.jni;

import static ai.rondo.internal.jni.Tape.CALL_ELEMENTS;
import static ai.rondo.internal.jni.Tape.ELEMENT_WORK;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.Region;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Floats in a page, with the commands of arrays.c and copy.c. Large work is cut into several. */
@SuppressWarnings("EnumOrdinal") // The C has the same enums, and is built with this class.
final class NativeRegion extends Region {
  final Pages pages;
  final int length;

  /** Null for a constant, on which each command runs at once. */
  private final @Nullable NativeDevice device;

  private @Nullable Page page;

  NativeRegion(Pages pages, Page page, int length, @Nullable NativeDevice device) {
    Objects.checkFromIndexSize(0, length, page.floats.capacity());
    this.pages = pages;
    this.page = page;
    this.length = length;
    this.device = device;
  }

  /** Returns zeros that no workspace owns. */
  static NativeRegion constant(Pages pages, int length) {
    return new NativeRegion(pages, pages.allocate((long) Float.BYTES * length), length, null);
  }

  /** Starts a command whose result lies in a region. */
  static Tape begin(Object result, Tape.Kind kind) {
    NativeRegion region = (NativeRegion) result;
    return (region.device != null ? region.device.tape() : new Tape(region.pages, null))
        .begin(kind);
  }

  Page page() {
    return Objects.requireNonNull(page, "the region was released");
  }

  /** Returns the page, once the commands that may write or read it have run. */
  Page settled() {
    if (device != null) {
      device.flush();
    }
    return page();
  }

  @Override
  public void read(int at, Object array, int to, int count) {
    if (array instanceof float[] floats) {
      settled().floats.get(at, floats, to, count);
    } else if (array instanceof FloatBuffer floats) {
      floats.put(to, settled().floats, at, count);
    } else {
      ByteBuffer bytes = settled().bytes;
      for (int i = 0; i < count; i++) {
        ((long[]) array)[to + i] = bytes.getInt(Integer.BYTES * (at + i));
      }
    }
  }

  @Override
  public void write(int at, Object array, int from, int count) {
    if (array instanceof float[] floats) {
      settled().floats.put(at, floats, from, count);
    } else if (array instanceof FloatBuffer floats) {
      settled().floats.put(at, floats, from, count);
    } else if (array instanceof byte[] bytes) {
      settled().bytes.put(Float.BYTES * at, bytes, from, count);
    } else {
      ByteBuffer bytes = settled().bytes;
      for (int i = 0; i < count; i++) {
        bytes.putInt(Integer.BYTES * (at + i), ((int[]) array)[from + i]);
      }
    }
  }

  @Override
  public float get(int at) {
    return settled().floats.get(at);
  }

  @Override
  public void set(int at, float value) {
    settled().floats.put(at, value);
  }

  @Override
  public void map(
      Op op,
      double p,
      double q,
      ArrayKernels.Repeats repeats,
      int rows,
      int n,
      Object a,
      int aAt,
      int aRow,
      Object b,
      int bAt,
      int bRow,
      int yAt,
      int yRow) {
    int aStep = repeats == ArrayKernels.Repeats.FIRST ? 0 : 1;
    int bStep = repeats == ArrayKernels.Repeats.SECOND ? 0 : 1;
    if (aStep != bStep && (op.compareTo(Op.ADD) < 0 || op.compareTo(Op.MINIMUM) > 0)) {
      throw new IllegalArgumentException(op + " takes no repeated operand");
    }
    for (long i = 0, height = rowsPerCall(n); i < rows; i += height) {
      for (long j = 0; j < n; j += CALL_ELEMENTS) {
        int down = (int) Math.min(height, rows - i);
        int across = (int) Math.min(CALL_ELEMENTS, n - j);
        begin(this, Tape.Kind.MAP)
            .put(op.ordinal())
            .put(repeats.ordinal())
            .putFloat(p)
            .putFloat(q)
            .put(down)
            .put(across)
            .matrix(a, aAt + i * aRow + j * aStep, down, aRow, across, aStep)
            .put(aRow)
            .matrix(b, bAt + i * bRow + j * bStep, down, bRow, across, bStep)
            .put(bRow)
            .matrix(this, yAt + i * yRow + j, down, yRow, across, 1)
            .put(yRow)
            .end((long) ELEMENT_WORK * down * across);
      }
    }
  }

  @Override
  public void fold(
      Fold fold,
      int divisor,
      int rows,
      int n,
      Object a,
      int aAt,
      int aRow,
      Object b,
      int bAt,
      int bRow,
      int yAt) {
    for (long i = 0, height = rowsPerCall(n); i < rows; i += height) {
      int down = (int) Math.min(height, rows - i);
      begin(this, Tape.Kind.FOLD)
          .put(fold.ordinal())
          .put(divisor)
          .put(down)
          .put(n)
          .matrix(a, aAt + i * aRow, down, aRow, n, 1)
          .put(aRow)
          .matrix(b, bAt + i * bRow, down, bRow, n, 1)
          .put(bRow)
          .run(this, yAt + i, down)
          .end((long) ELEMENT_WORK * down * n);
    }
  }

  @Override
  public void copy(
      int planes,
      int rows,
      int columns,
      Object x,
      int xAt,
      int xPlane,
      int xRow,
      int xColumn,
      int yAt,
      int yPlane,
      int yRow,
      int yColumn) {
    long height = rowsPerCall(columns);
    for (long k = 0, depth = rowsPerCall((long) rows * columns); k < planes; k += depth) {
      for (long i = 0; i < rows; i += height) {
        for (long j = 0; j < columns; j += CALL_ELEMENTS) {
          int deep = (int) Math.min(depth, planes - k);
          int down = (int) Math.min(height, rows - i);
          int across = (int) Math.min(CALL_ELEMENTS, columns - j);
          begin(this, Tape.Kind.COPY)
              .put(deep)
              .put(down)
              .put(across)
              .box(
                  x,
                  xAt + k * xPlane + i * xRow + j * xColumn,
                  deep,
                  xPlane,
                  down,
                  xRow,
                  across,
                  xColumn)
              .put(xPlane)
              .put(xRow)
              .put(xColumn)
              .box(
                  this,
                  yAt + k * yPlane + i * yRow + j * yColumn,
                  deep,
                  yPlane,
                  down,
                  yRow,
                  across,
                  yColumn)
              .put(yPlane)
              .put(yRow)
              .put(yColumn)
              .end((long) ELEMENT_WORK * deep * down * across);
        }
      }
    }
  }

  /** Returns how many rows of so many elements one command takes. */
  static int rowsPerCall(long n) {
    return n >= CALL_ELEMENTS ? 1 : CALL_ELEMENTS / (int) Math.max(1, n);
  }

  @Override
  public void release() {
    if (page != null && device != null) {
      pages.give(page);
    }
    page = null;
  }
}
