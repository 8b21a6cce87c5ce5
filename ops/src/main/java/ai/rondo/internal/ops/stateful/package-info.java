/**
 * LinearAttention and CausalConvWithState, which take their state as {@code past_state} and give it
 * back as {@code present_state}, and their gradients.
 */
@NullMarked
package ai.rondo.internal.ops.stateful;

import org.jspecify.annotations.NullMarked;
