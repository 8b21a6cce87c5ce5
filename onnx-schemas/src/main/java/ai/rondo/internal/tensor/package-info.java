/** How tensors are held in memory. */
@NullMarked
package ai.rondo.internal.tensor;

import org.jspecify.annotations.NullMarked;
