/** Cuts a file into frames, feeds them through a stream, and writes what comes out as it comes. */
@NullMarked
package ai.rondo.internal.frames;

import org.jspecify.annotations.NullMarked;
