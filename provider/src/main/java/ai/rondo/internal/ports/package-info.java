/** What a model's inputs and outputs mean: their batch and time axes, and which are states. */
@NullMarked
package ai.rondo.internal.ports;

import org.jspecify.annotations.NullMarked;
