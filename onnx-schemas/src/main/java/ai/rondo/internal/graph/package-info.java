/** Questions about graphs, and edits to them, that several rewrites share. */
@NullMarked
package ai.rondo.internal.graph;

import org.jspecify.annotations.NullMarked;
