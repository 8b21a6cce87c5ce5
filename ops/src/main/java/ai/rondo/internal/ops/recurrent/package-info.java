/** RNN, GRU, LSTM and SRU on one driver, forward and backward. */
@NullMarked
package ai.rondo.internal.ops.recurrent;

import org.jspecify.annotations.NullMarked;
