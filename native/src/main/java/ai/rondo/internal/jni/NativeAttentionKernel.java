package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.AttentionKernel;
import java.util.Objects;

/** Writes the command of attention.c. */
final class NativeAttentionKernel implements AttentionKernel {
  @Override
  public void advance(Head h) {
    if (h.steps < 0 || h.keys < 1 || h.values < 1 || h.queries < 1) {
      throw new IndexOutOfBoundsException(
          "%s steps of %s queries, %s keys and %s values"
              .formatted(h.steps, h.queries, h.keys, h.values));
    }
    long state = (long) h.keys * h.values;
    NativeRegion.begin(given(h.y), Tape.Kind.ATTENTION)
        .put(h.steps)
        .put(h.keys)
        .put(h.values)
        .put(h.queries)
        .put(h.decaysByRow)
        .putFloat(h.scale)
        .put(h.q.stride)
        .put(h.k.stride)
        .put(h.v.stride)
        .put(h.decay.stride)
        .put(h.rate.stride)
        .put(h.y.stride)
        .box(given(h.q), h.q.at, h.steps, h.q.stride, h.queries, h.keys, h.keys, 1)
        .matrix(given(h.k), h.k.at, h.steps, h.k.stride, h.keys, 1)
        .matrix(given(h.v), h.v.at, h.steps, h.v.stride, h.values, 1)
        .matrix(h.decay.array, h.decay.at, h.steps, h.decay.stride, h.decaysByRow ? h.keys : 1, 1)
        .matrix(h.rate.array, h.rate.at, h.steps, h.rate.stride, 1, 1)
        .box(given(h.y), h.y.at, h.steps, h.y.stride, h.queries, h.values, h.values, 1)
        .run(given(h.before), h.before.at, state)
        .run(given(h.after), h.after.at, state)
        .run(given(h.work), h.work.at, h.workSize())
        .end((3L + h.queries) * h.steps * state);
  }

  private static Object given(Operand operand) {
    return Objects.requireNonNull(operand.array);
  }
}
