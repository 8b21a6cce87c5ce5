/**
 * Kernels and operators, for the provider alone.
 *
 * <p>It does not require {@code jdk.incubator.vector}, so that it also runs without it, and reads
 * that module at run time if it is there.
 */
@SuppressWarnings("module") // The modules that share the internals are built after this one.
module ai.rondo.ops {
  requires transitive ai.rondo.onnx;
  requires static jdk.management;

  uses ai.rondo.internal.kernel.KernelExtension;

  exports ai.rondo.internal.kernel.scalar to
      ai.rondo.nativekernels;
  exports ai.rondo.internal.kernel to
      ai.rondo.nativekernels,
      ai.rondo.onnxruntime,
      ai.rondo.provider,
      ai.rondo.cli;
  exports ai.rondo.internal.operator to
      ai.rondo.onnxruntime,
      ai.rondo.provider,
      ai.rondo.models;
  exports ai.rondo.internal.lanes to
      ai.rondo.provider;
  exports ai.rondo.internal.ops to
      ai.rondo.provider;
}
