package ai.rondo.internal.kernel;

/** Kernels from an optional artifact, found as a service. */
public interface KernelExtension {
  /**
   * Returns kernels that take the place of the best that Java has here, and may build on them.
   *
   * @throws UnsupportedOperationException if they cannot run in this JVM; the message says why
   */
  KernelProvider extend(KernelProvider java);
}
