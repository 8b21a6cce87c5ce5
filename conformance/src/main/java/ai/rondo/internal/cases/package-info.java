/** The files of ONNX's backend-test cases, and which cases have no fixed answer. */
@NullMarked
package ai.rondo.internal.cases;

import org.jspecify.annotations.NullMarked;
