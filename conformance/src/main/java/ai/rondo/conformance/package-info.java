/**
 * Holds runtimes to the right answers: ONNX's backend-test cases, and Rondo against onnxruntime.
 */
@NullMarked
package ai.rondo.conformance;

import org.jspecify.annotations.NullMarked;
