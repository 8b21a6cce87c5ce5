/** Tensors, graphs and the files that hold them. */
@SuppressWarnings("module") // The modules that share the internals are built after this one.
module ai.rondo.onnx {
  requires com.google.protobuf;
  requires transitive org.jspecify;

  exports ai.rondo.error;
  exports ai.rondo.graph;
  exports ai.rondo.io;
  exports ai.rondo.tensor;
  exports ai.rondo.internal.file to
      ai.rondo.nativekernels,
      ai.rondo.onnxruntime,
      ai.rondo.provider,
      ai.rondo.models,
      ai.rondo.data,
      ai.rondo.conformance,
      ai.rondo.cli;
  exports ai.rondo.internal.npy to
      ai.rondo.models;
  exports ai.rondo.internal.graph to
      ai.rondo.provider,
      ai.rondo.models,
      ai.rondo.data,
      ai.rondo.conformance,
      ai.rondo.cli,
      ai.rondo.onnxruntime;
  exports ai.rondo.internal.onnx to
      ai.rondo.cli,
      ai.rondo.provider,
      ai.rondo.onnxruntime;
  exports ai.rondo.internal.schema to
      ai.rondo.cli,
      ai.rondo.conformance,
      ai.rondo.ops,
      ai.rondo.provider,
      ai.rondo.models,
      ai.rondo.onnxruntime;
  exports ai.rondo.internal.tensor to
      ai.rondo.ops,
      ai.rondo.nativekernels,
      ai.rondo.provider,
      ai.rondo.models,
      ai.rondo.data,
      ai.rondo.conformance,
      ai.rondo.cli,
      ai.rondo.onnxruntime;
}
