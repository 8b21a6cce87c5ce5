/**
 * Writes out the operators that are only a fusion of others, so that the analyses, the gradient
 * rules and Rondo's own fusions need not know them.
 */
@NullMarked
package ai.rondo.internal.lower;

import org.jspecify.annotations.NullMarked;
