/** Losses, optimisers and dropout. */
@NullMarked
package ai.rondo.internal.ops.training;

import org.jspecify.annotations.NullMarked;
