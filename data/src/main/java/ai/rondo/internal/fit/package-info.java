/** Cuts arrays, sequences and series into the batches that a model takes. */
@NullMarked
package ai.rondo.internal.fit;

import org.jspecify.annotations.NullMarked;
