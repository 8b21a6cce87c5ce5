/**
 * What a comparison needs besides its engines: the files of ONNX's backend-test cases, inputs
 * invented for a model that has none, and text that is safe to put in a report.
 */
@NullMarked
package ai.rondo.internal.cases;

import org.jspecify.annotations.NullMarked;
