/** Fourier transforms, windows and mel filters. All of them compute in double. */
@NullMarked
package ai.rondo.internal.ops.signal;

import org.jspecify.annotations.NullMarked;
