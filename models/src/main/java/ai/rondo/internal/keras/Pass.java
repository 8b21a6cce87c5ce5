package ai.rondo.internal.keras;

import java.util.List;

/**
 * What one cell gives for a whole sequence.
 *
 * @param steps its outputs, time-first and in the order of the input's steps
 * @param states its final states, of which the first is its last output
 * @param initial the states that it started from, or none for zeros
 */
record Pass(Signal steps, List<Signal> states, List<Signal> initial) {}
