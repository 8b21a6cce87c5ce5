package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.operator.Buffer;

/** A tensor seen as vectors by step, direction and batch row, whatever its layout. */
record Strided(Buffer buffer, int stepStride, int directionStride, int rowStride) {
  Object array() {
    return buffer.array();
  }

  /** Returns where a vector starts. */
  int at(int step, int direction, int row) {
    return step * stepStride + direction * directionStride + row * rowStride;
  }
}
