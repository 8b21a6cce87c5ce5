/** Losses, optimisers and dropout. */
@NullMarked
package ai.rondo.internal.ops.learning;

import org.jspecify.annotations.NullMarked;
