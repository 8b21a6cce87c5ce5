/** Times calls fairly on a machine that is doing other things too. */
@NullMarked
package ai.rondo.internal.timing;

import org.jspecify.annotations.NullMarked;
