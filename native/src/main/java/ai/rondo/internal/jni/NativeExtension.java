package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.KernelExtension;
import ai.rondo.internal.kernel.KernelProvider;

/** The service through which Rondo finds the native kernels. */
public final class NativeExtension implements KernelExtension {
  @Override
  public KernelProvider extend(KernelProvider java) {
    return new NativeProvider(Library.load(), java, new Pages());
  }
}
