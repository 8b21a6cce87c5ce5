/** Resize, which samples a tensor anew along one axis after another. */
@NullMarked
package ai.rondo.internal.ops.resize;

import org.jspecify.annotations.NullMarked;
