/** Kernels on the Vector API. They are loaded only when its module is present. */
@NullMarked
package ai.rondo.internal.kernel.vector;

import org.jspecify.annotations.NullMarked;
