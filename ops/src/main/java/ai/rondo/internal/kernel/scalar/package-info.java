/** Kernels in plain Java, for every JVM and every element type. */
@NullMarked
package ai.rondo.internal.kernel.scalar;

import org.jspecify.annotations.NullMarked;
