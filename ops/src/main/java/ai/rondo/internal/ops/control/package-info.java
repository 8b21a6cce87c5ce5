/** Loops and tensor sequences. */
@NullMarked
package ai.rondo.internal.ops.control;

import org.jspecify.annotations.NullMarked;
