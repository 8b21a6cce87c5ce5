/** NumPy's {@code .npy} format. */
@NullMarked
package ai.rondo.internal.npy;

import org.jspecify.annotations.NullMarked;
