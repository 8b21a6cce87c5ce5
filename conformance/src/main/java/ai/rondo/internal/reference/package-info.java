/** The bridge to onnxruntime, which is the reference for Rondo's answers and its speed. */
@NullMarked
package ai.rondo.internal.reference;

import org.jspecify.annotations.NullMarked;
