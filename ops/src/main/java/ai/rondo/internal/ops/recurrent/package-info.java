/**
 * RNN, GRU, LSTM and SRU on one driver, forward and backward.
 *
 * <p>The equations are in the subclasses of {@code Cell}. An operator parses a {@code Layer} at
 * load, and for each set of shapes checks its {@code Operands} and splits them into {@code Track}s.
 * A {@code ForwardLoop} or a {@code BackwardLoop} then walks each track through time.
 *
 * <p>The classes here use these terms:
 *
 * <ul>
 *   <li>A <em>row</em> is one sequence of the batch.
 *   <li>The <em>sums</em> of a step are the gates' values before their activations. They come in
 *       <em>blocks</em> of H values, such as one for each gate.
 *   <li>The <em>deltas</em> of a step are the gradients of its sums.
 *   <li>A <em>track</em> is one direction of some of the rows, and is the unit of work for a
 *       thread.
 * </ul>
 */
@NullMarked
package ai.rondo.internal.ops.recurrent;

import org.jspecify.annotations.NullMarked;
