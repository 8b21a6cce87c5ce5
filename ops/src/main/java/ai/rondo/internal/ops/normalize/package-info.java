/** Softmax and the normalisation layers. */
@NullMarked
package ai.rondo.internal.ops.normalize;

import org.jspecify.annotations.NullMarked;
