/**
 * Connects a model's ports to a sequence that is cut into frames, for audio and for the rows of a
 * table alike.
 */
@NullMarked
package ai.rondo.internal.steps;

import org.jspecify.annotations.NullMarked;
