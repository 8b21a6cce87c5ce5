/** Resize and GridSample, which sample a tensor anew between its elements. */
@NullMarked
package ai.rondo.internal.ops.resize;

import org.jspecify.annotations.NullMarked;
