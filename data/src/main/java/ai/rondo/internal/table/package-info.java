/** Picks, fills and converts the values of tables and arrays. */
@NullMarked
package ai.rondo.internal.table;

import org.jspecify.annotations.NullMarked;
