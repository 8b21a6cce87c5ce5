/** Feeds a table through a stream a frame at a time, and lays a stream's outputs out as CSV. */
@NullMarked
package ai.rondo.internal.frames;

import org.jspecify.annotations.NullMarked;
