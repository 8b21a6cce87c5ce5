/** Reads the untrusted files in which other libraries keep weights, within limits. */
@NullMarked
package ai.rondo.internal.weights;

import org.jspecify.annotations.NullMarked;
