/** Optional native kernels. Rondo finds them by itself, so this module has no API. */
module ai.rondo.nativekernels {
  requires ai.rondo.ops;

  provides ai.rondo.internal.kernel.KernelExtension with
      ai.rondo.internal.jni.NativeExtension;
}
