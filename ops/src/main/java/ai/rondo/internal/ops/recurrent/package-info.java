/**
 * RNN, GRU, LSTM and SRU on one driver, forward and backward.
 *
 * <p>The equations are in the subclasses of {@code Cell}. An operator parses a {@code Layer} at
 * load, and for each set of shapes checks its {@code Operands} and splits them into {@code Track}s.
 * A {@code ForwardLoop} or a {@code BackwardLoop} then walks each track through time.
 */
@NullMarked
package ai.rondo.internal.ops.recurrent;

import org.jspecify.annotations.NullMarked;
