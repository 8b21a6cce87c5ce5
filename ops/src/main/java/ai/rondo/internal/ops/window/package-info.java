/** Convolution and pooling: operators that slide a window. */
@NullMarked
package ai.rondo.internal.ops.window;

import org.jspecify.annotations.NullMarked;
