/** Reads a table's dates, by the rule that the right reading gives a regular calendar. */
@NullMarked
package ai.rondo.internal.time;

import org.jspecify.annotations.NullMarked;
