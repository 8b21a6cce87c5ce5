/** Sessions, streams, audio, gradients and training. */
@SuppressWarnings("module") // The modules that share the internals are built after this one.
module ai.rondo.provider {
  requires transitive ai.rondo.onnx;
  requires ai.rondo.ops;

  exports ai.rondo;
  exports ai.rondo.audio;
  exports ai.rondo.training;
  exports ai.rondo.internal.cells to
      ai.rondo.models,
      ai.rondo.cli;
  exports ai.rondo.internal.compile to
      ai.rondo.onnxruntime,
      ai.rondo.models,
      ai.rondo.conformance;
  exports ai.rondo.internal.load to
      ai.rondo.onnxruntime;
  exports ai.rondo.internal.plan to
      ai.rondo.onnxruntime;
  exports ai.rondo.internal.session to
      ai.rondo.onnxruntime;
  exports ai.rondo.internal.ports to
      ai.rondo.data,
      ai.rondo.conformance,
      ai.rondo.cli;
  exports ai.rondo.internal.steps to
      ai.rondo.cli;
  exports ai.rondo.internal.trainer to
      ai.rondo.data;
  exports ai.rondo.internal.stream to
      ai.rondo.models,
      ai.rondo.cli;
}
