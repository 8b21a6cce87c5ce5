/** Opens ONNX models and runs them. Start at {@link ai.rondo.Session}. */
@NullMarked
package ai.rondo;

import org.jspecify.annotations.NullMarked;
