/** Reads a table's dates, and works out their step, their gaps and the dates that follow. */
@NullMarked
package ai.rondo.internal.time;

import org.jspecify.annotations.NullMarked;
