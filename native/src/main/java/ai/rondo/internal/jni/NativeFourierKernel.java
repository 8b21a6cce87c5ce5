package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.FourierKernel;
import java.util.Objects;

/** Writes the command of fourier.c. */
final class NativeFourierKernel implements FourierKernel {
  @Override
  public void transform(Basis basis, Object weights, int frames, Object x, Object work, Object y) {
    int n = basis.n();
    Objects.checkIndex(frames, MOST_FRAMES + 1);
    Objects.checkIndex(Math.max(basis.cosinesAt(), basis.sinesAt()), MOST_SAMPLES);
    if (Integer.bitCount(n) != 1 || n < 2 || n > MOST_SAMPLES) {
      throw new IndexOutOfBoundsException("a frame of " + n + " samples");
    }
    NativeRegion.begin(y, Tape.Kind.FOURIER)
        .put(n)
        .put(frames)
        .put(basis.filters())
        .put(basis.cosinesAt())
        .put(basis.sinesAt())
        .putFloat(basis.sineSign())
        .run(basis.table(), 0, 2L * n + 2)
        .run(weights, 0, new FilterBank(1, basis.filters(), n, 0).size())
        .run(x, 0, (long) n * frames)
        .run(work, 0, 2L * n * frames)
        .run(y, 0, (long) basis.filters() * frames)
        .end((long) Tape.ELEMENT_WORK * n * MOST_FRAMES);
  }
}
