/** Optional native kernels. Rondo finds them by itself, so this module has no API. */
module ai.rondo.nativekernels {
  requires ai.rondo.ops;

  // PackedLibrary reads the C library out of this package.
  opens ai.rondo.internal.jni to
      ai.rondo.onnx;

  provides ai.rondo.internal.kernel.KernelExtension with
      ai.rondo.internal.jni.NativeExtension;
}
