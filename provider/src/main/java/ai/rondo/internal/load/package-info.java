/** Takes a model through the stages in their order, and keeps the programs of a session. */
@NullMarked
package ai.rondo.internal.load;

import org.jspecify.annotations.NullMarked;
