package ai.rondo.graph;

import ai.rondo.internal.onnx.RawFields;
import java.util.List;

/**
 * The parts of an ONNX message that Rondo does not model, such as documentation strings. They are
 * carried along untouched, so that a file that is read and written again loses nothing.
 */
public sealed interface Extras permits RawFields {
  /** Returns the extras of something that was built rather than read. */
  static Extras none() {
    return RawFields.NONE;
  }

  /** Describes what is held here but would be needed to run, such as a string initializer. */
  List<String> unsupported();
}
