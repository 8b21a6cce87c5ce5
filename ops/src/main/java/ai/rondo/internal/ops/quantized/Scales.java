package ai.rondo.internal.ops.quantized;

/** How the lines of a stack of matrices are quantised. By default scales are 1 and zeros 0. */
public record Scales(Lines scales, Lines zeros) {
  float scale(int matrix, int line) {
    return (float) scales.get(matrix, line, 1);
  }

  int zero(int matrix, int line) {
    return (int) zeros.get(matrix, line, 0);
  }

  boolean varies() {
    return scales.varies() || zeros.varies();
  }
}
