/** Runs a model before and after a rewrite. */
@NullMarked
package ai.rondo.internal.compare;

import org.jspecify.annotations.NullMarked;
