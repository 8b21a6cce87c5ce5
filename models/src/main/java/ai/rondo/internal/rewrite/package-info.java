/** Rewrites of whole models that conversions offer. */
@NullMarked
package ai.rondo.internal.rewrite;

import org.jspecify.annotations.NullMarked;
