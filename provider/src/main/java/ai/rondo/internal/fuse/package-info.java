/**
 * Replaces chains of nodes that exporters write with single nodes that compute the same in fewer
 * passes.
 */
@NullMarked
package ai.rondo.internal.fuse;

import org.jspecify.annotations.NullMarked;
