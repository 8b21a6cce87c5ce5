/** Reverse-mode differentiation, as a transform from graph to graph. */
@NullMarked
package ai.rondo.internal.autodiff;

import org.jspecify.annotations.NullMarked;
