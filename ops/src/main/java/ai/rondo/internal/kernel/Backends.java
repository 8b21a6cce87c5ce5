package ai.rondo.internal.kernel;

import ai.rondo.internal.kernel.scalar.ScalarProvider;
import java.util.Set;

/** Puts together the kernels and threads of a session. */
public final class Backends {
  private static final KernelProvider SCALAR = new ScalarProvider();

  private Backends() {}

  /**
   * Returns a backend.
   *
   * @param vector whether to use the native or vector kernels, if this JVM can run them well
   * @param threads the most threads that one call may compute on, the caller's included
   */
  public static Backend create(boolean vector, int threads) {
    return new Backend(() -> vector ? KernelChoice.BEST : SCALAR, new Workers(threads), Set.of());
  }
}
