/** Weight normalisation, W = G·V/‖V‖, and its gradient. */
@NullMarked
package ai.rondo.internal.ops.weightnorm;

import org.jspecify.annotations.NullMarked;
