/**
 * Running a model a chunk at a time: which models allow it, the state between chunks, and snapshots
 * of it.
 */
@NullMarked
package ai.rondo.internal.stream;

import org.jspecify.annotations.NullMarked;
