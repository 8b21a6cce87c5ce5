package ai.rondo.internal.ops.window;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.ops.elementwise.Epilogue;
import org.jspecify.annotations.Nullable;

/**
 * What a convolution reads and writes, apart from its filters: Y = epilogue(X ∗ filters + bias).
 */
record Operands(Buffer x, @Nullable Buffer bias, Epilogue epilogue, Buffer y) {
  Operands into(Buffer other) {
    return new Operands(x, bias, epilogue, other);
  }

  Convolution by(Window window, Filters filters, Pooling pooling) {
    return new Convolution(window, filters, x, bias, epilogue, pooling, y);
  }
}
