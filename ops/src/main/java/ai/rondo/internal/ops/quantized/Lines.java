package ai.rondo.internal.ops.quantized;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import org.jspecify.annotations.Nullable;

/**
 * An optional input that has a number for each row, or for each column, of a stack of matrices. It
 * may also have one for all, or the same ones for every matrix.
 */
public final class Lines {
  private final @Nullable Buffer buffer;
  private final boolean fixed;
  private final int matrixStride;
  private final int lineStride;

  /** Checks an input, which is absent if it is omitted or its position is negative. */
  public Lines(Call call, int input, String name, int matrices, int lines) {
    buffer = input < 0 ? null : call.optionalInput(input);
    fixed = buffer == null || call.isFixed(input);
    int size = buffer == null ? 1 : buffer.size();
    if (size != 1 && size != lines && size != (long) matrices * lines) {
      throw new InvalidDataException(
          "%s is %s, expected one element or %s"
              .formatted(
                  name, buffer, matrices == 1 ? lines : lines + " or " + (long) matrices * lines));
    }
    lineStride = size == 1 ? 0 : 1;
    matrixStride = size == 1 || size == lines ? 0 : lines;
  }

  private Lines(Buffer buffer, boolean fixed) {
    this.buffer = buffer;
    this.fixed = fixed;
    matrixStride = 1;
    lineStride = 0;
  }

  /** Checks an input that is [matrices] or [matrices, lines], as DynamicQuantizeLSTM's are. */
  public static Lines ofEachMatrix(Call call, int input, String name, int matrices, int lines) {
    Buffer buffer = call.input(input);
    if (buffer.rank() == 1 && buffer.size() == matrices) {
      return new Lines(buffer, call.isFixed(input));
    }
    boolean fits = buffer.rank() == 2 && buffer.dim(0) == matrices && buffer.dim(1) == lines;
    buffer.check(name, fits, "[%s] or [%s,%s]", matrices, matrices, lines);
    return new Lines(call, input, name, matrices, lines);
  }

  /** Returns the input, or null if it is absent. */
  @Nullable Buffer buffer() {
    return buffer;
  }

  /** Returns whether the numbers are the same on every run. */
  boolean isFixed() {
    return fixed;
  }

  /** Returns whether a matrix's lines may differ. */
  boolean varies() {
    return lineStride != 0;
  }

  /** Returns the number of one line, or the fallback if the input is absent. */
  double get(int matrix, int line, double fallback) {
    return buffer == null ? fallback : buffer.get(matrix * matrixStride + line * lineStride);
  }
}
