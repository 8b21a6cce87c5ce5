/**
 * Finds the recurrences that an exporter spelled out. A loop over a sequence becomes a Scan, and a
 * standard cell, in a loop or unrolled, becomes one RNN, GRU or LSTM node.
 */
@NullMarked
package ai.rondo.internal.cells;

import org.jspecify.annotations.NullMarked;
