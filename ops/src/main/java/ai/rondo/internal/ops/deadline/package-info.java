/** Lets an operator's own loops stop at the run's deadline. */
@NullMarked
package ai.rondo.internal.ops.deadline;

import org.jspecify.annotations.NullMarked;
