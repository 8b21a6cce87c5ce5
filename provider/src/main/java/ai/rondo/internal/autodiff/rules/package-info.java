/**
 * The gradient rules: for each operator, a short function that emits the nodes of its backward
 * pass. A rule knows no shape, rank or element type, and works at every opset.
 */
@NullMarked
package ai.rondo.internal.autodiff.rules;

import org.jspecify.annotations.NullMarked;
