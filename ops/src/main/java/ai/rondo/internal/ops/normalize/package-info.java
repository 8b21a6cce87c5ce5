/** Softmax, the normalisation layers, and weight normalisation. */
@NullMarked
package ai.rondo.internal.ops.normalize;

import org.jspecify.annotations.NullMarked;
