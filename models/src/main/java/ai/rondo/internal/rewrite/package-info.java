/** Rewrites of whole models, and what they need to know about a graph's values. */
@NullMarked
package ai.rondo.internal.rewrite;

import org.jspecify.annotations.NullMarked;
