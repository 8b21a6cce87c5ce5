/**
 * Arithmetic on plain arrays, with scalar, vector and native implementations behind each interface.
 */
@NullMarked
package ai.rondo.internal.kernel;

import org.jspecify.annotations.NullMarked;
